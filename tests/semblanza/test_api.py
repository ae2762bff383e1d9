import re
from pathlib import Path

import pytest
import schemathesis
from django.core.management import call_command
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from labeling import credentials
from tests.addresses import IN_PROJECTS


def test_schema_has_no_warning(tmp_path):
    call_command("spectacular", "--fail-on-warn", "--validate", "--file", tmp_path / "schema.yml")


def test_models_and_migrations_agree(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_no_generated_request_gets_a_server_error(furnished, api, manager, live_server, request):
    """Requests go to real ids, as random ones would all be 404. Deletions come last, or the others would be too."""
    client, answers = api(manager), []
    headers = {"Authorization": f"Token {credentials.new_token(manager.user, 'generated')}"}
    schema = schemathesis.openapi.from_dict(client.get("/api/schema/?format=json").json())
    operations = sorted((result.ok() for result in schema.get_all_operations()), key=lambda one: one.method == "delete")
    examples = request.config.getoption("--examples")
    for operation in operations:
        named = IN_PROJECTS.get(resolve(re.sub(r"\{\w+\}", "1", operation.path)).url_name, [""])[0]

        @settings(max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(st.one_of(*(operation.as_strategy(mode) for mode in schemathesis.GenerationMode)))
        def send(case):
            real = {"slug": "default", "id": furnished.get(named, 10**6)}  # noqa: B023
            case.path_parameters = {name: real.get(name, value) for name, value in case.path_parameters.items()}
            answers.append((case.call(base_url=live_server.url, headers=headers).status_code, case))

        send()
    assert {200, 202, 400} <= {status for status, _case in answers}
    assert not [case.as_curl_command() for status, case in answers if status >= 500]


def test_pandas_example_of_the_docs_runs(furnished, live_server, viewer, monkeypatch):
    example = re.search(r"```python\n(.+?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.DOTALL)[1]
    monkeypatch.setenv("SEMBLANZA_TOKEN", credentials.new_token(viewer.user, "docs"))
    names = {}
    exec(example.replace("http://127.0.0.1:8000", live_server.url), names)
    assert len(example.splitlines()) <= 10
    assert names["by_year"].index.to_list() == [2010, 2011, 2012, 2019, 2020]
    assert names["by_year"]["L"][2019] == pytest.approx(0.6)
