import csv
import io
import json
import zipfile

import pandas
import pyreadstat
import pytest
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from jobs.errors import Refusal
from labeling import disputes, exports, labels
from labeling.exports import Column, Table
from labeling.exports.labels import final_labels
from labeling.exports.labels import labels as labels_table
from labeling.exports.writers import stata_names
from labeling.intake import imports
from labeling.intake.entries import Options
from labeling.intake.reading import read_table
from labeling.models import Label
from tests.labeling.intake.files import corpus

COLUMNS = [Column("bio", "text", "Text"), Column("E/C", "number", "Executive"), Column("year", "integer", "Year")]
TEXTS = ["=1+1", "- Socia; “jueza”,\ny más 😀", "'=quoted", "@x", "<r>&</r>", "ñ" * 3000]


def table():
    return Table("sample", COLUMNS, ([text, -0.25, None] for text in TEXTS), ["Model version 7"])


def read_xlsx(path):
    headers, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    return pandas.DataFrame(rows, columns=headers).replace("", None)


@pytest.mark.parametrize(
    ("ending", "read"),
    [
        ("xlsx", read_xlsx),
        ("jsonl", lambda path: pandas.DataFrame(map(json.loads, path.read_text().splitlines()))),
        ("parquet", pandas.read_parquet),
        ("dta", lambda path: pyreadstat.read_dta(path)[0]),
    ],
)
def test_each_format_keeps_texts_numbers_and_gaps(tmp_path, ending, read):
    path = tmp_path / f"out.{ending}"
    assert exports.write(table(), path) == len(TEXTS)
    texts, numbers, years = (column for _name, column in read(path).items())
    assert (list(texts), set(numbers), years.isna().all()) == (TEXTS, {-0.25}, True)
    assert exports.write(Table("empty", COLUMNS, []), path) == 0


def test_every_format_comes_with_its_codebook(tmp_path):
    for ending in ("xlsx", "parquet", "dta"):
        exports.write(table(), tmp_path / f"out.{ending}")
    assert (
        "Model version 7"
        in CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(1, load_merged_cells=False)
        .to_python()[-1]
    )
    assert parquet.read_schema(tmp_path / "out.parquet").metadata[b"notes"] == b"Model version 7"
    assert pyreadstat.read_dta(tmp_path / "out.dta")[1].column_names_to_labels["E_C"] == "Executive"
    assert "E/C,number,Executive" in (tmp_path / "out.codebook.csv").read_text()


@pytest.mark.parametrize(("dialect", "separator", "number"), [("standard", ",", "-0.25"), ("excel-es", ";", "-0,25")])
def test_csv_text_is_no_formula_and_reads_back_exactly(tmp_path, dialect, separator, number):
    exports.write(table(), path := tmp_path / "out.csv", dialect=dialect)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf") is (dialect == "excel-es")
    _headers, *rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=separator)
    assert not [row for row in rows if row[0][0] in "=+-@" or row[1] != number]
    assert [row[0] for row in read_table(path).rows] == TEXTS


def test_xlsx_has_no_formula_and_never_cuts_a_text(tmp_path):
    exports.write(table(), path := tmp_path / "out.xlsx")
    with pytest.raises(Refusal, match="does not fit in Excel"):
        exports.write(Table("long", COLUMNS, [["x" * 40_000, 0, 0]]), path)
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet
    assert b"<f>" not in sheet


def test_stata_names_are_valid_and_distinct():
    assert stata_names(["E/C", "E-C", "if", "Año", "1st"]) == ["E_C", "E_C_2", "v_if", "Ano", "v_1st"]


@pytest.fixture
def scored(add_biography, expert, colleague):
    first = add_biography("- Abogada.", company="Uno", year=2019, scored={expert: [1] * 6, colleague: [2] * 6})
    others = [add_biography(split=split, scored={expert: [0] * 6}) for split in ["train"] * 30 + ["test"]]
    labels.save(expert, first.text_id, [3] * 6, 1, assisted=True)
    return [first, *others]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_labels_round_trip_with_authors_and_splits(project, outsider, scored, tmp_path, ending):
    exported = labels_table(project)
    assert exported.headers[:12] == ["id", "name", "company", "year", "bio", "annotator", *project.keys]
    exports.write(exported, path := tmp_path / f"labels.{ending}")
    imports.import_here(outsider, {path.name: path}, Options())
    assert corpus(outsider.project) == corpus(project)
    assert Label.objects.filter(text__project=outsider.project, assisted=True).count() == 1
    assert imports.import_here(project, {path.name: path}, Options()).counts["present"] == 33


def test_final_labels_are_the_mean_and_blind_texts_are_left_out(project, scored):
    hidden = {biography.text_id for biography in scored[1:]}
    assert [row[5:11] for row in final_labels(project, hidden).rows] == [[0.25] * 6]
    assert [row[5] for row in labels_table(project, hidden).rows] == ["elena", "carlos"]


def test_labels_that_a_ruling_replaces_say_so(project, manager, scored):
    disputes.settle(manager, scored[0].text_id, [9] * 6)
    table = labels_table(project)
    overruled = [(row[5], row[6]) for row in table.rows if row[table.headers.index("overruled")]]
    assert overruled == [("elena", 0.3), ("carlos", 0.2)]
