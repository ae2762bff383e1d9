"""The same work by page, API and command."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from labeling import queue
from labeling.models import Label, Project
from tests.labeling.intake.files import as_csv, corpus, row, scores

API = "/api/v1/projects/default/"
ROWS = [row("José García López") | scores(0.7), row("José García", year=2018)]


def upload(rows):
    return SimpleUploadedFile("bios.csv", as_csv(rows))


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_page_previews_takes_other_columns_imports_and_undoes(browse, manager, project, work, settings):
    client = browse(manager)
    address = client.post(reverse("imports", args=["default"]), {"files": upload([{"Notas": "Jueza."}])}).url
    work()
    assert "No column is named like a biography" in client.get(address).text
    client.post(address, {"column-0-0": "text", "confirm": "all"})
    work()
    assert not project.texts.exists()
    assert stored_files(settings)
    client.post(address, {"column-0-0": "text", "confirm": "all"})
    work()
    assert project.texts.get().content == "Jueza."
    assert not stored_files(settings)
    assert "Jueza" not in json.dumps(project.imports.get().report)
    client.post(address, {"undo": ""})
    work()
    assert "has been undone" in client.get(address).text
    assert [event.user for event in project.events.all()] == [manager.user] * 2


def test_preview_withholds_the_scores_of_a_text_that_the_manager_holds_blind(browse, api, manager, take, work):
    rows = [ROWS[0] | {"split": "test"}]
    take(rows, annotator="other")
    manager.project.overlap_share = 100
    manager.project.save()
    client = browse(manager)
    address = client.post(reverse("imports", args=["default"]), {"files": upload(rows)}).url
    work()
    assert "0.7" in client.get(address).text
    assert queue.lease_next(manager)
    assert "0.7" not in client.get(address).text
    assert "0.7" not in api(manager).get(f"{API}imports/{address.split('/')[-2]}/").text


def test_api_imports_merges_splits_and_undoes(api, manager, project, work):
    client = api(manager)
    made = client.post(f"{API}imports/", {"file": upload([*ROWS, ROWS[1] | scores(3)])}, format="multipart")
    address = f"{API}imports/{made.json()['id']}/"
    work()
    draft = client.get(address).json()
    assert (draft["state"], draft["job"]["state"], draft["report"]["notes"][0]["row"]) == ("draft", "failed", 4)
    assert client.post(address, {"skip_refused": True, "annotator": "berta"}).status_code == 202
    assert client.post(address).status_code == 409
    work()
    assert Label.objects.get().annotator.username == "berta"
    assert client.get(f"{API}aliases/proposals/").status_code == 202
    work()
    kept, other = client.get(f"{API}aliases/proposals/").json()["results"][0]["entries"]
    merge = client.post(f"{API}aliases/merges/", {"kept": kept["id"], "other": other["id"]}).json()
    assert client.get(f"{API}aliases/proposals/").json()["results"] == []
    first = client.get(f"{address}biographies/").json()["results"][0]["id"]
    assert client.post(f"{API}aliases/namesakes/", {"director": kept["id"], "biographies": [first]}).status_code == 201
    assert client.delete(f"{API}aliases/merges/{merge['id']}/").status_code == 204
    assert client.post(f"{address}undo/").status_code == 202
    work()
    assert corpus(project) == []


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("imports/", {}),
        ("imports/", {"file": "no file"}),
        ("imports/", {"file": True, "columns": "[1]"}),
        ("imports/", {"file": True, "columns": '{"bio": "novel"}'}),
        ("aliases/merges/", {"kept": 10**30, "other": 1}),
        ("aliases/merges/", {"kept": 1, "other": 1}),
        ("aliases/namesakes/", {"director": 1, "biographies": [1]}),
    ],
)
def test_bad_requests_are_refused(api, manager, path, body):
    body = body | {"file": upload(ROWS)} if body.get("file") is True else body
    assert api(manager).post(API + path, body, format="multipart").status_code == 400


def test_only_the_projects_managers_get_in(api, browse, expert, outsider, take, project):
    source = take(ROWS)
    for name, arguments in {"imports": [], "import": [source.pk], "cleaning": [], "aliases": []}.items():
        assert browse(expert).get(reverse(name, args=["default", *arguments])).status_code == 403
    assert api(expert).get(f"{API}imports/").status_code == 403
    elsewhere, (kept, other) = "/api/v1/projects/other/", project.directors.values_list("pk", flat=True)
    assert api(outsider).post(f"{elsewhere}imports/{source.pk}/undo/").status_code == 404
    assert api(outsider).post(f"{elsewhere}aliases/merges/", {"kept": kept, "other": other}).status_code == 400


def test_demo_loads_once_into_its_own_project(browse, manager, project):
    for _time in range(2):
        answer = browse(manager).post(reverse("load-demo", args=["default"]))
    demo = Project.objects.get(slug="demo", is_demo=True, memberships__user=manager.user)
    assert (answer.url, demo.biographies.count(), project.biographies.count()) == (demo.get_absolute_url(), 1777, 0)
    assert set(Label.objects.values_list("annotator__username", flat=True)) == {"demo (model-labelled)"}
    assert demo.companies.count() == 16


def test_commands_preview_import_list_and_undo(project, tmp_path):
    def command(*arguments):
        call_command(*map(str, arguments), "--json", stdout=(printed := io.StringIO()))
        return json.loads(printed.getvalue())

    (path := tmp_path / "bios.csv").write_bytes(as_csv(ROWS))
    assert command("import_bios", path, "--preview")["added"] == 2
    assert not project.imports.exists()
    number = command("import_bios", path)["import"]
    assert [entry["name"] for entry in command("aliases")["proposals"][0]["entries"]] == [row["name"] for row in ROWS]
    assert command("cleaning")["short"] == []
    assert command("undo_import", number)["removed"] == 2
    with pytest.raises(CommandError, match="has no PDF"):
        command("import_bios", tmp_path)
