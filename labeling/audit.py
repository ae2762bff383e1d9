"""The audit trail."""

from django.utils.translation import gettext

from labeling.models import Event, Membership, Project


def record(actor: Membership | Project, message: str, **details: object) -> None:
    """`message` is marked with gettext_noop. A project as the actor stands for a command or a worker."""
    project, user = (actor.project, actor.user) if isinstance(actor, Membership) else (actor, None)
    Event.objects.create(project=project, user=user, message=message, details=details)


def describe(event: Event) -> str:
    return gettext(event.message) % event.details
