from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from boards import releases, tables
from labeling import labels
from labeling.models import Label, Lease, Prediction, Role, Text
from modeling.models import Explanation
from tests import addresses
from tests.addresses import IN_PROJECTS, address

METHODS = ("get", "post", "put", "patch", "delete")
NOTHING_THERE = {"api-trial", "api-label", "import-page", "import-picture"}  # They answer 404 to the right role.


def status(client, method, url):
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    return (
        "sign in"
        if response.get("Location", "").startswith("/sign-in/") or response.status_code == 401
        else response.status_code
    )


def test_every_address_is_in_the_table():
    assert sorted(addresses.all_names(), key=str) == sorted([*IN_PROJECTS, *addresses.OUTSIDE_PROJECTS])


def test_every_address_against_every_role(furnished, browse, viewer, expert, manager, outsider):
    clients = {member.role: browse(member) for member in (viewer, expert, manager)}
    anonymous, stranger, wrong = Client(), browse(outsider), []
    for name, (named, roles) in IN_PROJECTS.items():
        url = address(name, furnished)
        for method in METHODS:
            least = roles.get(method)
            expected = [(anonymous, url, {"sign in"}), (stranger, url, {404})]
            for role, client in clients.items():
                if least is None:
                    expected.append((client, url, {403, 405}))
                elif Role.values.index(role) < Role.values.index(least):
                    expected.append((client, url, {403}))
                else:
                    expected.append(
                        (client, url, {200, 201, 202, 204, 302, 400, 409} | ({404} if name in NOTHING_THERE else set()))
                    )
            if least and named:  # The outsider manages their own project, but this id is not of it.
                expected.append((stranger, address(name, furnished, "other"), {400, 404}))
            wrong += [
                (method, path, found, allowed)
                for client, path, allowed in expected
                if (found := status(client, method, path)) not in allowed
            ]
    assert not wrong


def test_addresses_outside_projects(db):
    arguments = {"join": ["secret"], "revoke-token": [1], "api-token": [1]}
    for name, who in addresses.OUTSIDE_PROJECTS.items():
        found = status(Client(), "get", reverse(name, args=arguments.get(name)))
        assert (found == "sign in") == (who == addresses.SIGNED_IN), name


def everything_read_by(client, ids, slug="default"):
    urls = [address(name, ids, slug) for name in addresses.readable()]
    urls += [address("api-export", ids, slug, name=table) for table in tables.EXPORTS]
    urls += [address("api-release-export", ids, slug, name=table) for table in releases.FROZEN]
    urls += [address("api-annex", ids, slug) + f"?director={ids['director']}&year=2019"]
    return {url: client.get(url).getvalue().decode() for url in urls}


def test_nothing_crosses_projects(furnished, browse, manager, outsider):
    def mentions(answers):
        return [
            url
            for url, body in answers.items()
            if any(word in body for word in ("Abogad", "Persona ", "Compañía", "elena", "onerror"))
        ]

    assert len(mentions(everything_read_by(browse(manager), furnished))) > 40
    assert not mentions(everything_read_by(browse(outsider), furnished, "other"))


def test_users_text_stays_text(furnished, browse, manager):
    client = browse(manager)
    pages = [client.get(address(name, furnished)) for name in addresses.readable()]
    markup = [page.text for page in pages if page["Content-Type"].startswith("text/html")]
    assert sum("&lt;img" in page for page in markup) > 12
    assert not [page for page in markup if "<img src=x" in page]


def test_blind_item_leaks_to_its_expert_by_no_page_export_or_search(
    furnished, project, browse, api, manager, viewer, work, settings
):
    """The item gets scores that nothing else has. A manager holds it, since a manager can open everything."""
    # Whole seconds, or a time such as 14:03:30.991 would pass for one of the marks.
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"DATETIME_FORMAT": "%Y-%m-%dT%H:%M:%S%z"}
    biography = project.biographies.get(pk=furnished["biography"])
    text, marks = biography.text, ("0.987", "0.99", "0.876", "0.88")
    Prediction.objects.update(scores=[0.5] * 6, interval=None)
    Prediction.objects.filter(text=text).update(scores=[0.987] * 6)
    shap = Explanation.objects.get(text=text).shap
    Explanation.objects.filter(text=text).update(shap=shap | {"base": [0.987] * 6})
    Label.objects.filter(text=text).first().delete()
    labels.refresh(project, [text.pk])
    Text.objects.filter(pk=text.pk).update(final=[0.876] * 6, lot=0)
    project.analyses.filter(name="recheck").update(result=[[text.pk, [0.876] * 6, [0.987] * 6]])
    project.batches.get().samples.update(first=text, parent_scores=[[0.876] * 6] * 2, generated=[0.987] * 6)
    project.overlap_share = 10
    project.save()
    client, by_score = browse(manager), address("api-biographies", furnished) + "?dimension=F&low=0.87&high=0.88"
    furnished["release"] = api(manager).post(address("api-releases", furnished), {"name": "Marked"}).json()["id"]
    work()
    Explanation.objects.exclude(text=text).delete()

    def leaks(reader):
        answers = everything_read_by(reader, furnished)
        # Means over boards are seen as usual, and a model's error figures hold numbers of every kind.
        aggregates = (
            "sep",
            "market",
            "/runs/",
            "stud",
            "compar",
            "models/",
            "lessons",
            f"releases/{furnished['release']}/$",
        )
        found = {
            url
            for url, body in answers.items()
            if any(mark in body for mark in marks) and not any(part in url + "$" for part in aggregates)
        }
        return found | ({by_score} if reader.get(by_score).json()["results"] else set())

    assert api(manager).post(address("api-lease", furnished)).json()["blind"]
    hidden, seen_by_others = leaks(client), leaks(browse(viewer))
    Lease.objects.all().delete()
    assert len(leaks(client)) > len(seen_by_others) > 12
    assert hidden <= {address(name, furnished) for name in ("company", "api-company")}
    assert api(manager).post(address("api-lease", furnished)).json()["suggestion"] is None
    board = client.get(address("api-company", furnished) + "?year=2019").json()["biographies"]
    assert [(row["blind"], row["final"], row["prediction"]) for row in board] == [(True, None, None)]
    assert client.get(address("api-labels", furnished)).json() == []


def test_number_of_queries_does_not_grow_with_the_project(furnished, browse, manager, expert, colleague, add_biography):
    client = browse(manager)

    def counts():
        found = {}
        for name in addresses.readable():
            client.get(address(name, furnished))
            with CaptureQueriesContext(connection) as queries:
                client.get(address(name, furnished)).getvalue()
            found[name] = len(queries)
        return found

    before = counts()
    seat = manager.project.biographies.select_related("director", "company").get(pk=furnished["biography"])
    for number in range(30):
        name = seat.director.name if number % 2 else None
        added = add_biography(name=name, company=seat.company, year=2020, scored={expert: [9] * 6, colleague: [0] * 6})
        Prediction.objects.create(text=added.text, version=1, scores=[0.5] * 6)
    # The annex is now waiting for explanations, and asks for a few of them.
    assert {name for name, count in counts().items() if count > before[name]} <= {"annex", "api-annex"}
