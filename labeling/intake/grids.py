"""Finds the table in a grid of cells: below any title, and without its empty rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import headers as vocabulary
from labeling.intake.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS

TOP_ROWS = 50  # The header is looked for among these.
LONGEST_HEADER = 100


@dataclass
class Table:
    """Every cell is text, and every row is as wide as the headers."""

    headers: list[str]
    rows: list[list[str]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)  # Of each row, as a spreadsheet shows them.
    faults: dict[int, str] = field(default_factory=dict)  # By row number, why its cells cannot be trusted.
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        """A distinct name for each column."""
        found: list[str] = []
        for position, header in enumerate(self.headers, 1):
            label = " ".join("".join(char if char.isprintable() else " " for char in header[:200]).split())
            found.append(label if label and label not in found else f"{label} #{position}".strip())
        return found


def recognised(row: Sequence[str]) -> int:
    return sum(
        vocabulary.plain(cell) in vocabulary.MEANINGS for cell in row[:MAX_COLUMNS] if len(cell) < LONGEST_HEADER
    )


def header_position(top: Sequence[Sequence[str]]) -> int:
    """Titles are narrower than the header that follows them, and the header has the most words that we know."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in top]
    candidates = [
        position
        for position, width in enumerate(widths)
        if width and (recognised(top[position]) > 1 or width >= max(max(widths) / 2, *widths[: position + 1]))
    ]
    return max(candidates, key=lambda position: (recognised(top[position]), -position), default=0)


def to_table(grid: Iterable[list[str]]) -> Table:
    rows = iter(grid)
    top = list(islice(rows, TOP_ROWS))
    start = header_position(top)
    headers = top[start] if top else []
    width = len(headers)
    if not recognised(headers) and any(len(cell) > LONGEST_HEADER for cell in headers):
        headers = [""] * width  # That row is already a biography.
    else:
        start += 1
    table = Table(headers)
    for number, row in enumerate(chain(top[start:], rows), start + 1):
        if not any(map(str.strip, row)) or row == headers:
            continue
        if len(row) != width:
            if any(map(str.strip, row[width:])):
                table.faults[number] = _("It has more cells than the header. Is a separator in a text not quoted?")
            row = (row + [""] * width)[:width]
        table.rows.append(row)
        table.numbers.append(number)
        check_size(len(table.rows), width)
    return table


def check_marks(text: str, marks: str) -> None:
    """Before parsing: one endless row or record would fill the memory before its cells could be counted."""
    if len(text) > 2 * MAX_CELLS and sum(map(text.count, marks)) > 2 * MAX_CELLS:
        raise Refusal(
            _("There are more than %(rows)s rows or %(cells)s cells. Import them in parts.")
            % {"rows": f"{MAX_ROWS:,}", "cells": f"{MAX_CELLS:,}"}
        )


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise Refusal(_("There are more than %(most)s rows. Import them in parts.") % {"most": f"{MAX_ROWS:,}"})
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise Refusal(
            _("The table has more than %(columns)s columns or %(cells)s cells. Remove the columns that are not needed.")
            % {"columns": MAX_COLUMNS, "cells": f"{MAX_CELLS:,}"}
        )
