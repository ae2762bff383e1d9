"""The fixed cast, and the parts that most tests share."""

import hashlib
import random

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections
from django.test import Client
from django.utils import timezone, translation
from environ import Env
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from augmentation import batches, paraphrasers, review
from boards import releases, sep
from jobs import kinds, running
from jobs.models import Job
from labeling import credentials, flags, labels, people, searching
from labeling.intake import aliases, imports, proposals
from labeling.intake.entries import Options as ImportOptions
from labeling.models import Biography, Company, Director, Membership, Project, Text
from modeling import comparisons, designs, explanations, lessons, studies, training
from tests.services import Postgres

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the tests that use the database, on PostgreSQL")
    parser.addoption("--examples", type=int, default=3, help="generated requests for each operation of the API")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--postgres"):
        items[:] = [item for item in items if _uses_database(item) and "chromium" not in item.fixturenames]


def _uses_database(item):
    return item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)


@pytest.fixture(autouse=True)
def _english():
    """A request in Spanish would otherwise leave its language to the next test."""
    translation.deactivate()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_modify_db_settings_parallel_suffix):
    if not request.config.getoption("--postgres"):
        yield
        return
    with Postgres() as server:
        database = connections.settings["default"]
        database |= {"OPTIONS": {}, "TEST": database["TEST"] | {"NAME": None}, **Env.db_url_config(server.url)}
        del connections["default"]
        yield


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.DATA_DIR = tmp_path
    settings.CACHE_DIR = tmp_path / "cache"


@pytest.fixture
def project(db):
    return Project.objects.create(slug="default", name="Semblanza")


def join(project, name, role):
    return Membership.objects.create(project=project, user=User.objects.create_user(name), role=role)


@pytest.fixture
def manager(project):
    return join(project, "maria", "manager")


@pytest.fixture
def expert(project):
    return join(project, "elena", "expert")


@pytest.fixture
def colleague(project):
    return join(project, "carlos", "expert")


@pytest.fixture
def viewer(project):
    return join(project, "victor", "viewer")


@pytest.fixture
def outsider(db):
    """The manager of another project."""
    return join(Project.objects.create(slug="other", name="Other"), "olga", "manager")


@pytest.fixture
def browse():
    """browse(member) is a client signed in as that person."""

    def signed_in(member):
        client = Client()
        client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def api():
    """api(member) is a client with that person's token."""
    return lambda member: APIClient(headers={"Authorization": f"Token {credentials.new_token(member.user, 'test')}"})


@pytest.fixture
def work(db):
    """work() does the waiting jobs, and those that they start, as a worker would."""

    def drain():
        while job := Job.objects.filter(state="queued").order_by("pk").first():
            running.run(job.pk, "test")

    return drain


@pytest.fixture
def add_biography(project):
    """Stores one biography directly, in the split asked for."""
    generator = random.Random(0)

    def add(content=None, *, name=None, company=None, split="train", scored=None, lot=99, into=project, **fields):
        number = Biography.objects.count() + 1
        content, name = content or f"Biografía número {number}.", name or f"Persona {number}"
        director, _ = Director.objects.get_or_create(
            project=into, name=name, defaults={"search": searching.words(name), "split": split}
        )
        if isinstance(company, str):
            company, _ = Company.objects.get_or_create(project=into, name=company, search=searching.words(company))
        text, _ = Text.objects.get_or_create(
            project=into,
            digest=hashlib.sha256(content.encode()).hexdigest(),
            defaults={
                "content": content,
                "search": searching.words(content),
                "split": split,
                "group": director.pk,
                "draw": generator.random(),
                "lot": lot,
            },
        )
        for member, tenths in (scored or {}).items():
            labels.save(member, text.pk, list(tenths), None, assisted=False)
        text.refresh_from_db()
        return Biography.objects.create(project=into, text=text, director=director, company=company, **fields)

    return add


HOSTILE = """=1+1 <img src=x onerror="alert(1)"> '{{ 7|add:7 }}"""
CAREERS = [
    "Directora de un banco y gestora de fondos",
    "Consejero delegado y consultor de empresas",
    "Socia de auditoría y asesora fiscal",
    "Abogado del Estado y socio de un despacho",
    "Ministra y diputada",
    "Catedrático y rector de universidad",
]


@pytest.fixture(scope="session")
def tiny_encoder_folder(tmp_path_factory):
    from tests import tiny_encoder  # Imports torch.

    return tiny_encoder.build(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def corpus(project, manager, add_biography, settings, tiny_encoder_folder):
    """Enough to train on, with the tiny encoder: 18 training, 6 validation and 6 test labels, and 6 unscored texts."""
    settings.ENCODER = str(tiny_encoder_folder)
    project.retrain_every = 0
    project.save()
    biographies = []
    for number in range(36):
        field = number % 6
        biographies.append(
            add_biography(
                f"{CAREERS[field]} desde {1980 + number}.",
                split=["train", "train", "train", "validation", "test", "train"][number // 6],
                scored={manager: [9 * (position == field) for position in range(6)]} if number < 30 else None,
                company=f"Compañía {number % 4}",
                year=2010 + number % 3,
                gender=["female", "male"][number % 2],
            )
        )
    return biographies


@pytest.fixture
def train(project):
    """train(**options) makes a version here and now, in a few steps."""

    def run(model="fast", *, choices=None, **options):
        planned = training.plan(
            project, training.options_for(model, **{"steps": 30, "quick": True, **options}), **choices or {}
        )
        kinds.run_here(planned.job)
        project.refresh_from_db()
        return project.runs.get(pk=planned.pk)

    return run


@pytest.fixture
def asked(manager, monkeypatch):
    """Sets a paraphrasing server, and lists the model, text and seed of each request to it."""
    requests = []

    def answer(endpoint, text, seed):
        requests.append((endpoint.model, text, seed))
        return f"Fue {text} ({seed})"

    monkeypatch.setattr(paraphrasers, "paraphrase", answer)
    paraphrasers.choose(manager, "http://localhost:1/v1", "small")
    return requests


@pytest.fixture
def furnished(transactional_db, project, corpus, manager, expert, colleague, add_biography, train, work):
    """A project with one of everything. Returns the ids that addresses take."""
    scores = {expert: [0, 0, 0, 9, 0, 0], colleague: [0, 0, 0, 3, 0, 0]}
    seat = {"name": HOSTILE, "company": HOSTILE, "year": 2019}
    biography = add_biography(f"Abogada del Estado y socia de un despacho. {HOSTILE}", **seat, scored=scores)
    add_biography(f"{biography.text.content} Fue ministra.", **seat | {"year": 2020})
    flags.raise_flag(expert, corpus[0].text_id, "wrong-text", HOSTILE)
    upload = SimpleUploadedFile(
        "bios.csv", "name,bio\nJosé García López,Abogado.\nJosé García Lópes,Notario.\n".encode()
    )
    source = imports.upload(manager, [upload], ImportOptions(), preview=False)
    work()
    merge = aliases.merge(manager, "director", corpus[1].director_id, corpus[2].director_id)
    proposals.searching(project)
    run, batch = train(), batches.start(manager, "ca", 5, seed=0)
    study = studies.plan(project, designs.Design(training.options_for(steps=10, quick=True), ["ca"], [10], 1))
    studies.resume(study)
    lessons.question(project, run).ask(manager, run_id=run.pk)
    comparisons.question(project).ask(manager, numbers=[1])
    explanations.get_or_request(run, biography.text_id)
    work()
    release = releases.start(manager, HOSTILE, sep.Selection())
    work()
    suspects = [[biography.text_id, biography.text.final, [0.123] * 6]]
    curve = {
        "points": [{"labels": 9, "mae": 0.2}, {"labels": 18, "mae": 0.1}],
        "forecast": {"labels": 118, "mae": 0.08, "gain": 0.02},
    }
    for name, result in (("recheck", suspects), ("learning-curve", curve)):
        project.analyses.create(name=name, result=result, made_at=timezone.now())
    review.judge(expert, review.hand_out(expert).pk, review.Verdict(1, False, False, reason="other", note=HOSTILE))
    paraphrasers.choose(manager, "http://localhost:11434/v1", HOSTILE)
    project.paraphraser.answers.create(text=biography.text, turn=0, content="Letrada y socia de un despacho", seconds=1)
    people.invite(manager, "expert")
    assert not Job.objects.filter(state="failed").values_list("error")
    found = {"biography": biography, "director": biography.director, "company": biography.company, "member": colleague}
    found |= {"run": run, "batch": batch, "sample": batch.samples.last(), "study": study, "release": release}
    found |= {"import": source, "merge": merge, "proposal": proposals.waiting(project).first()}
    found |= {"job": run.job, "invitation": project.invitations.get()}
    return {name: row.pk for name, row in found.items()}


@pytest.fixture
def version(corpus, train, work):
    """The active version, once it has scored the corpus."""
    trained = train()
    work()
    return trained
