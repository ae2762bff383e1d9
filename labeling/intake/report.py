"""What an import did, or would do, with each row."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

MAX_NOTES = 1000  # Of each outcome.


class Outcome(models.TextChoices):
    """In the order in which notes are listed."""

    REFUSED = "refused", gettext_lazy("Refused")
    KEPT = "kept", gettext_lazy("Left as it was")
    WARNING = "warning", gettext_lazy("Check")
    EMPTY = "empty", gettext_lazy("No biography")
    UPDATED = "updated", gettext_lazy("Updated")
    PRESENT = "present", gettext_lazy("Already there")
    ADDED = "added", gettext_lazy("New")


class Place(NamedTuple):
    file: str
    row: int | None = None
    page: int | None = None


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[dict[str, Any]] = field(default_factory=list)
    runs: dict[tuple[str, str, bool], list[list[int]]] = field(default_factory=dict)
    tables: list[dict[str, Any]] = field(default_factory=list)  # The columns and first rows of each.
    documents: list[dict[str, Any]] = field(default_factory=list)  # What each CNMV report gave.
    extracts: list[dict[str, Any]] = field(default_factory=list)  # The first profiles in them.
    sheets: list[str] = field(default_factory=list)
    blocked: bool = False  # A table could not be read at all, so nothing may be imported.

    def note(self, outcome: str, place: Place, cause: object) -> None:
        self.counts[outcome] += 1
        if self.counts[outcome] <= MAX_NOTES:
            self.notes.append({"outcome": outcome, **place._asdict(), "cause": str(cause)})

    def count(self, outcome: str, place: Place) -> None:
        """For rows that need no explanation. They are listed as runs: 2-40, 44."""
        self.counts[outcome] += 1
        number = place.row or place.page or 0
        runs = self.runs.setdefault((outcome, place.file, bool(place.page)), [])
        if runs and 0 <= number - runs[-1][1] <= 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])

    def totals(self) -> dict[str, int]:
        others = ["labels_added", "labels_updated", "repaired", "moved", "companies_added", "companies_updated"]
        return {name: self.counts[name] for name in [*reversed(Outcome.values), *others]}

    def details(self) -> dict[str, Any]:
        order = Outcome.values
        notes = sorted(self.notes, key=lambda note: (order.index(note["outcome"]), note["file"], note["row"] or 0))
        rows = [
            {"outcome": outcome, "file": file, "paged": paged, "rows": _spans(runs)}
            for (outcome, file, paged), runs in self.runs.items()
        ]
        found = {"notes": notes, "rows": rows[:MAX_NOTES], "tables": self.tables, "documents": self.documents}
        return found | {"extracts": self.extracts, "sheets": self.sheets, "blocked": self.blocked}


def changes_anything(counts: dict[str, int]) -> bool:
    return any(counts.get(name) for name in ("added", "updated", "labels_added", "labels_updated", "moved"))


def describe(note: dict[str, Any]) -> str:
    if note["row"]:
        return _("%(file)s, row %(row)s: %(cause)s") % note
    return _("%(file)s, page %(page)s: %(cause)s") % note if note["page"] else f"{note['file']}: {note['cause']}"


def _spans(runs: list[list[int]]) -> str:
    shown = [str(first) if first == last else f"{first}–{last}" for first, last in runs[:MAX_NOTES]]
    return ", ".join(shown + ["…"] * (len(runs) > MAX_NOTES))
