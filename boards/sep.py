"""The Standard Expertise Profile: of a board in a year, and of the market."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boards.panel import Panel
from labeling.models import DirectorType

PERIODS = ((2004, 2007), (2008, 2013), (2014, 2020))
REPLICATES = 1000

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Summary = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    types: Sequence[str] = (DirectorType.INDEPENDENT.value,)  # A director of unknown type counts as independent.
    gender: str = ""
    sector: str = ""
    company: int | None = None
    model_only: bool = False
    periods: Sequence[Sequence[int]] = PERIODS


@dataclass(frozen=True)
class Boards:
    """One row for each company and year."""

    company: Integers
    year: Integers
    directors: Integers  # Scored or not.
    by_expert: Integers
    by_model: Integers
    sep: Floats  # NaN where no director is scored.

    @property
    def unscored(self) -> Integers:
        return self.directors - self.by_expert - self.by_model


def boards(panel: Panel, selection: Selection) -> Boards:
    """Each director counts once. Two texts on one board give their mean, the experts' before the model's."""
    chosen = _chosen(panel, selection)
    seats = panel.seats[chosen]
    board_keys, board_of_row = np.unique(seats["company"] * 2**16 + seats["year"], return_inverse=True)
    seat_keys, seat_of_row = np.unique(board_of_row * 2**40 + seats["director"] + 2**39, return_inverse=True)
    board_of_seat = seat_keys // 2**40

    model = _means(panel.model[chosen], seat_of_row, len(seat_keys))
    expert = (
        np.full_like(model, np.nan)
        if selection.model_only
        else _means(panel.expert[chosen], seat_of_row, len(seat_keys))
    )
    has_expert = ~np.isnan(expert[:, 0])
    scores = np.where(has_expert[:, None], expert, model)

    def count(seats_counted: Any) -> Integers:
        return np.bincount(board_of_seat[seats_counted], minlength=len(board_keys))

    return Boards(
        company=board_keys // 2**16,
        year=board_keys % 2**16,
        directors=count(slice(None)),
        by_expert=count(has_expert),
        by_model=count(~has_expert & ~np.isnan(model[:, 0])),
        sep=_means(scores, board_of_seat, len(board_keys)),
    )


def market(found: Boards, periods: Sequence[Sequence[int]], *, intervals: bool = True) -> dict[str, list[Summary]]:
    """The mean over companies, by year and by period. Within a period, a company has the mean of its years."""
    companies, company_of_board = np.unique(found.company, return_inverse=True)

    def summary(first: int, last: int) -> Summary:
        within = (found.year >= first) & (found.year <= last)
        profiles = _means(found.sep[within], company_of_board[within], len(companies))
        scored = ~np.isnan(profiles[:, 0])
        counts = ("directors", "by_expert", "by_model", "unscored")
        return {
            "first": first,
            "last": last,
            "companies": int(scored.sum()),
            "board_size": float(found.directors[within].mean()),
            **{name: int(getattr(found, name)[within].sum()) for name in counts},
            "sep": profiles[scored].mean(axis=0).tolist() if scored.any() else None,
            "intervals": _intervals(profiles, scored) if intervals and scored.sum() > 1 else None,
        }

    years = np.unique(found.year).tolist()
    return {
        "years": [summary(year, year) for year in years],
        "periods": [summary(first, last) for first, last in periods if any(first <= year <= last for year in years)],
    }


def _chosen(panel: Panel, selection: Selection) -> NDArray[np.bool_]:
    """The panel holds types and genders by their first letter."""
    types = [name[0] for name in selection.types] + [""] * (DirectorType.INDEPENDENT in selection.types)
    chosen = np.isin(panel.seats["type"], types)
    if selection.gender:
        chosen &= panel.seats["gender"] == selection.gender[0]
    if selection.company:
        chosen &= panel.seats["company"] == selection.company
    if selection.sector:
        in_sector = [pk for pk, sector in panel.sectors.items() if sector == selection.sector]
        chosen &= np.isin(panel.seats["company"], in_sector)
    return chosen


def _means(rows: Floats, group_of_row: Integers, groups: int) -> Floats:
    """Each group's mean of its scored rows. An unscored row is left out, never taken as 0."""
    scored = ~np.isnan(rows[:, 0])
    sums = np.stack([np.bincount(group_of_row[scored], column, groups) for column in rows[scored].T], axis=1)
    counts = np.bincount(group_of_row[scored], minlength=groups)[:, None]
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)


def _intervals(profiles: Floats, scored: NDArray[np.bool_]) -> list[list[float]]:
    """95% percentile intervals, one for each dimension. The last column counts the scored companies drawn."""
    totals = _resamples(len(profiles)) @ np.column_stack([np.nan_to_num(profiles), scored])
    totals = totals[totals[:, -1] > 0]
    return np.percentile(totals[:, :-1] / totals[:, -1:], [2.5, 97.5], axis=0).T.tolist()


@lru_cache(maxsize=2)
def _resamples(companies: int) -> Floats:
    """How often each resample draws each company. Every year shares them, so a company comes with its whole history."""
    drawn = np.random.default_rng(0).integers(companies, size=(REPLICATES, companies))
    return np.array([np.bincount(resample, minlength=companies) for resample in drawn], dtype=float)
