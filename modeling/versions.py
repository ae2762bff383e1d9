"""A project's model versions, and which of them is active."""

from functools import lru_cache

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from jobs.errors import Refusal
from labeling import audit
from labeling.models import Membership, Project
from modeling.models import Run


def versions(project: Project) -> QuerySet[Run]:
    return project.runs.filter(number__isnull=False).order_by("-number")


def usable(project: Project) -> QuerySet[Run]:
    return versions(project).exclude(file="")


def active(project: Project) -> Run | None:
    return project.runs.get(number=project.active_version) if project.active_version else None


def require(project: Project, number: int | None = None) -> Run:
    """The version of this number, or else the active one."""
    if not (number or project.active_version):
        raise Refusal(_("This project has no model yet. Train one first."))
    if version := usable(project).filter(number=number or project.active_version).first():
        return version
    raise Refusal(_("There is no version %(number)s, or its files have been cleared away.") % {"number": number})


@transaction.atomic
def set_active(actor: Membership | Project, version: Run) -> Project:
    project = Project.objects.select_for_update().get(pk=version.project_id)
    if not version.file:
        raise Refusal(_("This run has no model to activate."))
    project.active_version = version.number
    project.save(update_fields=["active_version"])
    audit.record(actor, gettext_noop("Activated model version %(number)s"), number=version.number)
    return project


def trained_on(version: Run) -> frozenset[int]:
    """The ids of the texts whose labels it learned from."""
    return _trained_on(version.pk, version.file.name)


@lru_cache(maxsize=8)
def _trained_on(run_id: int, unique_name: str) -> frozenset[int]:
    """Ids recur after a restore, which is why the name of the version's file is part of the key."""
    return frozenset(row[0] for row in Run.objects.values_list("snapshot__train", flat=True).get(pk=run_id))
