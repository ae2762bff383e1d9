"""The cells of an XLSX, XLS or ODS file. It runs in the sandbox."""

from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum


def sheets(path: str, most_cells: int) -> dict[str, list[list[str]]]:
    """Each sheet's rows from the first, as text."""
    with Path(path).open("rb") as file:  # Opened here so that the content, not the name, tells the format.
        workbook = CalamineWorkbook.from_filelike(file)
    found = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and (sheet := workbook.get_sheet_by_name(about.name)).height:
            if (sheet.total_height + 1) * (sheet.total_width + 1) > most_cells:
                raise MemoryError
            found[about.name] = [[_text(cell) for cell in row] for row in sheet.to_python(False)]
    return found


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
