"""Saving labels, and the final score that follows from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from jobs.errors import Conflict, Refusal
from labeling import leases, signals
from labeling.dimensions import TOP
from labeling.models import Label, Membership, PastLabel, Project, Ruling, Text

DISAGREEMENT = 3  # Tenths between two experts on one dimension.
CHUNK = 500


def to_tenth(score: float) -> int:
    """Never rounds: 0.75 is refused."""
    if not 0 <= score <= 1 or abs(score * TOP - round(score * TOP)) > 1e-6:
        raise Refusal(_("%(score)s is not a score: they go from 0.0 to 1.0 in steps of 0.1.") % {"score": score})
    return round(score * TOP)


def in_order(project: Project, scores: Mapping[str, float]) -> list[float]:
    """An unset dimension is an error, not a 0."""
    if unknown := [key for key in scores if key not in project.keys]:
        raise Refusal(_("This project has no dimension %(keys)s.") % {"keys": ", ".join(unknown)})
    if missing := [key for key in project.keys if key not in scores]:
        raise Refusal(_("A score is missing for %(keys)s.") % {"keys": ", ".join(missing)})
    return [scores[key] for key in project.keys]


def to_tenths(project: Project, scores: Mapping[str, float]) -> list[int]:
    return [to_tenth(score) for score in in_order(project, scores)]


def final_score(labels: Sequence[Sequence[int]], ruling: Sequence[int] | None = None) -> list[float] | None:
    """A manager's ruling if there is one, else the mean of the experts' labels."""
    counted = [ruling] if ruling else labels
    return [round(fmean(column) / TOP, 6) for column in zip(*counted, strict=True)] or None


def standing(labels: Sequence[Sequence[int]], ruling: Sequence[int] | None = None) -> dict[str, object]:
    """The fields of a text that follow from its labels."""
    apart = any(max(column) - min(column) >= DISAGREEMENT for column in zip(*labels, strict=True))
    return {"label_count": len(labels), "final": final_score(labels, ruling), "disputed": apart and not ruling}


@transaction.atomic(savepoint=False)
def save(member: Membership, text_id: int, tenths: list[int], revision: int | None, assisted: bool) -> Label:
    """Repeating a save is harmless. Changing a label needs its revision, so that an older write never wins."""
    label_count = Text.objects.select_for_update().values_list("label_count", flat=True).get(pk=text_id)
    label = Label.objects.filter(text_id=text_id, annotator=member.user).first() if label_count else None
    leases.release(member, text_id)
    if label is None:
        label = Label.objects.create(text_id=text_id, annotator=member.user, tenths=tenths, assisted=assisted)
    elif label.tenths == tenths:
        return label
    elif revision == label.revision:
        revise(label, tenths, assisted=assisted, imported=False)
    else:
        raise Conflict(
            _("You already scored this biography differently (revision %(revision)s), perhaps in another tab.")
            % {"revision": label.revision}
        )
    if label_count:
        refresh(member.project, [text_id])
    else:
        Text.objects.filter(pk=text_id).update(**standing([tenths]))
        signals.announce(signals.labels_saved, member.project, revised=[])
    return label


def revise(label: Label, tenths: list[int], *, assisted: bool, imported: bool) -> None:
    """Keeps the revision that it replaces. The caller refreshes the text."""
    kept = {field: getattr(label, field) for field in ("tenths", "saved_at", "revision", "assisted", "imported")}
    PastLabel.objects.create(label=label, **kept)
    label.tenths, label.assisted, label.imported = tenths, assisted, imported
    label.revision += 1
    label.saved_at = timezone.now()
    label.save()


def refresh(project: Project, text_ids: Iterable[int]) -> None:
    """Brings texts up to date after any change to their labels. Call it in the same transaction."""
    ids, revised = list(text_ids), []
    for start in range(0, len(ids), CHUNK):
        chunk = ids[start : start + CHUNK]
        labels = defaultdict(list)
        for text_id, tenths in Label.objects.filter(text_id__in=chunk).values_list("text_id", "tenths"):
            labels[text_id].append(tenths)
        rulings = dict(Ruling.objects.filter(text_id__in=chunk).values_list("text_id", "tenths"))
        for text_id, before in Text.objects.filter(pk__in=chunk).values_list("pk", "final"):
            fields = standing(labels[text_id], rulings.get(text_id))
            Text.objects.filter(pk=text_id).update(**fields)
            if before not in (None, fields["final"]):
                revised.append(text_id)
    signals.announce(signals.labels_saved, project, revised=revised)


def history(text_id: int, user: User) -> list[Label | PastLabel]:
    """The person's revisions, newest first."""
    label = Label.objects.filter(text_id=text_id, annotator=user).first()
    return [label, *label.past.order_by("-revision")] if label else []
