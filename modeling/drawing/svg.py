"""Small tools for writing SVG. Colours come from classes in plots.css, since the pages allow no inline style."""

import csv
import io
import math
import unicodedata
from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import quote

from django.utils.safestring import SafeString

from labeling.exports.formulas import guard

Point = tuple[float, float]


def tag(name: str, *children: object, **attributes: object) -> SafeString:
    """`class_` is written as class and `text_anchor` as text-anchor. Text is escaped."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{round(value, 1) if isinstance(value, float) else escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    inner = "".join(child if isinstance(child, SafeString) else escape(str(child)) for child in children)
    return SafeString(f"<{name}{written}>{inner}</{name}>")


def points(corners: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)


def text_width(text: str, size: float) -> float:
    """No less than the page's font needs, so that labels placed by it do not touch."""
    return size * sum(map(_character_width, text))


def ticks(low: float, high: float, wanted: int = 5) -> list[float]:
    """Round numbers from at most `low` to at least `high`."""
    rough = (high - low or abs(high) or 1) / wanted
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [round(index * step, 10) for index in range(first, max(last, first + 1) + 1)]


def csv_address(rows: Iterable[Sequence[object]]) -> str:
    """A chart's data as an address that a link can download."""
    sheet = io.StringIO()
    csv.writer(sheet).writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return "data:text/csv;charset=utf-8," + quote(sheet.getvalue(), safe=",")


def _character_width(character: str) -> float:
    if character in " .,:;'|!iljí":
        return 0.31
    if character in "MWmw@%…—" or unicodedata.east_asian_width(character) in "WF":
        return 1.0 if ord(character) < 0x2600 else 1.3
    return 0.76 if character.isupper() else 0.63
