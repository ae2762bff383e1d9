"""Writes a table in each format. A format's library is imported when it is asked for, as some are large."""

import codecs
import csv
import json
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.exports.formulas import guard
from labeling.exports.tables import Table, codebook
from labeling.searching import ACCENTS

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "dta": "application/x-stata-dta",
}
HOLD_THEIR_CODEBOOK = {"xlsx", "parquet"}
PARQUET_BATCH = 5000
STATA_NAME_LENGTH, STATA_LABEL_LENGTH = 32, 80


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal_mark: str
    start: bytes  # Without a byte-order mark, Excel takes UTF-8 for the local code page.


DIALECTS = {"standard": Dialect(",", ".", b""), "excel-es": Dialect(";", ",", codecs.BOM_UTF8)}


def format_of(path: Path | str) -> str:
    if (extension := Path(path).suffix.lower().lstrip(".")) not in FORMATS:
        raise Refusal(_("The file's name must end in one of: %(endings)s.") % {"endings": ", ".join(FORMATS)})
    return extension


def write(table: Table, target: Path | str | IO[bytes], format: str = "", dialect: str = "standard") -> int:
    """Returns the number of rows. A path's ending gives the format; `dialect` concerns CSV only.

    XLSX and Parquet hold the codebook. For the others it goes beside a path, as NAME.codebook.csv; with an open
    file, write `codebook(table)` wherever it should go.
    """
    if not isinstance(target, Path | str):
        counted = _Counted(table.rows)
        table = replace(table, rows=counted)
        if format == "csv":
            _write_csv(table, target, DIALECTS[dialect])
        else:
            WRITERS[format](table, target)
        return counted.count
    path, format = Path(target), format or format_of(target)
    # Written aside first, so that a failure leaves an earlier export as it was.
    with tempfile.TemporaryFile() as draft:
        count = write(table, draft, format, dialect)
        draft.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(draft, file)
    if format not in HOLD_THEIR_CODEBOOK and path.is_file() and not path.is_symlink():
        with path.with_suffix(".codebook.csv").open("wb") as file:
            write(codebook(table), file, "csv", dialect)
    return count


class _Counted:
    def __init__(self, rows: Any) -> None:
        self.rows, self.count = rows, 0

    def __iter__(self) -> Iterator[Sequence[Any]]:
        for row in self.rows:
            self.count += 1
            yield row


def _write_csv(table: Table, file: IO[bytes], dialect: Dialect) -> None:
    spell: dict[str, Callable[[Any], Any]] = {
        "text": lambda text: guard(str(text)),
        "integer": int,
        "boolean": int,
        "number": lambda number: repr(float(number)).replace(".", dialect.decimal_mark),
    }
    spellers = [spell[column.type] for column in table.columns]
    file.write(dialect.start)
    writer = csv.writer(codecs.getwriter("utf-8")(file), delimiter=dialect.separator)
    writer.writerow(map(guard, table.headers))
    writer.writerows(
        [None if value is None else speller(value) for speller, value in zip(spellers, row, strict=True)]
        for row in table.rows
    )


def _write_jsonl(table: Table, file: IO[bytes]) -> None:
    headers = table.headers
    for row in table.rows:
        file.write(json.dumps(dict(zip(headers, row, strict=True)), ensure_ascii=False).encode() + b"\n")


def _write_xlsx(table: Table, file: IO[bytes]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for part in (table, codebook(table)):
            sheet = workbook.add_worksheet(re.sub(r"\W+", " ", part.name)[:31])
            sheet.freeze_panes(1, 0)
            for position, column in enumerate(part.columns):
                sheet.set_column(position, position, 24 if column.type == "text" else 10)
                sheet.write_string(0, position, column.name, bold)
            for number, row in enumerate(part.rows, 1):
                for position, (column, value) in enumerate(zip(part.columns, row, strict=True)):
                    if value not in (None, "") and _write_cell(sheet, number, position, column.type, value):
                        raise Refusal(
                            _("Row %(row)s does not fit in Excel: it is too long, or too far down. Use another format.")
                            % {"row": number}
                        )


def _write_cell(sheet: Any, row: int, column: int, type: str, value: Any) -> int:
    """Returns XlsxWriter's error code."""
    if type != "text":
        return sheet.write_number(row, column, float(value))
    text = str(value)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def _write_parquet(table: Table, file: IO[bytes]) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    types = {"text": arrow.string(), "integer": arrow.int64(), "number": arrow.float64(), "boolean": arrow.bool_()}
    schema = arrow.schema(
        [arrow.field(row.name, types[row.type], metadata={"description": row.description}) for row in table.columns],
        metadata={"notes": "\n".join(table.notes)},
    )
    rows = iter(table.rows)
    with parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, PARQUET_BATCH)):
            writer.write_batch(arrow.record_batch(list(zip(*batch, strict=True)), schema=schema))


def _write_dta(table: Table, file: IO[bytes]) -> None:
    import pandas

    columns = dict(zip(stata_names(table.headers), table.columns, strict=True))
    frame = pandas.DataFrame(list(table.rows), columns=list(columns), dtype=object)
    for name, column in columns.items():
        # Stata has no missing text, and its doubles hold whole numbers exactly.
        frame[name] = frame[name].fillna("").astype(str) if column.type == "text" else frame[name].astype(float)
    frame.to_stata(
        file,
        version=118,
        write_index=False,
        data_label=" ".join([f"{table.name}.", *table.notes])[:STATA_LABEL_LENGTH],
        variable_labels={name: column.description[:STATA_LABEL_LENGTH] for name, column in columns.items()},
    )


def stata_names(headers: Sequence[str]) -> list[str]:
    """`E/C` becomes `E_C`. Names stay distinct, and none is a word that Stata reserves."""
    from pandas.io.stata import StataParser

    reserved = StataParser().RESERVED_WORDS
    names: list[str] = []
    for header in headers:
        plain = re.sub(r"\W", "_", ACCENTS.sub("", unicodedata.normalize("NFKD", header)), flags=re.ASCII)
        stem = plain if plain[:1].isalpha() and plain not in reserved else f"v_{plain}"
        name, copies = stem[:STATA_NAME_LENGTH], 1
        while name in names:
            copies += 1
            name = f"{stem[: STATA_NAME_LENGTH - 4]}_{copies}"
        names.append(name)
    return names


WRITERS = {"jsonl": _write_jsonl, "xlsx": _write_xlsx, "parquet": _write_parquet, "dta": _write_dta}
