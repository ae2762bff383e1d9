"""Tells which stored biography a row repeats or corrects. When in doubt the row is new, so nothing is overwritten."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import islice

from rapidfuzz import fuzz

from labeling.intake import wordings
from labeling.intake.snapshot import Record, Wording

REVISED_TEXT = 0.6
RESPELLED_NAME = 75
MOST_COMPARED = 50

Key = Callable[[Record], Hashable]
Test = Callable[[Record, Record], bool]


def match(rows: Sequence[Record], stored: Sequence[Record]) -> dict[Record, Record]:
    """The stored biography of each row that has one. None is given to two rows."""
    found: dict[Record, Record] = {}

    def pair(key: Key, test: Test = lambda row, old: True, stored_key: Key | None = None) -> None:
        waiting = [(row, value) for row in rows if row not in found and (value := key(row))]
        taken, free = set(found.values()), defaultdict[Hashable, dict[Record, None]](dict)
        for old in stored if waiting else ():
            if old not in taken:
                free[(stored_key or key)(old)][old] = None
        for row, value in waiting:
            if old := next((old for old in islice(free[value], MOST_COMPARED) if test(row, old)), None):  # type: ignore[assignment]
                found[row] = old
                del free[value][old]

    if not stored:
        return found
    pair(lambda row: row.reference and (_whole(row), row.reference), stored_key=lambda old: (_whole(old), old.file_id))
    # Each year's file may number its rows from 1, so an id counts for much only if most of the file's hold good.
    known_ids = {old.file_id for old in stored}
    ids_hold = 2 * len(found) >= sum(row.reference in known_ids for row in rows)
    pair(_whole)
    pair(lambda row: row.reference, _related if ids_hold else _corrects, lambda old: old.file_id)
    pair(lambda row: row.director and (row.text, row.director), _agrees)
    pair(lambda row: row.text, _agrees)
    pair(lambda row: row.director and (row.director, row.company, row.year), _rewrites)
    pair(lambda row: (row.text, row.company, row.year), _respells)
    pair(_in_any_order)
    return found


def is_revision(first: Wording, second: Wording) -> bool:
    return wordings.likeness(first, second) >= REVISED_TEXT


def _whole(row: Record) -> Hashable:
    return row.text, row.director, row.company, row.year


def _in_any_order(row: Record) -> Hashable:
    """The same for a row whose name, company and text were in each other's columns."""
    return (
        row.year,
        row.reference,
        *sorted([*map(wordings.digest, (row.spelling, row.company_spelling)), row.text.digest]),
    )


def _agree_on(row: Record, old: Record, *fields: str) -> bool:
    """A value that one of them lacks is no disagreement."""
    pairs = ((getattr(row, field), getattr(old, field)) for field in fields)
    return all(not new or not known or new == known for new, known in pairs)


def _agrees(row: Record, old: Record) -> bool:
    return _agree_on(row, old, "director", "company", "year", "reference")


def _related(row: Record, old: Record) -> bool:
    return row.director is old.director or row.text is old.text or is_revision(row.text, old.text)


def _corrects(row: Record, old: Record) -> bool:
    if not _agree_on(row, old, "company", "year"):
        return False
    if row.director and old.director:
        return row.director is old.director or (is_revision(row.text, old.text) and _similar_names(row, old))
    return is_revision(row.text, old.text)


def _rewrites(row: Record, old: Record) -> bool:
    """A director has one biography for a company and a year."""
    return _agree_on(row, old, "reference") and (bool(row.company and row.year) or is_revision(row.text, old.text))


def _respells(row: Record, old: Record) -> bool:
    return not row.text.generic and _agree_on(row, old, "reference") and _similar_names(row, old)


def _similar_names(row: Record, old: Record) -> bool:
    if not row.director or not old.director:
        return False
    return fuzz.token_set_ratio(row.director.key, old.director.key) >= RESPELLED_NAME
