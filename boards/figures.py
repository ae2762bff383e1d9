"""The charts of the board and director pages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from boards.sep import Summary
from labeling.dimensions import Dimension
from modeling.drawing.charts import Chart, Series


def by_dimension(dimensions: Sequence[Dimension], rows: Sequence[tuple[float, Summary]]) -> list[Series]:
    scored = [(x, row) for x, row in rows if row["sep"]]
    return [
        Series(
            dimension.shown_name,
            [(x, row["sep"][position]) for x, row in scored],
            dimension.colour,
            [row["intervals"] and row["intervals"][position] for _x, row in scored],
        )
        for position, dimension in enumerate(dimensions)
    ]


def sep_by_year(dimensions: Sequence[Dimension], years: Sequence[Summary], **size: Any) -> Chart:
    return Chart(
        _("SEP by year"), by_dimension(dimensions, [(row["first"], row) for row in years]), _("Year"), "SEP", **size
    )


def market(dimensions: Sequence[Dimension], summaries: dict[str, list[Summary]]) -> dict[str, Any]:
    years, periods = summaries["years"], summaries["periods"]
    names: dict[float, str] = {position: f"{row['first']}–{row['last']}" for position, row in enumerate(periods)}
    size = Series(_("Directors a board"), [(row["first"], row["board_size"]) for row in years], "slate")
    together = sep_by_year(dimensions, years, width=1100, height=380)
    # Six overlapping bands cannot be read, so each dimension has its interval in a panel of its own.
    top = max((ends[1] for series in together.series for ends in series.intervals if ends), default=None)
    return {
        "year_chart": replace(together, series=[replace(series, intervals=()) for series in together.series]),
        "panels": [
            replace(together, title=series.name, series=[series], y_to=top, width=360, height=220)
            for series in together.series
            if top
        ],
        "period_chart": Chart(
            _("SEP by period"), by_dimension(dimensions, list(enumerate(periods))), _("Period"), "SEP", x_names=names
        ),
        "size_chart": Chart(_("Board size"), [size], _("Year"), _("Directors a board")),
    }


def profile(title: str, dimensions: Sequence[Dimension], scores_by_year: dict[int, list[float]]) -> Chart:
    rows = [(year, {"sep": scores, "intervals": None}) for year, scores in sorted(scores_by_year.items())]
    return Chart(title, by_dimension(dimensions, rows), _("Year"), _("Score"), y_to=1.0, height=250)
