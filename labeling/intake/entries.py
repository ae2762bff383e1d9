"""Turns a table's rows into checked entries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import names, values
from labeling.intake.cleaning import repair
from labeling.intake.columns import SCORE
from labeling.intake.grids import Table
from labeling.intake.grouping import TRAIN_OR_VALIDATION
from labeling.intake.report import Outcome, Place, Report
from labeling.models import Split

DEFAULT_ANNOTATOR = "imported"


@dataclass(frozen=True)
class Options:
    annotator: str = ""  # For rows that name none.
    sheet: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # A role by header, where the guess will not do.
    skip_refused: bool = False


@dataclass(slots=True, eq=False)
class Entry:
    """A biography, perhaps with scores. Without a text it is scores for an `id`, or else a company."""

    place: Place
    id: str = ""
    name: str = ""
    company: str = ""
    nif: str = ""
    sector: str = ""
    isin: str = ""
    year: int | None = None
    gender: str = ""
    director_type: str = ""
    split: str = ""
    annotator: str = ""
    assisted: str = ""
    saved_at: datetime | None = None
    text: str = ""
    original: str = ""
    tenths: tuple[int, ...] | None = None

    def set_text(self, original: str) -> None:
        self.text = repair(original)
        is_repaired = self.text != original and self.text != original.replace("\r\n", "\n").strip()
        self.original = original.replace("\0", "").encode(errors="replace").decode() if is_repaired else ""


def from_table(
    table: Table, file: str, positions: Mapping[str, list[int]], keys: Sequence[str], report: Report
) -> list[Entry]:
    entries = [Entry(Place(file, number)) for number in table.numbers]
    faults = dict(table.faults)

    def parsed(position: int, parse: Callable[[str], Any]) -> list[Any]:
        """A column has few distinct values, and each is read once."""
        cells = [row[position] for row in table.rows]
        meanings, causes = {}, {}
        for cell in set(cells):
            try:
                meanings[cell] = parse(cell)
            except Refusal as refusal:
                causes[cell] = f"{table.labels[position]}: {refusal}"
        for number, cell in zip(table.numbers, cells, strict=True) if causes else ():
            if cell in causes:
                faults.setdefault(number, causes[cell])
        return list(map(meanings.get, cells))

    for role, parse in _parsers(table, positions).items():
        for position in positions.get(role, []):
            for entry, value in zip(entries, parsed(position, parse), strict=True):
                setattr(entry, role, value)
    for position in positions.get("surname", []):
        for entry, surname in zip(entries, parsed(position, values.line), strict=True):
            entry.name = f"{entry.name} {surname or ''}".strip()[:300]
    scores = [parsed(positions[SCORE + key][0], values.tenth) for key in keys if SCORE + key in positions]
    # A file that has its own validation rows, as an export does, means `train` literally.
    is_literal = "saved_at" in positions or any(entry.split == Split.VALIDATION for entry in entries)
    text_positions, accepted = positions.get("text", []), []
    for entry, number, row, *tenths in zip(entries, table.numbers, table.rows, *scores, strict=True):
        try:
            if number in faults:
                raise Refusal(faults[number])
            entry.set_text(values.text_within_limit([row[position] for position in text_positions]))
            entry.tenths = _whole_label(keys, tenths)
            if entry.tenths and not entry.text and not entry.id:
                raise Refusal(_("It has scores, but no biography and no id."))
        except Refusal as refusal:
            report.note(Outcome.REFUSED, entry.place, refusal)
            continue
        entry.gender = entry.gender or names.gender_of(entry.name)
        if entry.split == Split.TRAIN and not is_literal:
            entry.split = TRAIN_OR_VALIDATION
        is_company = (
            not text_positions and not scores and (entry.nif or (entry.company and (entry.sector or entry.isin)))
        )
        if entry.text or entry.tenths or is_company:
            accepted.append(entry)
        else:
            report.note(Outcome.EMPTY, entry.place, _("The row has nothing to import."))
    return accepted


def _parsers(table: Table, positions: Mapping[str, list[int]]) -> dict[str, Callable[[str], Any]]:
    genders = values.genders(row[position] for position in positions.get("gender", []) for row in table.rows)
    return {
        "id": partial(values.line, longest=100),
        "name": values.line,
        "company": values.line,
        "nif": values.tax_id,
        "sector": partial(values.line, longest=200),
        "isin": values.isin,
        "year": values.year,
        "gender": partial(values.choice, meanings=genders, examples="female, male, mujer, hombre"),
        "director_type": values.director_type,
        "split": partial(values.choice, meanings=values.SPLITS, examples="train, validation, test"),
        "annotator": partial(values.line, longest=150),
        "assisted": partial(values.choice, meanings=values.TRUTHS, examples="1, 0"),
        "saved_at": values.moment,
    }


def _whole_label(keys: Sequence[str], tenths: Sequence[Any]) -> tuple[int, ...] | None:
    if None not in tenths:
        return tuple(tenths) or None
    if tenths.count(None) == len(tenths):
        return None
    missing = ", ".join(key for key, tenth in zip(keys, tenths, strict=True) if tenth is None)
    raise Refusal(_("It has some scores, but none for %(keys)s. An empty cell is not a 0.") % {"keys": missing})
