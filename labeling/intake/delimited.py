"""CSV, TSV and other delimited text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.exports.formulas import unguard
from labeling.intake import grids
from labeling.intake.limits import MAX_TEXT_LENGTH

SEPARATORS = ",;\t|"
SAMPLE_LENGTH = 200_000

# Wide enough for a text past its limit to be refused by its row, and for a quote left open to be noticed soon.
csv.field_size_limit(max(csv.field_size_limit(), 30 * MAX_TEXT_LENGTH))


def read(text: str) -> grids.Table:
    separator = max(SEPARATORS, key=lambda separator: _fit(text[:SAMPLE_LENGTH], separator))
    grids.check_marks(text, separator + "\n\r")
    return grids.to_table(_rows(text, separator))


def _fit(sample: str, separator: str) -> tuple[int, bool, int]:
    """Prose is full of commas and semicolons, so it is the header that tells which separates the cells."""
    top = list(islice(_reader(sample, separator, strict=False), grids.TOP_ROWS)) or [[]]
    header, *rows = top[grids.header_position(top) :]
    filled = [row for row in rows[:-1] or rows if row]
    return grids.recognised(header), all(len(row) == len(header) for row in filled), len(header)


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    # StringIO takes four bytes a letter.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="ignore")), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    number = 1
    guarded = "'" in text
    try:
        for row in _reader(text, separator, strict=True):
            yield [unguard(cell) if cell[:1] == "'" else cell for cell in row] if guarded else row
            number += 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = _("Row %(row)s has a text far longer than %(most)s characters, or a quote that is never closed.")
        else:
            cause = _("Row %(row)s has a quote that is not closed, or one inside a text that is not doubled.")
        raise Refusal(cause % {"row": number, "most": f"{MAX_TEXT_LENGTH:,}"}) from None
