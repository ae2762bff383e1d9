"""Remembers what a corrected file changes, and puts it back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model

from labeling import bulk, labels
from labeling.intake.snapshot import FIRM_FIELDS
from labeling.models import Biography, Company, Correction, Director, Import, Label, Project, Text

if TYPE_CHECKING:
    from labeling.intake.planning import Plan

Row = dict[str, Any]


def remember(plan: "Plan", source: Import, revised_labels: Sequence[int]) -> None:
    """Call it before the changes. A text, director or company that may be left with no biography is copied whole."""
    before = _rows(Biography, (row.pk for row in plan.corrected))
    texts = _rows(Text, (old.pk for old, _new in plan.reworded()))
    directors, firms = _rows(Director, _replaced(plan, "director")), _rows(Company, _replaced(plan, "company"))
    marks = defaultdict(list)
    for label in _rows(Label, (mark.pk for pk in texts for mark in plan.scores.stored[pk].values())).values():
        marks[label["text_id"]].append(label)
    biographies = []
    for pk, row in before.items():
        related = {"text": texts.get(row["text_id"]), "labels": marks[row["text_id"]]}
        named = {"director": directors.get(row["director_id"]), "company": firms.get(row["company_id"])}
        biographies.append((pk, {"row": row, **named, **related}))
    companies = [
        (firm.pk, {name: getattr(old, name) for name in FIRM_FIELDS if getattr(old, name) != getattr(firm, name)})
        for firm, old in plan.companies.before.items()
    ]
    revised = [(pk, {"tenths": row["tenths"]}) for pk, row in _rows(Label, revised_labels).items()]
    for field, found in {"biography": biographies, "company": companies, "label": revised}.items():
        rows = [(pk, json.dumps(values, cls=DjangoJSONEncoder)) for pk, values in found]
        bulk.insert(Correction, [field, "before"], rows, source=source.pk)


def remove_replaced(plan: "Plan") -> None:
    remove_unused([old.pk for old, _new in plan.reworded()], list(_replaced(plan, "director")))
    for ids in bulk.chunks(list(_replaced(plan, "company"))):  # One with a tax id is more than a slip of the pen.
        Company.objects.filter(pk__in=ids, biographies=None, nif="").delete()


def remove_unused(text_ids: Sequence[int], director_ids: Sequence[int]) -> None:
    """Of these, the ones that no biography has. If a text still holds an expert's work, the database refuses."""
    for ids in bulk.chunks(text_ids):
        unused = list(Text.objects.filter(pk__in=ids, biographies=None).values_list("pk", flat=True))
        Label.objects.filter(text__in=unused, imported=True).only("pk").delete()
        Text.objects.filter(pk__in=unused).only("pk").delete()
    for ids in bulk.chunks(director_ids):
        Director.objects.filter(pk__in=ids, biographies=None).only("pk").delete()


def restore_label(pk: int, before: Row) -> None:
    """Unless its expert has saved it since. The caller refreshes the text."""
    if label := Label.objects.filter(pk=pk, imported=True).first():
        labels.revise({label.pk: before["tenths"]})


def restore_biography(project: Project, biography: Biography, before: Row, *, keep_text: bool) -> None:
    row = dict(before["row"])
    if keep_text:
        row = {name: value for name, value in row.items() if name not in ("text_id", "original")}
    elif text := before["text"]:
        stored, is_back = Text.objects.get_or_create(
            project=project, digest=text["digest"], defaults=text | {"flagged": False}
        )
        Label.objects.bulk_create(Label(**label) for label in before["labels"] if is_back)
        row["text_id"] = stored.pk
    if director := before["director"]:
        Director.objects.get_or_create(pk=director["id"], defaults=director)
    if (company := before["company"]) and not company["nif"]:
        Company.objects.get_or_create(pk=company["id"], defaults=company)
    # The others may have been merged away since.
    for field, spelling, model in (("director_id", "spelling", Director), ("company_id", "company_spelling", Company)):
        if row[field] and not model.objects.filter(pk=row[field]).exists():
            del row[field], row[spelling]
    Biography.objects.filter(pk=biography.pk).update(**row)


def _replaced(plan: "Plan", field: str) -> set[int]:
    changed = ((getattr(old, field), getattr(new, field)) for new, (old, _entry) in plan.corrected.items())
    return {old.pk for old, new in changed if old and old is not new}


def _rows(model: type[Model], ids: Iterable[int]) -> dict[int, Row]:
    manager = model._default_manager
    return {row["id"]: row for chunk in bulk.chunks(list(set(ids))) for row in manager.filter(pk__in=chunk).values()}
