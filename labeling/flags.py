"""Texts that an expert could not score."""

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils.translation import gettext_noop

from labeling import audit, leases, signals
from labeling.models import Flag, Membership, Project, Text


@transaction.atomic
def raise_flag(member: Membership, text_id: int, reason: str, note: str) -> None:
    Text.objects.filter(pk=text_id).update(flagged=True)
    Flag.objects.update_or_create(text_id=text_id, user=member.user, defaults={"reason": reason, "note": note})
    leases.release(member, text_id)
    signals.announce(signals.labels_saved, member.project, revised=[])


@transaction.atomic
def clear(member: Membership, text_id: int) -> None:
    Text.objects.filter(pk=text_id).update(flagged=False)
    Flag.objects.filter(text_id=text_id).delete()
    audit.record(member, gettext_noop("Cleared the flags on text %(text)s"), text=text_id)
    signals.announce(signals.labels_saved, member.project, revised=[])


def raised(project: Project) -> QuerySet[Flag]:
    flags = Flag.objects.filter(text__project=project).select_related("text", "user")
    return flags.annotate(biography_id=Min("text__biographies"))
