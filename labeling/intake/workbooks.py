"""The cells of an XLSX, XLS or ODS file. It runs in the sandbox."""

from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum


def sheets(path: str, most_cells: int) -> dict[str, list[list[str]]]:
    """Each sheet's rows from the first, as text."""
    with Path(path).open("rb") as file:  # Opened here so that the content, not the name, tells the format.
        workbook = CalamineWorkbook.from_filelike(file)
    found = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and (sheet := _open(workbook, about.name)).height:
            if (sheet.total_height + 1) * (sheet.total_width + 1) > most_cells:
                raise MemoryError
            found[about.name] = rows = [[_text(cell) for cell in row] for row in sheet.to_python(False)]
            # A company or a year that is merged down several rows holds for them all.
            with suppress(MergedCellsNotSupported):
                for (top, left), (bottom, _right) in sheet.merged_cell_ranges or []:
                    for row in rows[top + 1 : bottom + 1] if left < len(rows[0]) else []:
                        row[left] = rows[top][left]
    return found


def _open(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        raise MemoryError if "limit exceeded" in str(error) else error from None


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
