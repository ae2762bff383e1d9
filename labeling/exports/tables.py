"""What an export holds, whatever its format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from django.utils.translation import gettext as _

from labeling.models import Project

CODEBOOK = "codebook"


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["text", "integer", "number", "boolean"]
    description: str


@dataclass(frozen=True)
class Table:
    """`rows` is gone through once, so it may be a generator. None is a missing value."""

    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]
    notes: Sequence[str] = field(default_factory=list)

    @property
    def headers(self) -> list[str]:
        return [column.name for column in self.columns]


def score_columns(project: Project, prefix: str = "") -> list[Column]:
    return [
        Column(prefix + row.key, "number", _("%(dimension)s, from 0.0 to 1.0") % {"dimension": row.shown_name})
        for row in project.dimensions
    ]


def codebook(table: Table) -> Table:
    """What each column means, followed by the table's notes."""
    columns = [Column(name, "text", "") for name in ("variable", "type", "meaning")]
    rows = [(column.name, column.type, column.description) for column in table.columns]
    return Table(CODEBOOK, columns, rows + [("", "note", note) for note in table.notes])
