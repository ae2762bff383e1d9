"""A project's seats on boards and their scores, as arrays.

The database joins each column into one text, which numpy parses: several times as fast as reading row by row.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from django.db.models import Aggregate, Count, F, Max, Q, QuerySet, Sum, TextField
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from labeling.models import Biography, Label, Ledger, Prediction, Project, Ruling, Text

SEAT = np.dtype(
    [("text", "i8"), ("company", "i8"), ("year", "i8"), ("director", "i8"), ("gender", "U1"), ("type", "U1")]
)


@dataclass(frozen=True)
class Panel:
    """One row for each biography that has a company and a year. Scores are NaN where there are none."""

    seats: NDArray[Any]
    expert: NDArray[np.float64]
    model: NDArray[np.float64]
    sectors: dict[int, str]  # By company.


class Joined(Aggregate):
    """A column's values, separated by commas. Those of one query list the rows in the same order."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')")


def load(project: Project) -> Panel:
    """The whole of it. Each part stays in memory until its stamp changes."""
    corpus, labels, predictions = stamps(project)
    width, version = len(project.keys), project.active_version or 0
    return Panel(
        _all_seats(project.pk, corpus),
        _all_finals(project.pk, width, corpus, labels),
        _all_predictions(project.pk, width, version, corpus, predictions),
        _sectors(project),
    )


def load_part(project: Project, condition: Q) -> Panel:
    """The seats of the biographies that meet the condition, read afresh."""
    found = project.biographies.filter(condition)
    seats, width, texts = _seats(found), len(project.keys), found.values("text")
    return Panel(
        seats,
        _finals(Q(pk__in=texts), seats, width),
        _predictions(Q(text__in=texts, version=project.active_version or 0), seats, width),
        _sectors(project),
    )


def stamps(project: Project) -> tuple[Any, Any, Any]:
    """They change whenever the corpus, a final score or the predictions do."""
    revision = Ledger.objects.filter(project=project).values_list("revision", flat=True).first()
    return (
        (project.created_at, revision, project.biographies.count()),
        (
            *Label.objects.aggregate(Count("pk"), Sum("revision")).values(),
            *Ruling.objects.aggregate(Count("pk"), Max("saved_at")).values(),
        ),
        (Prediction.objects.count(), *Prediction.objects.aggregate(Max("pk")).values()),  # Far slower in one query.
    )


@lru_cache(maxsize=2)
def _all_seats(project_id: int, corpus: Any) -> NDArray[Any]:
    return _seats(Biography.objects.filter(project=project_id))


@lru_cache(maxsize=2)
def _all_finals(project_id: int, width: int, corpus: Any, labels: Any) -> NDArray[np.float64]:
    return _finals(Q(project=project_id), _all_seats(project_id, corpus), width)


@lru_cache(maxsize=2)
def _all_predictions(project_id: int, width: int, version: int, corpus: Any, predictions: Any) -> NDArray[np.float64]:
    """By a range of ids, which may take in other projects' texts: asking each text for its project costs more."""
    seats = _all_seats(project_id, corpus)
    ends = (int(seats["text"].min()), int(seats["text"].max())) if len(seats) else (0, 0)
    return _predictions(Q(text__pk__range=ends, version=version), seats, width)


def _seats(biographies: QuerySet[Biography]) -> NDArray[Any]:
    # A biography with no name is a director of its own, unless the same text stands twice on one board.
    director = Coalesce("director_id", -F("text_id"), output_field=Biography._meta.pk)
    seated = biographies.filter(company__isnull=False, year__isnull=False)
    columns = _columns(seated, "text", "company", "year", director, "gender", "director_type")
    parsed = [*map(_integers, columns[:4]), *(np.array(column.split(","), dtype="U1") for column in columns[4:])]
    seats = np.empty(len(parsed[0]), SEAT)
    for name, values in zip(SEAT.names or (), parsed, strict=True):
        seats[name] = values
    return seats


def _finals(condition: Q, seats: NDArray[Any], width: int) -> NDArray[np.float64]:
    return _scores(_columns(Text.objects.filter(condition, label_count__gt=0), "pk", "final"), seats, width)


def _predictions(condition: Q, seats: NDArray[Any], width: int) -> NDArray[np.float64]:
    return _scores(_columns(Prediction.objects.filter(condition), "text", "scores"), seats, width)


def _scores(columns: list[str], seats: NDArray[Any], width: int) -> NDArray[np.float64]:
    """A row for each seat, from a column of texts' ids and one of their JSON lists."""
    ids, lists = _integers(columns[0]), columns[1][1:-1].split("],[")
    seated = np.isin(ids, seats["text"])
    table = np.loadtxt([",".join(["nan"] * width), *compress(lists, seated.tolist())], delimiter=",", ndmin=2)
    row_of_text = np.zeros(seats["text"].max(initial=0) + 1, dtype=np.int64)  # The first row is for the unscored.
    row_of_text[ids[seated]] = np.arange(1, len(table))
    return table[row_of_text[seats["text"]]]


def _sectors(project: Project) -> dict[int, str]:
    return dict(project.companies.values_list("pk", "sector"))


def _columns(rows: QuerySet[Any], *fields: Any) -> list[str]:
    joined = rows.aggregate(**{f"column{position}": Joined(field) for position, field in enumerate(fields)})
    return [column or "" for column in joined.values()]


def _integers(column: str) -> NDArray[np.int64]:
    return np.fromstring(column, dtype=np.int64, sep=",")
