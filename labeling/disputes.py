"""Texts on which experts disagree, and a manager's rulings on them."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from jobs.errors import Refusal
from labeling import audit, blindness, labels
from labeling.models import Membership, Ruling, Text


def open_disputes(member: Membership) -> QuerySet[Text]:
    disputed = member.project.texts.filter(disputed=True).exclude(pk__in=blindness.hidden_from(member))
    return disputed.prefetch_related("labels__annotator", "biographies__director", "biographies__company")


@transaction.atomic
def settle(member: Membership, text_id: int, tenths: list[int]) -> None:
    text = Text.objects.select_for_update().only("label_count").get(pk=text_id)
    if not text.label_count:
        raise Refusal(_("Nobody has scored this biography, so there is nothing to settle."))
    ruling = {"manager": member.user, "tenths": tenths, "saved_at": timezone.now()}
    Ruling.objects.update_or_create(text=text, defaults=ruling)
    labels.refresh(member.project, [text_id])
    audit.record(member, gettext_noop("Settled the scores of text %(text)s"), text=text_id)


@transaction.atomic
def withdraw(member: Membership, text_id: int) -> None:
    if Ruling.objects.filter(text_id=text_id).delete()[0]:
        labels.refresh(member.project, [text_id])
        audit.record(member, gettext_noop("Withdrew the ruling on text %(text)s"), text=text_id)
