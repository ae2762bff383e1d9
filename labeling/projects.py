"""Making a project and changing its settings."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from jobs.errors import Refusal
from labeling import audit, people, searching
from labeling.dimensions import Colour
from labeling.models import Label, Membership, Project, Role

MAX_DIMENSIONS = 12
SETTINGS = ["name", "overlap_share", "lease_minutes", "retrain_every", "validation_share", "test_share"]
# A key heads a column beside these in files that are imported and exported.
RESERVED_KEYS = {
    *("id", "name", "company", "nif", "sector", "isin", "year", "gender", "bio", "text", "spelling", "split", "source"),
    *("annotator", "assisted", "saved_at", "labels", "disputed", "directors", "unscored", "by_expert", "by_model"),
    *("director_id", "unfamiliar", "word", "start", "end", "method", "status", "coherent", "scores_fit", "reason"),
    *("note", "reviewer", "overruled"),
}


@transaction.atomic
def create(user: User, dimensions: list[dict[str, str]] | None = None, **fields: Any) -> Project:
    if not people.managed_by(user).exists():
        raise Refusal(_("Only the manager of a project can create another."))
    project = Project(**fields)
    if dimensions is not None:
        project.dimension_rows = _checked(dimensions)
    project.save()
    member = Membership.objects.create(project=project, user=user, role=Role.MANAGER)
    audit.record(member, gettext_noop("Created the project"))
    return project


@transaction.atomic
def update(member: Membership, dimensions: list[dict[str, str]] | None = None, **fields: Any) -> Project:
    project = Project.objects.select_for_update().get(pk=member.project_id)
    if dimensions is not None:
        fields["dimension_rows"] = rows = _checked(dimensions)
        if [row["key"] for row in rows] != project.keys and has_fixed_keys(project):
            raise Refusal(_("Dimensions cannot be added, removed or given other keys once a biography is scored."))
    changed = {name: value for name, value in fields.items() if getattr(project, name) != value}
    if changed:
        Project.objects.filter(pk=project.pk).update(**changed)
        if changed.pop("dimension_rows", None):
            audit.record(member, gettext_noop("Changed the dimensions"))
        for name, value in changed.items():
            audit.record(member, gettext_noop("Set “%(setting)s” to %(value)s"), setting=name, value=value)
        project.refresh_from_db()
    return project


def has_fixed_keys(project: Project) -> bool:
    return project.active_version is not None or Label.objects.filter(text__project=project).exists()


def _checked(dimensions: list[dict[str, str]]) -> list[dict[str, str]]:
    keys = [searching.fold(row["key"]) for row in dimensions]
    if not 0 < len(keys) <= MAX_DIMENSIONS:
        raise Refusal(_("A project has from 1 to %(most)s dimensions.") % {"most": MAX_DIMENSIONS})
    if len(set(keys)) < len(keys):
        raise Refusal(_("Two dimensions have the same key."))
    if reserved := RESERVED_KEYS.intersection(keys):
        raise Refusal(_("%(key)s names a column in files, so it cannot be a dimension's key.") % {"key": min(reserved)})
    return [
        {
            "key": row["key"],
            "name": row["name"],
            "guideline": row.get("guideline", ""),
            "colour": row.get("colour") or Colour.values[position % len(Colour)],
        }
        for position, row in enumerate(dimensions)
    ]
