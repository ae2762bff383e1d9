"""A report's words as lines, without running heads and feet; and lines as prose."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from labeling.intake.cleaning import PAGE_RESIDUE
from labeling.intake.cnmv import markers

MOST_RUNNING_LINES = 5
PAGE_NUMBER = re.compile(r"\d{1,3}(?: ?(?:/|de) ?\d{1,3})?")
LABELS = re.compile("nombre|perfil")
BULLET = re.compile(r"[•·▪●○■◦*\uf0a7\uf0b7]|[-–—] ")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float


class Rule(NamedTuple):
    """A ruled line: where it lies, and from where to where it runs."""

    at: float
    start: float
    end: float


@dataclass(eq=False)
class Page:
    number: int
    across: list[Rule]
    down: list[Rule]


@dataclass(eq=False)
class Line:
    page: Page
    words: list[Word]  # Never empty.

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def squeezed(self) -> str:
        return markers.squeezed(self.text)

    @cached_property
    def top(self) -> float:
        return min(word.top for word in self.words)

    @cached_property
    def bottom(self) -> float:
        return max(word.bottom for word in self.words)

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def lines_of(content: dict[str, Any]) -> list[Line]:
    rules = ([Rule(*rule) for rule in content[direction]] for direction in ("across", "down"))
    return into_lines(Page(content["number"], *rules), [Word(*word) for word in content["words"]])


def into_lines(page: Page, words: Sequence[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        first = rows[-1][0] if rows else None
        if first and word.top + word.bottom - first.top - first.bottom <= 0.8 * (word.bottom - word.top):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [Line(page, sorted(row, key=lambda word: word.left)) for row in rows]


def without_running_lines(pages: Sequence[list[Line]]) -> list[Line]:
    """A running line stands apart at a page's edge, and reads the same, numbers aside, on other pages."""
    seen = Counter(_signature(line) for lines in pages for line in lines)

    def is_running(line: Line) -> bool:
        if markers.TITLE.fullmatch(line.squeezed) or LABELS.match(line.squeezed) or markers.TOTAL.match(line.squeezed):
            return False
        return seen[_signature(line)] >= max(2, len(pages) // 3) or _is_residue(line)

    def from_edge(lines: Sequence[Line]) -> int:
        count = 0
        for position, line in enumerate(lines[:MOST_RUNNING_LINES]):
            if not is_running(line):
                break
            inner = lines[position + 1] if position + 1 < len(lines) else None
            if not inner or abs(inner.middle - line.middle) > 1.8 * line.height or _is_residue(line):
                count = position + 1
        return count

    return [line for lines in pages for line in lines[from_edge(lines) : len(lines) - from_edge(lines[::-1])]]


def prose(lines: Sequence[Line], right_edge: float) -> str:
    """Keeps the breaks that the author made, not those where a line was full. Cleaning rejoins broken words."""
    parts = [line.text for line in lines[:1]]
    for before, line in pairwise(lines):
        first = line.words[0]
        had_room = before.words[-1].right + first.right - first.left + line.height < right_edge
        is_spaced = before.page is line.page and line.top - before.bottom > 0.8 * line.height
        if re.search(r"\w[-\xad]$", before.text):
            parts.append("\n" if first.text[0].islower() else "")
        elif BULLET.match(line.text) or ((had_room or is_spaced) and not first.text[0].islower()):
            parts.append("\n")
        else:
            parts.append(" ")
        parts.append(line.text)
    return "".join(parts)


def name_in(lines: Sequence[Line]) -> str:
    return re.sub(r" ?-\n", "-", "\n".join(line.text for line in lines)).replace("\n", " ")


def _signature(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "", line.squeezed), round(line.top / 3)


def _is_residue(line: Line) -> bool:
    return bool(PAGE_RESIDUE.fullmatch(f"\n{line.text}") or PAGE_NUMBER.fullmatch(line.text))
