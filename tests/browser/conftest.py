"""Real Chromium. `visit` drives a server in this process, so a test can also use the database and the cast."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.programs import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    # Playwright's event loop makes Django think that the test is asynchronous.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
    del os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"]


@pytest.fixture
def new_page(chromium):
    """new_page(**context options). A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(context := chromium.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(chromium, live_server, new_page, browse):
    """visit(member, path) is a page at that path, signed in as that person."""

    def signed_in(member, path, **options):
        page = new_page(base_url=live_server.url, **options)
        session = browse(member).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(path)
        return page

    return signed_in


@pytest.fixture
def serious_findings():
    """serious_findings(page) lists what axe calls serious or critical."""

    def run(page):
        violations = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        return [
            f"{page.url} {violation['id']}: {node['html'][:150]} {node['failureSummary'][:250]}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:3]
        ]

    return run
