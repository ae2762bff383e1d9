"""Template filters for numbers, in the reader's locale."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labeling.models import Project

register = template.Library()

MISSING = "–"


@register.filter
def decimals(value: float | None, places: int = 2) -> str:
    if value is None or isinstance(value, str):
        return MISSING
    return number_format(f"{round(value, places) + 0.0:.{places}f}").replace("-", "−")


@register.filter
def signed(value: float | None, places: int = 2) -> str:
    return ("+" if value and round(value, places) > 0 else "") + decimals(value, places)


@register.filter
def percent(value: float | None, places: int = 0) -> str:
    return MISSING if value is None or isinstance(value, str) else decimals(value * 100, places) + "%"


@register.filter
def thousands(value: int) -> str:
    return number_format(value, force_grouping=True)


@register.filter
def duration(seconds: float) -> str:
    """To the nearest minute, or to the nearest hour or day once there are two."""
    minutes = max(round(seconds / 60), 1)
    if minutes < 120:
        return ngettext("%s minute", "%s minutes", minutes) % minutes
    hours = round(minutes / 60)
    return _("%s hours") % hours if hours < 48 else _("%s days") % thousands(round(hours / 24))


@register.filter
def beside(first: Iterable[Any], second: Iterable[Any] | None) -> list[tuple[Any, Any]]:
    """Pairs dimensions with their values, or with None where there are none."""
    return list(zip(first, second, strict=True)) if second else [(item, None) for item in first]


@register.filter
def shade(score: float | None) -> int:
    """0 to 5: the stylesheet's tint for a score."""
    return round((score or 0) * 5)


@register.simple_tag
def score_cells(
    project: Project, scores: Sequence[float] | None, places: int = 1, style: str = "", link: str = ""
) -> SafeString:
    """A tinted table cell for each dimension, under labeling/score_heads.html. Each may open its evidence."""
    cells = []
    for position, (dimension, score) in enumerate(beside(project.dimensions, scores)):
        # The mean of several experts' tenths needs a second decimal.
        shown = decimals(score, places if score is None or round(score, places) == score or places > 1 else 2)
        content = format_html('<a href="{}#dimension-{}">{}</a>', link, position, shown) if link and scores else shown
        cells.append((dimension.colour, shade(score), style, content))
    return format_html_join("", '<td class="score {} shade-{} {}">{}</td>', cells)


@register.filter
def excerpt(text: str, length: int = 170) -> str:
    """Django's truncatechars looks at every character of a long text, which a list of fifty cannot afford."""
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


@register.filter
def label_source(project: Project) -> str:
    """What to call a score that is not a prediction. The demo's were not given by experts."""
    return _("Demo label") if project.is_demo else _("Expert")
