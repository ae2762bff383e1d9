"""Carries a plan out, in one short transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Model
from django.db.transaction import atomic
from django.utils import timezone

from labeling import bulk, labels, people, searching, signals
from labeling.intake import corrections, foundations, grouping, snapshot, wordings
from labeling.intake.entries import Entry
from labeling.intake.planning import Plan
from labeling.intake.snapshot import FIRM_FIELDS, PLAIN_FIELDS, Record
from labeling.models import Biography, Company, Director, Import, Label, Ruling, Text

TEXT_FIELDS = ["id", "digest", "split", "group", "generic", "search", "content", "draw", "lot"]
BIOGRAPHY_FIELDS = ["text", "director", "company", *PLAIN_FIELDS]
ORIGIN_FIELDS = ["source_file", "source_row", "source_page", "original"]


class Stale(Exception):
    """Something that the plan counted on has changed since it was made."""


def write(plan: Plan, source: Import, transaction: Callable[[], AbstractContextManager[None]]) -> None:
    """Saves `source` too, with the journal that an undo needs."""
    project, changed = plan.project, [*plan.added, *plan.corrected]
    rescored = sorted({text.pk for text, _name in plan.scores.planned if text.pk})
    revisions = {key: mark for key, mark in plan.scores.planned.items() if mark.pk}
    new_marks = {key: mark for key, mark in plan.scores.planned.items() if not mark.pk}
    with atomic():
        companies = _numbered(Company, plan.new_companies())
        directors = _numbered(Director, [row.director for row in changed])
        texts = _numbered(Text, [row.text for row in changed])
        _numbered(Biography, plan.added)
        _numbered(Label, new_marks.values())

    tenths = defaultdict(list)
    for (text, _name), mark in new_marks.items():
        tenths[text.pk].append(mark.tenths)
    as_time = cache(connection.ops.adapt_datetimefield_value)
    text_rows = [
        (row.pk, row.digest, row.split, row.group, row.generic, row.search, row.content)
        + (wordings.draw_and_lot(row) + labels.standing(tenths[row.pk]))
        for row in texts
    ]
    director_rows = [(row.pk, row.name, row.split, searching.words(f"{row.key} {row.name}")) for row in directors]
    biography_rows = [(row.pk, *_values(row), *_origin(entry)) for row, entry in plan.added.items()]
    now = timezone.now()
    label_rows = defaultdict(list)
    for (text, name), mark in new_marks.items():
        label_rows[name].append((mark.pk, text.pk, str([*mark.tenths]), mark.assisted, as_time(mark.saved_at or now)))
    source.journal = {
        "labels": [mark.pk for mark in new_marks.values()],
        "companies": [firm.pk for firm in companies],
        "met": sorted(plan.met),
        "revision": plan.revision,
    }

    with bulk.room_to_write(), transaction():
        if snapshot.begin_change(project) != plan.revision:
            raise Stale
        _check_labels(plan, rescored)
        source.save(update_fields=["state", "counts", "report", "journal"])
        corrections.remember(plan, source, [mark.pk for mark in revisions.values()])
        bulk.update(Company, FIRM_FIELDS, [(*_details(firm), firm.pk) for firm in plan.companies.before])
        bulk.insert(Company, ["id", *FIRM_FIELDS], [(row.pk, *_details(row)) for row in companies], project=project.pk)
        bulk.insert(Director, ["id", "name", "split", "search"], director_rows, project=project.pk)
        bulk.insert(Text, [*TEXT_FIELDS, *labels.STANDING_FIELDS], text_rows, project=project.pk)
        fields = ["id", *BIOGRAPHY_FIELDS, *ORIGIN_FIELDS]
        bulk.insert(Biography, fields, biography_rows, project=project.pk, source=source.pk)
        _correct(plan)
        grouping.store(plan.regrouped)
        for name, rows in label_rows.items():
            fields = ["id", "text", "tenths", "assisted", "saved_at"]
            bulk.insert(Label, fields, rows, annotator=people.account_named(name).pk, imported=True)
        labels.revise({mark.pk: mark.tenths for mark in revisions.values()})
        if plan.scores.planned:
            labels.refresh(project, rescored)
        corrections.remove_replaced(plan)
        signals.announce(signals.corpus_changed, project)


def _numbered(model: type[Model], rows: Iterable[Any]) -> list[Any]:
    """The new ones among these, each once, now with their ids."""
    new = [row for row in dict.fromkeys(rows) if row and not row.pk]
    for row, pk in zip(new, bulk.reserve_ids(model, len(new)), strict=True):
        row.pk = pk
    return new


def _values(row: Record) -> tuple[Any, ...]:
    ids = (row.text.pk, row.director and row.director.pk, row.company and row.company.pk)
    return *ids, row.year, row.reference, row.gender, row.director_type, row.spelling, row.company_spelling


def _origin(entry: Entry) -> tuple[Any, ...]:
    return *entry.place, entry.original


def _details(firm: snapshot.Firm) -> list[str]:
    return [getattr(firm, name) for name in FIRM_FIELDS]


def _check_labels(plan: Plan, rescored: Sequence[int]) -> None:
    """Locks the texts, as a save does. Experts' saves matter only where the plan writes the same label, or rewords."""
    replaced = {old.pk for old, _new in plan.reworded()}
    written = {(text.pk, name) for text, name in plan.scores.planned}
    for ids in bulk.chunks(sorted({*rescored, *replaced})):
        list(Text.objects.filter(pk__in=ids).select_for_update().values_list("pk"))
        current = Label.objects.filter(text__in=ids).values_list("text", "annotator__username", "revision")
        for text_id, name, revision in current:
            known = plan.scores.stored[text_id].get(name)
            if (text_id in replaced or (text_id, name) in written) and (not known or known.revision != revision):
                raise Stale
        if replaced and Ruling.objects.filter(text__in=replaced.intersection(ids)).exists():
            raise Stale
    if replaced and replaced & foundations.built_on(plan.project):
        raise Stale


def _correct(plan: Plan) -> None:
    bulk.update(Biography, BIOGRAPHY_FIELDS, [(*_values(row), row.pk) for row in plan.corrected])
    reworded = [(*_origin(entry), row.pk) for row, (old, entry) in plan.corrected.items() if row.text is not old.text]
    bulk.update(Biography, ORIGIN_FIELDS, reworded)
