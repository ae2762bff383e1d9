"""Accepting a batch's unflagged samples together, on the strength of a random audit."""

from dataclasses import dataclass
from itertools import takewhile

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from augmentation import review, signals
from augmentation.models import Batch, Sample
from jobs.errors import Refusal
from labeling import audit
from labeling.models import Membership
from labeling.signals import announce

SMALLEST_AUDIT = 30
CONFIDENCE = 0.95
Status = Sample.Status


@dataclass(frozen=True)
class Audit:
    size: int
    rejected: int
    corrected: int
    unreviewed: int  # Unflagged samples that acceptance would take in.
    doubtful: int  # Flagged samples still to review, which it would not.

    @property
    def reject_bound(self) -> float:
        return upper_bound(self.rejected, self.size)

    @property
    def fault_bound(self) -> float:
        """On the share that an expert would reject or correct."""
        return upper_bound(self.rejected + self.corrected, self.size)

    @property
    def missing(self) -> int:
        return max(0, SMALLEST_AUDIT - self.size)


def upper_bound(faults: int, size: int) -> float:
    """One-sided and exact (Clopper-Pearson)."""
    from scipy.special import betaincinv  # Slow to import, and needed by one page.

    return 1.0 if faults >= size else float(betaincinv(faults + 1, size - faults, CONFIDENCE))


def audit_of(batch: Batch) -> Audit:
    """The audit is the unbroken run of reviews from the start of the random order.

    A sample that somebody picked out further on is not a random draw, so it does not count.
    """
    rows = list(_unflagged(batch).order_by("pk").values_list("status", "scores_fit"))
    drawn = list(takewhile(lambda row: row[0] in Sample.JUDGED, rows))
    unreviewed = sum(status == Status.PENDING for status, _fit in rows)
    return Audit(
        size=len(drawn),
        rejected=sum(status == Status.REJECTED for status, _fit in drawn),
        corrected=drawn.count((Status.APPROVED, False)),
        unreviewed=unreviewed,
        doubtful=batch.samples.filter(status=Status.PENDING).count() - unreviewed,
    )


@transaction.atomic
def accept(member: Membership, batch: Batch) -> int:
    result = audit_of(batch)
    if result.missing:
        raise Refusal(_("The audit needs %(count)s more reviews of unflagged samples.") % {"count": result.missing})
    pending = _unflagged(batch).filter(status=Status.PENDING)
    count = pending.update(status=Status.ACCEPTED, reviewer=member.user, touched_at=timezone.now())
    message = gettext_noop("Accepted %(count)s samples of batch %(batch)s; the audit rejected %(rejected)s of %(size)s")
    audit.record(member, message, count=count, batch=batch.pk, rejected=result.rejected, size=result.size)
    announce(signals.reviews_saved, member.project)
    return count


@transaction.atomic
def withdraw(member: Membership, batch: Batch) -> None:
    if batch.samples.filter(status=Status.ACCEPTED).update(**review.UNJUDGED):
        audit.record(member, gettext_noop("Withdrew the acceptance of batch %(batch)s"), batch=batch.pk)


def _unflagged(batch: Batch) -> QuerySet[Sample]:
    return batch.samples.exclude(review.doubtful(batch.project))
