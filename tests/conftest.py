"""The fixed cast, and the parts that most tests share."""

import hashlib
import random

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from jobs import running
from jobs.models import Job
from labeling import credentials, labels, searching
from labeling.models import Biography, Company, Director, Membership, Project, Text

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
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
