"""JSON, JSON Lines and Label Studio's exports."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import grids

Record = dict[str, Any]
BETWEEN_RECORDS = re.compile(r"[\s,]*")


class Repeated(dict[str, Any]):
    """An object that gives a key twice."""


def read(text: str) -> grids.Table:
    """Rows are numbered by record. A Label Studio task gives a row for each of its annotations."""
    grids.check_marks(text, ",[{")
    table, positions, found = grids.Table([]), dict[str, int](), []
    for number, record in enumerate(_records(text), 1):
        if not isinstance(record, dict):
            raise Refusal(_("Record %(row)s is not an object with named fields.") % {"row": number})
        if isinstance(record, Repeated):
            table.faults[number] = _("It gives a field twice.")
        for fields in _annotations(record) if isinstance(record.get("data"), dict) else [record]:
            cells = {positions.setdefault(key, len(positions)): _cell(value) for key, value in fields.items()}
            if any(cells.values()):
                found.append(cells)
                table.numbers.append(number)
            grids.check_size(max(number, len(found)), len(positions))
    # One person's number in Label Studio says nothing: their labels go under the name chosen for the import.
    author = positions.get("annotator")
    authors = {cells.get(author, "") for cells in found} - {""} if author is not None else set()
    if len(authors) == 1 and re.fullmatch(r"label-studio-\d+", authors.pop()):
        del positions["annotator"]
    table.headers = list(positions)
    table.rows = [[cells.get(position, "") for position in positions.values()] for cells in found]
    return table


def _records(text: str) -> Iterator[Any]:
    """One at a time, so that a file past the limits is refused before it has all been parsed."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    text = text.rstrip()
    opening = re.match(r"\s*\[", text)
    position, end = (opening.end(), len(text) - 1) if opening else (0, len(text))
    try:
        if opening and not text.endswith("]"):
            raise json.JSONDecodeError("", text, end)
        while (position := BETWEEN_RECORDS.match(text, position).end()) < end:  # type: ignore[union-attr]
            start = position
            value, position = decoder.raw_decode(text, position)
            is_whole_file = position == end and not opening and not text[:start].strip()
            yield from _unwrapped(value) if is_whole_file else [value]
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None) or text.count("\n", 0, position) + 1
        raise Refusal(_("This is not valid JSON: see line %(line)s.") % {"line": line}) from None


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    return record if len(record) == len(pairs) else Repeated(record)


def _unwrapped(value: Any) -> list[Any]:
    """The records of {"biographies": [...]}, or of pandas' {"column": {"0": ...}}, or else the one record."""
    if not isinstance(value, dict) or isinstance(value.get("data"), dict):
        return [value]
    lists = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    if len(lists) == 1:
        return lists[0]
    if value and all(isinstance(inner, dict) and all(map(str.isdecimal, inner)) for inner in value.values()):
        indexes = dict.fromkeys(index for inner in value.values() for index in inner)
        grids.check_size(len(indexes), len(value))
        return [{column: inner.get(index) for column, inner in value.items()} for index in indexes]
    return [value]


def _annotations(task: Record) -> list[Record]:
    rows = []
    for annotation in _objects(task.get("annotations")):
        scores = {
            str(result.get("from_name")): result.get("value")
            for result in _objects(annotation.get("result"))
            if result.get("type") in ("number", "rating", "choices")
        }
        if scores and not annotation.get("was_cancelled"):
            author = annotation.get("completed_by")
            name = author.get("email") if isinstance(author, dict) else author and f"label-studio-{author}"
            rows.append(task["data"] | scores | {"annotator": name})
    return rows or [task["data"]]


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False)
