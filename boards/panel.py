"""A project's seats on boards and their scores, as arrays.

Reading 65,000 rows takes longer than a page may, so each part stays in memory until its stamp changes.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Count, Max, QuerySet, Sum, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from labeling.models import Biography, Company, Label, Ledger, Prediction, Project, Ruling, Text

SEAT = np.dtype(
    [("text", "i8"), ("company", "i8"), ("year", "i8"), ("director", "i8"), ("gender", "U1"), ("type", "U1")]
)


@dataclass(frozen=True)
class Panel:
    """One row for each biography that has a company and a year. Scores are NaN where there are none."""

    seats: NDArray[Any]
    expert: NDArray[np.float64]
    model: NDArray[np.float64]
    companies: dict[int, Company]


def load(project: Project) -> Panel:
    corpus, labels, predictions = stamps(project)
    seats, companies = _seats(project.pk, corpus)
    width = len(project.keys)
    expert = _aligned(_finals(project.pk, width, corpus, labels), seats["text"])
    model = _aligned(_predictions(project.pk, width, project.active_version or 0, corpus, predictions), seats["text"])
    return Panel(seats, expert, model, companies)


def stamps(project: Project) -> tuple[Any, Any, Any]:
    """They change whenever the corpus, a final score or the predictions do."""
    revision = Ledger.objects.filter(project=project).values_list("revision", flat=True).first()
    return (
        (project.created_at, revision, project.biographies.count()),
        (
            *Label.objects.aggregate(Count("pk"), Sum("revision")).values(),
            *Ruling.objects.aggregate(Count("pk"), Max("saved_at")).values(),
        ),
        tuple(Prediction.objects.aggregate(Count("pk"), Max("pk")).values()),
    )


@lru_cache(maxsize=2)
def _seats(project_id: int, stamp: Any) -> tuple[NDArray[Any], dict[int, Company]]:
    found = Biography.objects.filter(project=project_id, company__isnull=False, year__isnull=False)
    rows = found.values_list("text", "company", "year", "director", "gender", "director_type")
    # A biography with no name is a director of its own, unless the same text stands twice on one board.
    seats = [
        (text, company, year, director or -text, *rest) for text, company, year, director, *rest in rows.iterator()
    ]
    return np.array(seats, dtype=SEAT), Company.objects.filter(project=project_id).in_bulk()


@lru_cache(maxsize=2)
def _finals(project_id: int, width: int, *stamp: Any) -> NDArray[np.float64]:
    return _by_text(Text.objects.filter(project=project_id, label_count__gt=0), "pk", "final", width)


@lru_cache(maxsize=2)
def _predictions(project_id: int, width: int, version: int, *stamp: Any) -> NDArray[np.float64]:
    return _by_text(Prediction.objects.filter(text__project=project_id, version=version), "text", "scores", width)


def _by_text(found: QuerySet[Any], text: str, scores: str, width: int) -> NDArray[np.float64]:
    """Rows of text id and scores, sorted by id, and a last one of NaN for texts that are not there.

    The scores are read as text and parsed all at once, which is several times as fast as row by row.
    """
    rows = found.values_list(text, Cast(scores, TextField()))
    numbers = np.fromstring("".join(f"{pk},{listed[1:-1]}," for pk, listed in rows) + "inf" + ",nan" * width, sep=",")
    table = numbers.reshape(-1, width + 1)
    return table[np.argsort(table[:, 0])]


def _aligned(table: NDArray[np.float64], texts: NDArray[np.int64]) -> NDArray[np.float64]:
    nearest = np.searchsorted(table[:, 0], texts)
    return table[np.where(table[nearest, 0] == texts, nearest, -1), 1:]
