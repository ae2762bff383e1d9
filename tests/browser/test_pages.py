from xml.etree import ElementTree

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from jobs.models import Worker
from tests.addresses import WHOLE_PAGES, address

PHONE = {"width": 390, "height": 800}
# In one step, since the fragment replaces itself for as long as it is waiting.
SCROLL_TO_EXPLANATION = """() => {
    const found = document.querySelector(".explanation, [hx-trigger^=intersect]");
    found?.scrollIntoView();
    return Boolean(found);
}"""
IS_ANY_CUT_OFF = """() => [...document.querySelectorAll(".tabs a, table:not(:has(.number)) .score")]
    .some((part) => part.getBoundingClientRect().right > innerWidth || part.scrollWidth > part.clientWidth + 1)"""


@pytest.mark.parametrize(
    "options",
    [{}, {"viewport": PHONE, "color_scheme": "dark", "locale": "es-ES"}],
    ids=["laptop", "dark phone in Spanish"],
)
def test_no_page_has_a_serious_finding_or_scrolls_sideways(furnished, visit, manager, serious_findings, options):
    page, faults = visit(manager, "/projects/", **options), []
    for url in ["/projects/", "/account/", "/sign-in/", *(address(name, furnished) for name in WHOLE_PAGES)]:
        assert page.goto(url).ok, url
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        if page.evaluate(SCROLL_TO_EXPLANATION):
            expect(page.locator(".forces, .no-forces").first).to_be_visible()
        faults += serious_findings(page)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{url} scrolls sideways")
        if page.evaluate(IS_ANY_CUT_OFF):
            faults.append(f"{url} has a score or a tab out of sight")
    assert not faults


def test_matrix_cell_opens_its_evidence_and_plots_download(furnished, visit, viewer):
    page = visit(viewer, address("company", furnished) + "?year=2019")
    page.locator("tbody td.green a").click()
    expect(page.locator(".chosen > button")).to_have_text("Legal")
    for url in (page.url, address("market", furnished)):
        page.goto(url)
        files = []
        for format in ("SVG", "PNG", "CSV"):
            with page.expect_download() as download:
                page.locator(".downloads").first.get_by_text(format).click()
            files.append(download.value.path().read_bytes())
        assert all(
            text.get("fill", "").startswith("rgb") for text in ElementTree.fromstring(files[0]).findall(".//{*}text")
        )
        assert files[1].startswith(b"\x89PNG")
        assert files[2].count(b"\n") > 5


def test_pasted_text_gets_its_plots(furnished, visit, viewer, work):
    Worker.objects.create(name="short", queues="short", seen_at=timezone.now())
    page, text = visit(viewer, address("try", furnished)), "Abogada 😀\n\ndel  Estado."
    page.get_by_label("Biography").fill(text)
    page.get_by_role("button", name="Score and explain").click()
    expect(page.get_by_text("being computed")).to_be_visible()
    work()
    expect(page.locator(".force")).to_have_count(6)
    assert page.locator(".words").text_content() == text


def test_annex_downloads_when_it_is_ready_and_opens_alone(
    furnished, visit, viewer, new_page, add_biography, work, tmp_path
):
    page = visit(viewer, f"{address('annex', furnished)}?director={add_biography().director_id}")
    expect(page.get_by_text("0 of 1 texts")).to_be_visible()
    with page.expect_download() as download:
        work()
    download.value.save_as(tmp_path / "annex.html")
    alone = new_page(offline=True)
    alone.goto((tmp_path / "annex.html").as_uri())
    expect(alone.locator("svg")).to_have_count(6)
    assert alone.pdf().startswith(b"%PDF")


def test_api_reference_is_served_locally_under_the_content_policy(visit, viewer, serious_findings):
    page = visit(viewer, "/api/docs/")
    expect(page.get_by_text("/api/v1/projects/{slug}/next/")).to_be_visible()
    assert not serious_findings(page)
