"""Reads a file of rows, in any of the formats that people keep them in."""

import re
import zipfile
from pathlib import Path

import ftfy
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.exports.tables import CODEBOOK
from labeling.intake import columns, delimited, grids, records, sandbox
from labeling.intake.cleaning import repair
from labeling.intake.grids import Table
from labeling.intake.limits import MAX_CELLS, check_file_size, check_unpacked_size, too_demanding
from labeling.intake.values import text_within_limit

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MISREAD_ACCENT = re.compile("[‡Ž‚¢£¤](?<=[a-z].)[a-z]")
JSON_START = re.compile(r'\s*(?:(?:```|//).*\s*)?(\{\s*["}]|\[\s*[\[{\]"])')


class SeveralSheets(Refusal):
    def __init__(self, sheets: list[str]) -> None:
        self.sheets = sheets
        super().__init__(_("Choose one of the sheets: %(sheets)s.") % {"sheets": ", ".join(sheets)})


def read_table(path: Path | str, sheet: str = "") -> Table:
    """The headers and rows as found, as text. Raises Refusal if the file has none, or cannot be read.

    To score a file without importing it:

        table = read_table(path)
        texts = texts_of(table)  # One for each of table.rows, repaired as an import would; "" where there is none.
    """
    path = Path(path)
    check_file_size(path.stat().st_size)
    with path.open("rb") as file:
        is_workbook = file.read(4) in (ZIP, OLD_EXCEL)
    table = _read_workbook(path, sheet) if is_workbook else _read_text(path)
    if not table.rows:
        raise Refusal(_("The file has no rows."))
    return table


def texts_of(table: Table, *labels: str) -> list[str]:
    """The biographies in the columns with these headers, or else in the one that is named like a biography."""
    columns.check_known(labels, table.labels)
    positions = [table.labels.index(label) for label in labels] or columns.text_positions(table)
    texts = []
    for number, row in zip(table.numbers, table.rows, strict=True):
        try:
            if number in table.faults:
                raise Refusal(table.faults[number])
            texts.append(repair(text_within_limit([row[position] for position in positions])))
        except Refusal as refusal:
            raise Refusal(_("Row %(row)s: %(cause)s") % {"row": number, "cause": refusal}) from None
    return texts


def _read_text(path: Path) -> Table:
    not_text = _("This is not a file of text, a workbook or a PDF. Save it as XLSX, or as CSV in UTF-8.")
    try:
        text, encoding = ftfy.guess_bytes(path.read_bytes())
    except UnicodeDecodeError:
        raise Refusal(not_text) from None
    if text.count("\0", 0, 2000) > 1:
        raise Refusal(not_text)
    if "1252" in encoding and MISREAD_ACCENT.search(text):
        raise Refusal(_("The file is in an old Macintosh or MS-DOS encoding. Save it as XLSX, or as CSV in UTF-8."))
    text = text.lstrip("\ufeff")
    return records.read(text) if JSON_START.match(text) else delimited.read(text)


def _read_workbook(path: Path, sheet: str) -> Table:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive)
        sheets = sandbox.call("labeling.intake.workbooks.sheets", path, MAX_CELLS)
    except (sandbox.Damaged, zipfile.BadZipFile):
        raise Refusal(_("This is not a workbook that can be read: it is damaged or has a password.")) from None
    except sandbox.TooDemanding:
        raise too_demanding() from None
    if not sheets:
        return Table([])
    if sheet and sheet not in sheets:
        raise SeveralSheets(list(sheets))
    sheet = sheet or _only_sheet(sheets)
    table = grids.to_table(sheets[sheet])
    table.sheet, table.sheets = sheet, list(sheets)
    return table


def _only_sheet(sheets: dict[str, list[list[str]]]) -> str:
    tops = {name: grids.to_table(rows[: grids.TOP_ROWS]) for name, rows in sheets.items() if name != CODEBOOK}
    with_texts = [name for name, top in tops.items() if top.rows and columns.has_text(top)]
    candidates = with_texts or [name for name, top in tops.items() if grids.recognised(top.headers)] or list(sheets)
    if len(candidates) > 1:
        raise SeveralSheets(list(sheets))
    return candidates[0]
