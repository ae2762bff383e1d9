"""Line charts. A series differs from the others in dash and marker as well as colour, and is named at its end."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.utils.safestring import SafeString
from django_stubs_ext import StrOrPromise

from labeling.formatting import decimals
from modeling.drawing import svg
from modeling.drawing.svg import Point, tag

FONT = 12
LINE = 14
BROAD = 700  # On a phone such a chart scrolls further, rather than shrink its letters.
MOST_MARKERS = 30
LONGEST_NAME = 24
DASHES = [None, "7 3", "2 3", "9 3 2 3", "4 4", "12 4"]
MARKERS = [
    "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m0-4.2l4.2 4.2l-4.2 4.2l-4.2-4.2z",
    "m0 4l4-7h-8z",
    "m-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
    "m-3-4l7 4l-7 4z",
]

Scale = Callable[[float], float]


@dataclass(frozen=True)
class Series:
    name: StrOrPromise
    points: Sequence[Point]
    colour: str = ""
    intervals: Sequence[Sequence[float] | None] = ()  # The low and the high end at each point.


@dataclass(frozen=True)
class Chart:
    """modeling/chart.html shows it with its downloads."""

    title: StrOrPromise
    series: Sequence[Series]
    x_title: StrOrPromise
    y_title: StrOrPromise
    y_from: float | None = 0.0  # None fits the axis to the data.
    y_to: float | None = None
    x_names: Mapping[float, str] | None = None  # For an axis of categories.
    width: int = 560
    height: int = 300

    @property
    def csv_address(self) -> str:
        names = self.x_names or {}
        rows = [
            [str(series.name), names.get(x, x), y, *(interval or (None, None))]
            for series in self.series
            for (x, y), interval in zip(series.points, series.intervals or [None] * len(series.points), strict=True)
        ]
        return svg.csv_address([["series", str(self.x_title), str(self.y_title), "low", "high"], *rows])

    @property
    def drawing(self) -> SafeString:
        drawn = [series for series in self.series if series.points]
        if not drawn:
            return SafeString("")
        heights = [y for series in drawn for _x, y in series.points]
        heights += [end for series in drawn for interval in series.intervals if interval for end in interval]
        y_ticks = svg.ticks(min(heights) if self.y_from is None else self.y_from, self.y_to or max(heights))
        left, top, bottom = 62.0, 12.0, self.height - 44.0
        right = (
            self.width
            - 16
            - (max(svg.text_width(_short(series.name), FONT) for series in drawn) + 14) * (len(drawn) > 1)
        )
        along = [x for series in drawn for x, _y in series.points]
        inset = 44 if self.x_names else 18
        x_of = _scale(min(along), max(along), left + inset, right - inset)
        y_of = _scale(y_ticks[0], y_ticks[-1], bottom, top)

        parts = []
        places = max(-int(Decimal(str(tick)).normalize().as_tuple().exponent) for tick in y_ticks)
        for tick in y_ticks:
            parts.append(tag("line", x1=left, x2=right, y1=y_of(tick), y2=y_of(tick), class_="grid"))
            parts.append(tag("text", decimals(tick, max(places, 0)), x=left - 7, y=y_of(tick) + 4, text_anchor="end"))
        for tick, name in self._x_ticks(min(along), max(along), right - left).items():
            parts.append(tag("line", x1=x_of(tick), x2=x_of(tick), y1=bottom, y2=bottom + 4, class_="axis"))
            parts.append(tag("text", name, x=x_of(tick), y=bottom + 18, text_anchor="middle"))
        parts += [
            tag("line", x1=left, x2=right, y1=bottom, y2=bottom, class_="axis"),
            tag("text", self.x_title, x=(left + right) / 2, y=self.height - 6, text_anchor="middle"),
            tag(
                "text", self.y_title, transform=f"translate(13 {(top + bottom) / 2}) rotate(-90)", text_anchor="middle"
            ),
        ]
        ends = _spread([y_of(series.points[-1][1]) for series in drawn], top, bottom)
        for position, (series, end) in enumerate(zip(drawn, ends, strict=True)):
            # Several series' intervals stand side by side as bars, where bands would cover each other.
            shift = (position - (len(drawn) - 1) / 2) * 6 if len(drawn) > 1 and any(series.intervals) else None
            marks = _marks(series, position, x_of, y_of, shift)
            if len(drawn) > 1:
                marks.append(
                    tag("path", d=f"M{right + 6:.1f} {end:.1f}{MARKERS[position % len(MARKERS)]}", class_="marker")
                )
                marks.append(tag("text", _short(series.name), x=right + 15, y=end + 4, class_="name"))
            parts.append(tag("g", *marks, class_=series.colour))
        return tag(
            "svg",
            *parts,
            viewBox=f"0 0 {self.width} {self.height}",
            role="img",
            aria_label=self.title,
            class_="drawing broad" if self.width > BROAD else "drawing",
        )

    def _x_ticks(self, low: float, high: float, room: float) -> Mapping[float, str]:
        if self.x_names:
            names = list(self.x_names.items())
            fitting = max(1, int(room // (max(svg.text_width(name, FONT) for _x, name in names) + 12)))
            return dict(names[:: -(-len(names) // fitting)])
        found = svg.ticks(low, high, max(2, int(room // 50))) if high > low else [low]
        return {tick: str(int(tick)) for tick in found if low <= tick <= high and tick == int(tick)}


def _marks(series: Series, position: int, x_of: Scale, y_of: Scale, shift: float | None) -> list[SafeString]:
    line = [(x_of(x) + (shift or 0), y_of(y)) for x, y in series.points]
    bounded = [(x, y_of(ends[0]), y_of(ends[1])) for (x, _y), ends in zip(line, series.intervals, strict=False) if ends]
    if shift is None and len(bounded) > 1:
        band = [(x, low) for x, low, _high in bounded] + [(x, high) for x, _low, high in reversed(bounded)]
        marks = [tag("polygon", points=svg.points(band), class_="band")]
    else:
        marks = [tag("line", x1=x, x2=x, y1=low, y2=high, class_="whisker") for x, low, high in bounded]
    marks.append(
        tag("polyline", points=svg.points(line), stroke_dasharray=DASHES[position % len(DASHES)], class_="line")
    )
    if len(line) <= MOST_MARKERS:
        marks.append(
            tag(
                "path",
                d="".join(f"M{x:.1f} {y:.1f}{MARKERS[position % len(MARKERS)]}" for x, y in line),
                class_="marker",
            )
        )
    return marks


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def _spread(heights: list[float], top: float, bottom: float) -> list[float]:
    """Moves labels apart until each has a line to itself."""
    order, placed = sorted(range(len(heights)), key=heights.__getitem__), list(heights)
    floor = top
    for index in order:
        placed[index] = max(placed[index], floor)
        floor = placed[index] + LINE
    ceiling = bottom
    for index in reversed(order):
        placed[index] = min(placed[index], ceiling)
        ceiling = placed[index] - LINE
    return placed


def _short(name: StrOrPromise) -> str:
    return str(name) if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
