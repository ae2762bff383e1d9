"""Saving labels, and the final score that follows from them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from jobs.errors import Conflict, Refusal
from labeling import bulk, leases, signals, sql
from labeling.dimensions import TOP
from labeling.models import Label, Membership, PastLabel, Project, Text

DISAGREEMENT = 3  # Tenths between two experts on one dimension.
STANDING_FIELDS = ["label_count", "disputed", "final"]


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
    return [_mean(sum(column), len(counted)) for column in zip(*counted, strict=True)] or None


@cache
def _mean(tenths: int, count: int) -> float:
    """Cached because rounding is slow, and an import does it for every score."""
    return round(tenths / count / TOP, 6)


def standing(labels: Sequence[Sequence[int]], ruling: Sequence[int] | None = None) -> tuple[int, bool, str | None]:
    """The STANDING_FIELDS of a text with these labels, as the database takes them."""
    final, contested = final_score(labels, ruling), len(labels) > 1 and not ruling
    disputed = contested and any(max(column) - min(column) >= DISAGREEMENT for column in zip(*labels, strict=True))
    return len(labels), disputed, json.dumps(final) if final else None


@transaction.atomic(savepoint=False)
def save(member: Membership, text_id: int, tenths: list[int], revision: int | None, assisted: bool) -> Label:
    """Repeating a save is harmless. Changing a label needs its revision, so that an older write never wins."""
    [(label_count,)] = sql.rows(sql.locking("SELECT label_count FROM labeling_text WHERE id = %(id)s"), id=text_id)
    label = Label.objects.filter(text_id=text_id, annotator=member.user).first() if label_count else None
    leases.release(member, text_id)
    if label is None:
        label = Label.objects.create(text_id=text_id, annotator=member.user, tenths=tenths, assisted=assisted)
    elif label.tenths == tenths:
        return label
    elif revision == label.revision:
        revise({label.pk: tenths})
        Label.objects.filter(pk=label.pk).update(assisted=assisted, imported=False)
        label.refresh_from_db()
    else:
        raise Conflict(
            _("You already scored this biography differently (revision %(revision)s), perhaps in another tab.")
            % {"revision": label.revision}
        )
    if label_count:
        refresh(member.project, [text_id])
    else:
        bulk.update(Text, STANDING_FIELDS, [(*standing([tenths]), text_id)])
        signals.announce(signals.labels_saved, member.project, revised=[])
    return label


def revise(tenths: Mapping[int, Sequence[int]]) -> None:
    """Gives the labels with these ids new scores, and keeps the revisions that they replace. The caller refreshes."""
    kept = ["tenths", "saved_at", "revision", "assisted", "imported"]
    as_time = connection.ops.adapt_datetimefield_value
    now = as_time(timezone.now())
    for ids in bulk.chunks(list(tenths)):
        old = Label.objects.filter(pk__in=ids).values_list("pk", *kept, named=True)
        past = [(row.pk, json.dumps(row.tenths), as_time(row.saved_at), *row[3:]) for row in old]
        bulk.insert(PastLabel, ["label", *kept], past)
        revised = [(json.dumps(tenths[row.pk]), now, row.revision + 1, row.pk) for row in old]
        bulk.update(Label, ["tenths", "saved_at", "revision"], revised)


def refresh(project: Project, text_ids: Iterable[int]) -> None:
    """Brings texts up to date after any change to their labels. Call it in the same transaction."""
    revised = []
    for ids in bulk.chunks(list(text_ids)):
        labels = defaultdict(list)
        for text_id, tenths in Label.objects.filter(text__in=ids).values_list("text", "tenths"):
            labels[text_id].append(tenths)
        rows = []
        for pk, before, ruling in Text.objects.filter(pk__in=ids).values_list("pk", "final", "ruling__tenths"):
            count, disputed, final = standing(labels[pk], ruling)
            rows.append((count, disputed, final, pk))
            if before is not None and json.dumps(before) != final:
                revised.append(pk)
        bulk.update(Text, STANDING_FIELDS, rows)
    signals.announce(signals.labels_saved, project, revised=revised)


def history(text_id: int, user: User) -> list[Label | PastLabel]:
    """The person's revisions, newest first."""
    label = Label.objects.filter(text_id=text_id, annotator=user).first()
    return [label, *label.past.order_by("-revision")] if label else []
