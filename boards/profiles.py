"""What is known of one director, and of one company's board."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from django.db.models import Count, Max, Min, Q, QuerySet

from boards import panel, sep
from labeling import desk, listing, precedents
from labeling.dimensions import Dimension
from labeling.models import Biography, Company, Director, Membership, Project

COVERED = 0.5  # A board has a kind of expertise when one of its directors scores this.
MOVED = 0.1

Row = dict[str, Any]
"""As labeling.listing.with_scores gives it."""


@dataclass
class Wording:
    """One of a director's texts, wherever and whenever it was published."""

    row: Row
    biographies: list[Biography] = field(default_factory=list)
    changes: list[precedents.Change] = field(default_factory=list)  # From the wording before it.
    moves: list[tuple[Dimension, float, float]] = field(default_factory=list)
    moves_source: str = ""

    @property
    def seats(self) -> str:
        years = defaultdict(list)
        for biography in self.biographies:
            years[biography.company.name if biography.company else ""].append(biography.year)
        return "; ".join(f"{company} {spans(listed)}".strip() for company, listed in years.items())


def spans(years: list[int | None]) -> str:
    """2004, 2005, 2006, 2009 becomes "2004–2006, 2009"."""
    runs = groupby(enumerate(sorted(set(filter(None, years)))), lambda pair: pair[1] - pair[0])
    listed = ([year for _position, year in run] for _offset, run in runs)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in listed)


def best_scores(row: Row) -> list[float] | None:
    return row["final"] or model_scores(row)


def model_scores(row: Row) -> list[float] | None:
    return row["prediction"] and row["prediction"].scores


def with_tenure(found: QuerySet[Any], pks: list[int], counted: str) -> dict[int, Any]:
    """For one page of directors or companies: their first and last year, and how many of the other kind they have."""
    tenure = {"first": Min("biographies__year"), "last": Max("biographies__year")}
    return found.annotate(**tenure, count=Count(f"biographies__{counted}", distinct=True)).in_bulk(pks)


def wordings(rows: list[Row]) -> list[Wording]:
    by_text: dict[int, Wording] = {}
    for row in rows:
        by_text.setdefault(row["biography"].text_id, Wording(row)).biographies.append(row["biography"])
    return list(by_text.values())


def career(member: Membership, director: Director) -> dict[str, Any]:
    project = member.project
    rows = listing.with_scores(member, desk.biographies(project).filter(director=director).order_by("year", "pk"))
    texts = wordings(rows)
    for before, after in pairwise(texts):
        _compare(project, before, after)
    boards = defaultdict(list)
    for row in rows:
        if company := row["biography"].company:
            boards[company].append(row["biography"].year)
    return {
        "rows": rows,
        "wordings": texts,
        "boards": [(company, spans(years)) for company, years in boards.items()],
        "expert": _by_year([(row["biography"].year, row["final"]) for row in rows]),
        "model": _by_year([(row["biography"].year, model_scores(row)) for row in rows]),
    }


def board(member: Membership, company: Company, year: int | None) -> dict[str, Any]:
    """The skills matrix of one year, by default the last, beside the SEP of the board and of its sector."""
    project, own = member.project, panel.load_part(member.project, Q(company=company))
    years = sorted(set(own.seats["year"].tolist()))
    year = year if year in years else max(years, default=None)
    seated = desk.biographies(project).filter(company=company, year=year).order_by("director__search", "pk")
    rows = listing.with_scores(member, seated)
    scored = [scores for scores in map(best_scores, rows) if scores]
    history = _sep_by_year(own)
    in_sector = Q(company__sector=company.sector) if company.sector else Q()
    peers = _sep_by_year(panel.load_part(project, Q(year=year or 0) & in_sector))
    strongest = np.max(scored, axis=0) if scored else ()
    return {
        "year": year,
        "years": years,
        "rows": rows,
        "unscored": len(rows) - len(scored),
        "gaps": [dimension for dimension, top in zip(project.dimensions, strongest, strict=False) if top < COVERED],
        "history": history,
        "own": next((row for row in history if row["first"] == year), None),
        "peers": next(iter(peers), None),
    }


def _sep_by_year(seats: panel.Panel) -> list[sep.Summary]:
    return sep.market(sep.boards(seats, sep.Selection()), (), intervals=False)["years"]


def _compare(project: Project, before: Wording, after: Wording) -> None:
    """Like with like: the experts' scores where both texts have them, else the model's."""
    after.changes = precedents.changes(*(wording.row["biography"].text.content for wording in (before, after)))
    for source, old, new in (
        ("expert", before.row["final"], after.row["final"]),
        ("model", model_scores(before.row), model_scores(after.row)),
    ):
        if old and new:
            triples = zip(project.dimensions, old, new, strict=True)
            after.moves = [(dimension, was, now) for dimension, was, now in triples if abs(now - was) >= MOVED - 1e-9]
            after.moves_source = source
            return


def _by_year(pairs: list[tuple[int | None, list[float] | None]]) -> dict[int, list[float]]:
    listed = defaultdict(list)
    for year, scores in pairs:
        if year and scores:
            listed[year].append(scores)
    return {year: np.mean(scores, axis=0).tolist() for year, scores in listed.items()}
