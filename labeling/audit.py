"""The audit trail."""

from typing import Any

from django.utils.translation import gettext

from labeling.models import Event, Membership, Project, Role


def record(actor: Membership | Project, message: str, **details: object) -> None:
    """`message` is marked with gettext_noop. A project as the actor stands for a command or a worker."""
    project, user = (actor.project, actor.user) if isinstance(actor, Membership) else (actor, None)
    Event.objects.create(project=project, user=user, message=message, details=details)


def describe(event: Event) -> str:
    return gettext(event.message) % {name: _in_words(name, value) for name, value in event.details.items()}


def _in_words(name: str, value: Any) -> Any:
    if name == "role":
        return Role(value).label.lower()
    if name == "setting":
        return {field.name: field.verbose_name for field in Project._meta.fields}.get(value, value)
    return value
