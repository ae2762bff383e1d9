"""The cells of an XLSX, XLS or ODS file. It runs in the sandbox."""

from itertools import islice
from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum

from labeling.intake.limits import MAX_CELLS, MAX_ROWS


def sheets(path: str) -> dict[str, list[list[str]]]:
    """Each sheet's rows from the first, as text. A sheet past the limit on rows is cut at twice that."""
    with Path(path).open("rb") as file:  # Opened here so that the content, not the name, tells the format.
        workbook = CalamineWorkbook.from_filelike(file)
    found = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and (sheet := workbook.get_sheet_by_name(about.name)).height:
            if sheet.height * sheet.width > MAX_CELLS:
                raise MemoryError
            found[about.name] = [[_text(cell) for cell in row] for row in islice(sheet.iter_rows(), 2 * MAX_ROWS)]
    return found


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
