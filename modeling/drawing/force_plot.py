"""Force plots, as in shap: phrases that raise the score push from the left, those that lower it from the right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from labeling.dimensions import Dimension
from labeling.formatting import decimals, signed
from modeling.drawing import svg
from modeling.drawing.svg import tag

WIDE, NARROW = 640, 320
HEIGHT = 84
BAR_TOP, BAR_HEIGHT, TIP = 28.0, 16.0, 4.0  # plots.css crops a small plot to the bar.
LABEL_ROWS = (62.0, 78.0)
FONT = 12
MARGIN = 8.0
LONGEST_PHRASE, LONGEST_LABEL = 4, 26
MOST_PHRASES = 14
LEVELS = (0.1, 0.3, 0.6)  # Shares of the strongest word's value at which a highlight deepens.
FAINTEST_STRONGEST = 0.1  # So that the noise in an absent dimension is not shown as evidence.


@dataclass(frozen=True)
class Piece:
    label: str
    value: float
    words: range  # Empty for the piece that sums all the faint words.


@dataclass(frozen=True)
class Force:
    """One dimension of an explanation."""

    dimension: Dimension
    text: str
    spans: Sequence[Sequence[int]]
    base: float
    prediction: float
    values: Sequence[float]

    @cached_property
    def levels(self) -> list[int]:
        """For each word, -3 to 3."""
        strongest = max([FAINTEST_STRONGEST, *map(abs, self.values)])
        return [
            sum(abs(value) >= level * strongest for level in LEVELS) * (1 if value > 0 else -1) for value in self.values
        ]

    @cached_property
    def pieces(self) -> list[Piece]:
        """The strongest phrases first. With the base value they add up to the prediction."""
        phrases = [
            Piece(
                " ".join(self._word(word) for word in words).strip(".,;:()"),
                sum(self.values[word] for word in words),
                words,
            )
            for words in self._phrases()
        ]
        phrases = sorted(phrases, key=lambda piece: -abs(piece.value))[:MOST_PHRASES]
        rest = self.prediction - self.base - sum(piece.value for piece in phrases)
        return [*phrases, Piece(_("other words"), rest, range(0))] if abs(rest) > 1e-6 else phrases

    @property
    def extent(self) -> tuple[float, float]:
        up = sum(piece.value for piece in self.pieces if piece.value > 0)
        down = sum(piece.value for piece in self.pieces if piece.value < 0)
        return self.prediction - up, self.prediction - down

    def _word(self, word: int) -> str:
        return self.text[slice(*self.spans[word])]

    def _phrases(self) -> Iterator[range]:
        """Runs of highlighted words of one sign, which may step over a short word: "Abogada del Estado"."""
        start = end = None
        for word, level in enumerate(self.levels):
            if not level:
                continue
            if start is not None and end is not None and not self._continues(start, end, word):
                yield range(start, end + 1)
                start = None
            start, end = word if start is None else start, word
        if start is not None and end is not None:
            yield range(start, end + 1)

    def _continues(self, start: int, end: int, word: int) -> bool:
        between = self.text[self.spans[end][1] - 1 : self.spans[word][0]]
        return (
            self.levels[word] * self.levels[end] > 0
            and word - start < LONGEST_PHRASE
            and len(between) <= len("x del ")
            and not set(between) & set(".,;:)\n")
        )


@dataclass(frozen=True)
class Explained:
    """A text with a force for each dimension, all on one scale. modeling/explanation.html shows it."""

    text: str
    forces: list[Force]

    @classmethod
    def of(cls, text: str, dimensions: Sequence[Dimension], shap: dict[str, Any]) -> "Explained":
        rows = zip(dimensions, shap["base"], shap["prediction"], shap["values"], strict=True)
        return cls(text, [Force(dimension, text, shap["spans"], *figures) for dimension, *figures in rows])

    @property
    def leading(self) -> int:
        return max(range(len(self.forces)), key=lambda position: self.forces[position].prediction)

    @property
    def rows(self) -> list[dict[str, Any]]:
        extents = [end for force in self.forces for end in force.extent]
        scale = min(0.0, *extents), max(1.0, *extents)
        return [
            {"force": force, "wide": _Plot(force, scale, WIDE), "narrow": _Plot(force, scale, NARROW)}
            for force in self.forces
        ]

    def highlighted(self, position: int | None = None) -> SafeString:
        """The exact text. Each word that matters in some dimension carries its level in all of them."""
        shown = self.leading if position is None else position
        parts, written = [], 0
        for word, ((start, end), *levels) in enumerate(
            zip(self.forces[0].spans, *(force.levels for force in self.forces), strict=True)
        ):
            if any(levels):
                span = '{}<span data-word="{}" data-levels="{}" data-level="{}">{}</span>'
                parts.append(
                    format_html(
                        span,
                        self.text[written:start],
                        word,
                        " ".join(map(str, levels)),
                        levels[shown],
                        self.text[start:end],
                    )
                )
                written = end
        return SafeString("".join(parts) + format_html("{}", self.text[written:]))

    @property
    def csv_address(self) -> str:
        keys, spans = [force.dimension.key for force in self.forces], self.forces[0].spans
        words = (
            [self.text[start:end], start, end, *(force.values[word] for force in self.forces)]
            for word, (start, end) in enumerate(spans)
        )
        totals = [
            [f"({name})", None, None, *(getattr(force, name) for force in self.forces)]
            for name in ("base", "prediction")
        ]
        return svg.csv_address([["word", "start", "end", *keys], totals[0], *words, totals[1]])


@dataclass(frozen=True)
class _Plot:
    force: Force
    scale: tuple[float, float]
    width: int

    def drawing(self) -> SafeString:
        force, parts = self.force, self._axis()
        taken: list[list[tuple[float, float]]] = [[] for _row in LABEL_ROWS]
        edge = {True: force.prediction, False: force.prediction}
        for piece in force.pieces:
            up = piece.value > 0
            near, far = self._x(edge[up]), self._x(edge[up] - piece.value)
            edge[up] -= piece.value
            marks = [
                tag("title", f"{piece.label} {signed(piece.value, 3)}"),
                self._chevron(near, far, near == self._x(force.prediction)),
            ]
            kind = ("up" if up else "down") + ("" if piece.words else " rest")
            words = f"{piece.words.start} {piece.words.stop}"
            parts.append(
                tag(
                    "g",
                    *marks,
                    *self._label(piece, (near + far) / 2, abs(near - far), taken),
                    class_=kind,
                    data_words=words,
                )
            )
        at = self._x(force.prediction)
        parts.append(tag("line", x1=at, x2=at, y1=BAR_TOP - 3, y2=BAR_TOP + BAR_HEIGHT + 3, class_="result"))
        reasons = ", ".join(f"{piece.label} {signed(piece.value)}" for piece in force.pieces[:4])
        summary = f"{force.dimension.shown_name}: {decimals(force.base)} → {decimals(force.prediction)}. {reasons}"
        size = "wide" if self.width == WIDE else "narrow"
        return tag(
            "svg",
            *parts,
            viewBox=f"0 0 {self.width} {HEIGHT}",
            role="img",
            aria_label=summary,
            class_=f"drawing {size}",
        )

    def _x(self, score: float) -> float:
        low, high = self.scale
        return MARGIN + (score - low) / (high - low) * (self.width - 2 * MARGIN)

    def _axis(self) -> list[SafeString]:
        """The prediction and the base value are named above it, then whichever ticks still have room."""
        force, line = self.force, BAR_TOP - 6
        parts = [
            tag("rect", x=self._x(0), y=BAR_TOP, width=self._x(1) - self._x(0), height=BAR_HEIGHT, class_="trough"),
            tag("line", x1=self._x(0), x2=self._x(1), y1=line, y2=line, class_="axis detail"),
        ]
        names = [
            (force.prediction, decimals(force.prediction), "name"),
            (force.base, _("base %(value)s") % {"value": decimals(force.base)}, ""),
        ]
        names += [(tenth / 10, decimals(tenth / 10, 1), "tick") for tenth in (0, 10, 2, 4, 6, 8)]
        taken: list[tuple[float, float]] = []
        for score, name, kind in names:
            at, half = self._x(score), svg.text_width(name, FONT) / 2 + 3
            parts.append(
                tag("line", x1=at, x2=at, y1=line - (3 if kind == "tick" else 6), y2=line, class_="axis detail")
            )
            centre = self._room(at, half, taken, reach=0 if kind == "tick" else half)
            if centre is not None:
                parts.append(tag("text", name, x=centre, y=line - 9, text_anchor="middle", class_=f"{kind} detail"))
        return parts

    def _chevron(self, near: float, far: float, is_first: bool) -> SafeString:
        """It points the way that it pushes, which is the cue for a reader who cannot tell the colours apart."""
        tip = TIP if near > far else -TIP
        top, middle, bottom = BAR_TOP, BAR_TOP + BAR_HEIGHT / 2, BAR_TOP + BAR_HEIGHT
        back = tip if abs(near - far) > TIP or not is_first else near - far
        front = 0 if is_first else tip
        corners = [(far, top), (near, top), (near + front, middle), (near, bottom), (far, bottom), (far + back, middle)]
        return tag("polygon", points=svg.points(corners))

    def _label(
        self, piece: Piece, middle: float, length: float, taken: list[list[tuple[float, float]]]
    ) -> list[SafeString]:
        """In the first row that has room near the piece, or not at all."""
        if length < 3 or (not piece.words and length < 25):
            return []
        label = piece.label if len(piece.label) <= LONGEST_LABEL else piece.label[: LONGEST_LABEL - 1] + "…"
        half = svg.text_width(label, FONT) / 2 + 4
        for row, y in enumerate(LABEL_ROWS):
            if row and any(start < middle < end for start, end in taken[0]):
                continue  # Its leader would run through a label of the first row.
            if (centre := self._room(middle, half, taken[row], reach=half - 6)) is not None:
                if row:
                    taken[0].append((middle - 2, middle + 2))
                leader = tag(
                    "line", x1=middle, x2=middle, y1=BAR_TOP + BAR_HEIGHT + 1, y2=y - FONT + 1, class_="detail"
                )
                return [leader, tag("text", label, x=centre, y=y, text_anchor="middle", class_="detail")]
        return []

    def _room(self, wanted: float, half: float, taken: list[tuple[float, float]], reach: float) -> float | None:
        """Claims the free place nearest to `wanted`, at most `reach` from it or from the edge that it is pushed off."""
        inside = min(max(wanted, half - 3), self.width - half + 3)
        places = [inside, *(start - half for start, _end in taken), *(end + half for _start, end in taken)]
        for centre in sorted(places, key=lambda place: abs(place - wanted)):
            fits = half - 3 <= centre <= self.width - half + 3 and (centre == inside or abs(centre - wanted) <= reach)
            if fits and all(centre + half <= start + 1e-6 or centre - half >= end - 1e-6 for start, end in taken):
                taken.append((centre - half, centre + half))
                return centre
        return None
