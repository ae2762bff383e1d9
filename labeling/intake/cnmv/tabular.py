"""Profiles set as a table: the name in its first column and the profile in its last. It may or may not be ruled."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from labeling.intake.cnmv.lines import Line, Page, Word, into_lines, name_in
from labeling.intake.cnmv.markers import squeezed

HEADER_WORDS = {
    *("nombre", "o", "denominacion", "social", "del", "consejero", "perfil", "profesional", "y", "biografico", ""),
    *("cargo", "en", "el", "organigrama", "de", "la", "sociedad", "comision", "que", "ha", "propuesto", "informado"),
    *("su", "nombramiento", "accionista", "significativo", "a", "al", "quien", "representa", "representado"),
    *("motivos", "directivo", "con", "mantiene", "vinculo"),
}
OPENS_A_NAME = re.compile(r"(?:DON|DOÑA|DÑA\.|D\.?ª\.?|D\.)(?: |$)", re.IGNORECASE)
COMPANY = re.compile(r"\b(?:S\.? ?[AL]|B\.?V|LTD|LIMITED|SOCIEDAD|FUNDACIÓN)\b", re.IGNORECASE)
LEAST_GUTTER = 5  # Points. A space between words is about half that.


@dataclass(eq=False)
class Row:
    name: list[Line] = field(default_factory=list)
    profile: list[Line] = field(default_factory=list)
    is_doubtful: bool = False  # Only uneven spacing told it from its neighbours.
    page: Page | None = None


def rows(lines: Sequence[Line], *, needs_header: bool) -> list[Row]:
    """Nothing if the table has no profiles, as the executives' has none before 2018."""
    body, profile_header = _without_headers(lines)
    if not body or (needs_header and not profile_header):
        return []
    gutters, bands = _gutters(body), []
    for _page, on_page in groupby(body, key=lambda line: line.page):
        page_lines = list(on_page)
        if not (bounds := _column_rules(page_lines) or _bounds(gutters, profile_header)):
            return []
        bands += _bands(page_lines, bounds[0], bounds[-1])
    leading = min((b.top - a.bottom for band in bands for a, b in pairwise(band.profile)), default=0)
    at_top = _names_are_at_the_top(bands, leading)
    for before, band, after in zip(bands, bands[1:], bands[2:], strict=False) if not at_top else ():
        # A row that begins at the foot of a page may have its name, set in the middle, on the next.
        if not band.name and after.name and before.page is band.page is not after.page:
            band.name, after.name = after.name, []
    is_ruled = len(bands) > len({band.page for band in bands})
    whole = [band for band in bands if is_ruled and len(_names(band)) == 1]
    return _joined([row for band in bands for row in ([band] if band in whole else _divided(band, leading, at_top))])


def _without_headers(lines: Sequence[Line]) -> tuple[list[Line], Word | None]:
    """Also returns the word that heads the profiles. What comes before the first header is only instructions."""
    body: list[Line] = []
    heading, is_first = None, True
    for is_formulaic, together in groupby(lines, lambda line: {squeezed(w.text) for w in line.words} <= HEADER_WORDS):
        run = list(together)
        words = {squeezed(word.text): word for line in reversed(run) for word in line.words}
        if is_formulaic and "nombre" in words and "consejero" in words:
            heading = heading or words.get("perfil")
            # A profile's own line, such as "de la sociedad.", may come just before or after the header.
            edge = words["perfil"] if "perfil" in words else words["nombre"]
            own = [n for n, line in enumerate(run) if edge in line.words or not line.text.endswith(".")]
            start = next(n for n, line in enumerate(run) if line.page is run[own[-1]].page and n in own)
            body = (body + run[:start] if not is_first else []) + run[own[-1] + 1 :]
            is_first = False
        else:
            body += run
    return body, heading


def _gutters(body: Sequence[Line]) -> list[float]:
    """Where each column but the first begins: past a strip that no word enters."""
    spans = sorted((word.left, word.right) for line in body for word in line.words)
    found, reached = [], spans[0][1]
    for left, right in spans:
        if left - reached >= LEAST_GUTTER:
            found.append(left - 1)
        reached = max(reached, right)
    return found


def _bounds(gutters: list[float], profile_header: Word | None) -> list[float]:
    """Strips within the profiles, as after bullets, are no gutters."""
    return [gutter for gutter in gutters if not profile_header or gutter < profile_header.left + 1] or gutters[:1]


def _column_rules(lines: Sequence[Line]) -> list[float]:
    """The vertical rules between columns on this page, even if some cells are empty."""
    crossing = (rule for rule in lines[0].page.down if any(rule.start < line.middle < rule.end for line in lines[:3]))
    places = sorted(rule.at for rule in crossing)
    distinct = [at for before, at in pairwise([float("-inf"), *places]) if at - before > 3 * LEAST_GUTTER]
    words = [word for line in lines for word in line.words]
    if distinct and distinct[0] < min(word.left for word in words) + 1 and len(distinct) > 2:
        return [at for at in distinct[1:] if at < max(word.right for word in words) - 1 or at != distinct[-1]]
    return []


def _bands(lines: Sequence[Line], name_end: float, profile_start: float) -> list[Row]:
    """What lies between each two horizontal rules. An underline does not reach both columns, and is none."""
    page, words = lines[0].page, [word for line in lines for word in line.words]
    in_name = [rule.at for rule in page.across if rule.start < name_end - 20 and rule.end > name_end - 12]
    in_profile = [rule.at for rule in page.across if rule.start < profile_start + 12 < rule.end]
    rules = sorted(at for at in set(in_name) if any(abs(at - other) < 1 for other in in_profile))
    found = []
    by_height = sorted(words, key=lambda word: word.top + word.bottom)
    for _band, together in groupby(by_height, lambda word: bisect(rules, (word.top + word.bottom) / 2)):
        band = list(together)
        name = into_lines(page, [word for word in band if word.left < name_end - 1])
        found.append(Row(name, into_lines(page, [word for word in band if word.left >= profile_start - 1]), page=page))
    return found


def _names(band: Row) -> list[list[Line]]:
    found: list[list[Line]] = []
    for line in band.name:
        if not found or OPENS_A_NAME.match(line.text) or line.top - found[-1][-1].bottom > 0.8 * line.height:
            found.append([])
        found[-1].append(line)
    return found


def _names_are_at_the_top(bands: Sequence[Row], leading: float) -> bool:
    """If they are, each is level with a line that has extra space above it; or no line has any."""
    # The first band of a later page may open with the end of another row.
    opening = [*bands[:1], *(band for before, band in pairwise(bands) if band.page is before.page)]
    if any(band.name[0].top > band.profile[0].middle for band in opening if band.name and band.profile):
        return False
    spaced = []
    for band in bands:
        gaps = {line: line.top - before.bottom > leading + 1 for before, line in pairwise(band.profile)}
        for name in _names(band):
            level = [line for line in band.profile if abs(line.middle - name[0].middle) < line.height / 3]
            if not level and band.profile:
                return False
            spaced += [gaps[line] or not any(gaps.values()) for line in level if line in gaps]
    return all(spaced)


def _divided(band: Row, leading: float, at_top: bool) -> Iterator[Row]:
    """A band with no rules in it may hold several rows, after the end of the previous page's last."""
    people = _names(band)
    if not people or not band.profile or (len(people) == 1 and not at_top and _is_ruled(band)):
        yield band
        return
    if at_top:
        cuts = [name[0].top - name[0].height / 3 for name in people]
    else:
        gaps = [(line.top - before.bottom, line.top) for before, line in pairwise(band.profile)]
        between = [
            max((gap for gap in gaps if above[-1].middle < gap[1] < below[-1].middle), default=(0, below[0].top))
            for above, below in pairwise(people)
        ]
        least = 0.9 * median([size for size, _top in between] or [leading + 4])
        opening = [top for size, top in gaps if size >= max(least, leading + 1) and top < people[0][0].middle]
        cuts = [opening[-1] if opening else float("-inf"), *(top for _size, top in between)]
    found = [Row(), *(Row(name, is_doubtful=not at_top) for name in people)]
    for line in band.profile:
        found[bisect(cuts, line.middle)].profile.append(line)
    yield from found


def _is_ruled(band: Row) -> bool:
    first = band.profile[0]
    return any(rule.at < first.middle and rule.end > first.words[0].left for rule in first.page.across)


def _joined(parts: Sequence[Row]) -> list[Row]:
    """A row with no name, the same name again, or the rest of a name continues the row before it."""
    found: list[Row] = []
    for part in parts:
        if part.name and not (found and _continues(found[-1], part)):
            found.append(part)
        elif found:
            found[-1].name += part.name if name_in(part.name) != name_in(found[-1].name) else []
            found[-1].profile += part.profile
    return found


def _continues(row: Row, part: Row) -> bool:
    before, name = name_in(row.name), name_in(part.name)
    if name == before:
        return True
    # A company that sits on the board has no DON either.
    is_tail = not OPENS_A_NAME.match(name) and not COMPANY.search(name) and len(name.split()) < 4
    return part.name[0].page is not row.name[-1].page and is_tail and bool(OPENS_A_NAME.match(before))
