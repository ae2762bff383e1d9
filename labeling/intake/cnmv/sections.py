"""Finds the company, the year and each kind of director's profiles in what was taken from a report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from labeling.intake import names
from labeling.intake.cnmv import markers, tabular
from labeling.intake.cnmv.lines import Line, lines_of, name_in, prose, without_running_lines
from labeling.intake.cnmv.tabular import Row

NEXT_QUESTION = re.compile(r"[A-H]\.\d{1,2}\.\d{1,2}\.?(?: |$)|Indique (?:si|las|cualquier) |Detalle los motivos ")
NAME_LABEL = re.compile(r"nombre o denominaci[oó]n(?: social)? del? (?:la )?consejer[oa]\b ?:?", re.IGNORECASE)
PROFILE_LABEL = re.compile(r"perfil(?: profesional(?= ?:|$))?\b ?:?", re.IGNORECASE)
YEAR = re.compile(r"(?:ejercicio|referencia)\D{0,60}?(?:\d\d?\D{1,16}?){0,2}((?:19|20)\d\d)\b", re.IGNORECASE)
NIF = re.compile(r"\b[CN]\.? ?I\.? ?F\b\W{0,10}([A-Z][-. ]?\d{2}[./]?\d{3}\.?\d{2}-?[\dA-J])\b")
COMPANY = re.compile(r"^denominaci[oó]n(?: social)?\b ?:?\s*(.+)(?:\n(.+))?", re.IGNORECASE | re.MULTILINE)
ONLY_A_LEGAL_FORM = re.compile(r"(?:[A-ZÁÉÍÓÚÑ&,.-]+ ){0,4}S\.? ?A\.?(?:U\.?)?")


@dataclass
class Profile:
    name: str
    text: str
    director_type: str
    page: int
    last_page: int
    is_doubtful: bool


@dataclass
class Section:
    director_type: str
    lines: list[Line] = field(default_factory=list)
    total: int | None = None  # As the report itself gives it.


@dataclass
class Document:
    company: str = ""
    nif: str = ""
    year: int | None = None
    profiles: list[Profile] = field(default_factory=list)
    totals: dict[str, int] = field(default_factory=dict)  # By director type, of the sections that have profiles.


def parse(extracted: dict[str, Any]) -> Document:
    pages = {content["number"]: lines_of(content) for content in extracted["pages"]}
    document = _cover("\n".join(line.text for number in extracted["cover"] for line in pages.get(number, [])))
    found: dict[tuple[str, str], Profile] = {}
    for section in _sections(without_running_lines(list(pages.values()))):
        profiles = _profiles(section)
        for profile in profiles:
            # A report in free format is followed by the form, which gives the section again.
            key = (profile.director_type, names.person_key(profile.name))
            if key not in found or len(markers.squeezed(profile.text)) > len(markers.squeezed(found[key].text)):
                found[key] = profile
        if section.total is not None and (profiles or section.director_type == "independent"):
            document.totals[section.director_type] = section.total
    document.profiles = list(found.values())
    return document


def _cover(text: str) -> Document:
    year, nif, company = YEAR.search(text), NIF.search(text), COMPANY.search(text)
    document = Document(nif=nif[1] if nif else "", year=int(year[1]) if year else None)
    if company:
        wraps = ONLY_A_LEGAL_FORM.fullmatch(company[2] or "") and not ONLY_A_LEGAL_FORM.search(company[1])
        document.company = f"{company[1]} {company[2]}" if wraps else company[1]
    return document


def _sections(lines: Sequence[Line]) -> Iterator[Section]:
    section = None
    for position, line in enumerate(lines):
        title = markers.TITLE.fullmatch(line.squeezed) if line.text[0].isupper() and line.text[-1] != "." else None
        total = markers.TOTAL.match(line.squeezed)
        if section and title and markers.TITLES[title[1]] == section.director_type:
            continue  # Repeated at the top of a page.
        if section and (title or total or NEXT_QUESTION.match(line.text)):
            section.total = _total(lines[position - 1 : position + 3], line) if total else None
            if total and section.lines and section.lines[-1].text.isdecimal():
                section.lines.pop()
            yield section
            section = None
        if title:
            section = Section(markers.TITLES[title[1]])
        elif section:
            section.lines.append(line)
    if section:
        yield section


def _total(nearby: Sequence[Line], label: Line) -> int | None:
    """The figure is level with its label or, if that wraps, near it."""
    for line in sorted(nearby, key=lambda line: (line.page is not label.page, abs(line.middle - label.middle))):
        if figure := re.fullmatch(r"[^\d%]*?(?<![\w.,])(\d{1,2})(?: +%.*)?", line.text):
            return int(figure[1])
    return None


def _profiles(section: Section) -> list[Profile]:
    if _is_running_text(section.lines):
        rows = _running_text(section.lines)
    else:
        rows = tabular.rows(section.lines, needs_header=section.director_type != "independent")
    edge = max((line.words[-1].right for row in rows for line in row.profile), default=0)
    found = []
    for row in filter(lambda row: row.name, rows):
        pages = [line.page.number for line in row.name + row.profile]
        text = prose(row.profile, edge)
        found.append(Profile(name_in(row.name), text, section.director_type, min(pages), max(pages), row.is_doubtful))
    return found


def _is_running_text(lines: Sequence[Line]) -> bool:
    """There "Perfil" stands under the name's label. In a table it stands beside it."""
    name = next((line for line in lines if NAME_LABEL.match(line.text)), None)
    profile = next((line for line in lines if PROFILE_LABEL.match(line.text)), None)
    if not name or not profile or any(PROFILE_LABEL.fullmatch(word.text) for word in name.words):
        return False
    return lines.index(name) < lines.index(profile) and profile.words[0].left < name.words[4].right


def _running_text(lines: Sequence[Line]) -> list[Row]:
    rows: list[Row] = []
    target: list[Line] = []
    for line in lines:
        if label := NAME_LABEL.match(line.text):
            rows.append(Row())
            target = rows[-1].name
        elif rows and target is rows[-1].name and (label := PROFILE_LABEL.match(line.text)):
            target = rows[-1].profile
        if rest := line.words[len(label[0].split()) if label else 0 :]:
            target.append(Line(line.page, rest))
    return rows
