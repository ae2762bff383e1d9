"""Reviewing samples one by one, and what may then be trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from augmentation import signals
from augmentation.batches import combined
from augmentation.models import Sample
from jobs.errors import Conflict, Refusal
from labeling import blindness
from labeling.models import Membership, Project, Text
from labeling.signals import announce

Status = Sample.Status

UNJUDGED: Mapping[str, Any] = {
    "status": Status.PENDING,
    "coherent": None,
    "scores_fit": None,
    "corrections": None,
    "reason": "",
    "note": "",
    "reviewer": None,
    "touched_at": None,
}
DOUBTS = {
    "repeats": gettext_lazy("It repeats content"),
    "parent": gettext_lazy("A parent is flagged or disputed"),
    "model": gettext_lazy("The model disputes a score"),
    "reopened": gettext_lazy("A parent's label has changed"),
}


@dataclass(frozen=True)
class Verdict:
    revision: int
    coherent: bool
    scores_fit: bool
    corrections: list[int | None] | None = None
    reason: str = ""  # Giving one rejects the sample.
    note: str = ""


def samples(project: Project) -> QuerySet[Sample]:
    return Sample.objects.filter(batch__project=project)


def visible(member: Membership) -> QuerySet[Sample]:
    """A sample shows its parents' scores, so it is withheld while one of them is blind."""
    return with_parents(samples(member.project).exclude(descends_from(blindness.hidden_from(member))))


def with_parents(found: QuerySet[Sample]) -> QuerySet[Sample]:
    return found.select_related("batch", "first", "second")


def descends_from(texts: Any) -> Q:
    return Q(first__in=texts) | Q(second__isnull=False, second__in=texts)


def doubtful(project: Project) -> Q:
    troubled = Text.objects.filter(project=project, flagged=True).union(project.texts.filter(disputed=True))
    return (
        Q(repeats=True)
        | Q(model_disputes=True)
        | Q(reopened=True)
        | descends_from(list(troubled.values_list("pk", flat=True)))
    )


def doubts(sample: Sample) -> list[str]:
    """The keys of DOUBTS that apply: `doubtful`, for one sample."""
    troubled = any(parent.flagged or parent.disputed for parent in sample.parents)
    applies = (sample.repeats, troubled, sample.model_disputes, sample.reopened)
    return [key for key, yes in zip(DOUBTS, applies, strict=True) if yes]


def trainable(project: Project) -> QuerySet[Sample]:
    """Approved by an expert or accepted after an audit, with the parents' labels as they were then."""
    reopen_stale(project)
    usable = Q(status=Status.APPROVED) | Q(status=Status.ACCEPTED) & ~doubtful(project)
    return with_parents(samples(project).filter(usable)).order_by("pk")


@transaction.atomic
def hand_out(member: Membership, batch_id: int | None = None) -> Sample | None:
    """The sample that this person holds; else a doubtful one; else the next in the random order of an audit."""
    now = timezone.now()
    pending = visible(member).filter(status=Status.PENDING).order_by("pk")
    pending = pending.filter(batch=batch_id) if batch_id else pending
    free = pending.filter(Q(reviewer=None) | Q(touched_at__lt=now - timedelta(minutes=member.project.lease_minutes)))
    for pool in (
        pending.filter(reviewer=member.user).order_by("-touched_at"),
        free.filter(doubtful(member.project)),
        free,
    ):
        if sample := pool.select_for_update(skip_locked=True, of=["self"]).first():
            Sample.objects.filter(pk=sample.pk).update(reviewer=member.user, touched_at=now)
            return sample
    return None


@transaction.atomic
def judge(member: Membership, sample_id: int, verdict: Verdict) -> None:
    sample = Sample.objects.select_for_update().get(pk=sample_id)
    if verdict.revision != sample.revision:
        raise Conflict(_("A parent's label has changed, and the sample's scores with it. Look at it again."))
    if sample.status in Sample.JUDGED and sample.reviewer_id != member.user_id:
        raise Conflict(_("A colleague has already reviewed this sample."))
    corrected = any(tenth is not None for tenth in verdict.corrections or ())
    if not verdict.reason:
        if not verdict.coherent:
            raise Refusal(_("A text that is not coherent cannot be approved. Reject it with a reason."))
        if not verdict.scores_fit and not corrected:
            raise Refusal(_("Correct the scores that do not fit, or reject the sample with a reason."))
        if verdict.scores_fit and corrected:
            raise Refusal(_("Scores that fit need no correction."))
    Sample.objects.filter(pk=sample_id).update(
        status=Status.REJECTED if verdict.reason else Status.APPROVED,
        coherent=verdict.coherent,
        scores_fit=verdict.scores_fit,
        corrections=verdict.corrections if corrected and not verdict.reason else None,
        reason=verdict.reason,
        note=verdict.note,
        reviewer=member.user,
        touched_at=timezone.now(),
    )
    announce(signals.reviews_saved, member.project)


@transaction.atomic
def undo(member: Membership, sample: Sample) -> None:
    """Hands the sample back to this person. A manager may undo anyone's review."""
    if sample.status not in Sample.JUDGED or not (sample.reviewer_id == member.user_id or member.is_manager):
        raise Refusal(_("You have no review of this sample to undo."))
    Sample.objects.filter(pk=sample.pk).update(**{**UNJUDGED, "reviewer": member.user, "touched_at": timezone.now()})
    reopen_stale(member.project, [sample.first_id])  # A rejected sample does not follow its parents' labels.


def last_judged(member: Membership) -> Sample | None:
    judged = visible(member).filter(reviewer=member.user, status__in=Sample.JUDGED)
    return judged.order_by("touched_at").last()


@transaction.atomic
def reopen_stale(project: Project, text_ids: list[int] | None = None) -> None:
    """Works a sample's scores out again when a parent's label has changed, and sends it back to review."""
    candidates = samples(project).exclude(status=Status.REJECTED)
    if text_ids is not None and len(text_ids) < 500:
        candidates = candidates.filter(descends_from(text_ids))
    columns = ("pk", "batch__method", "status", "revision", "parent_scores", "first__final", "second__final")
    for pk, method, status, revision, before, *now in candidates.values_list(*columns):
        now = now[: len(before)]
        if None in now:
            Sample.objects.filter(pk=pk).delete()
        elif now != before:
            fresh = {"parent_scores": now, "generated": combined(method, now), "revision": revision + 1}
            if status != Status.PENDING:
                fresh |= {**UNJUDGED, "reopened": True}
            Sample.objects.filter(pk=pk).update(**fresh)


def parents_of_reviewed(project: Project) -> set[int]:
    """The texts without which a review would be lost."""
    pairs = samples(project).filter(status__in=Sample.JUDGED).values_list("first", "second")
    return {parent for pair in pairs for parent in pair if parent}
