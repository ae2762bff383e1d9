import datetime
import io
import json
import zipfile

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jobs.errors import Refusal
from labeling import searching
from labeling.intake import cleaning, grids, limits, values, wordings
from labeling.intake.reading import read_table, texts_of
from labeling.models import Project
from tests.labeling.intake.files import KEYS, as_csv, corpus, scores

ROWS = [
    {"name": "Pilar Añón Ibarra", "company": "Naviera Sur, S.A.", "year": 2018, "bio": "Jueza;\n“Foro” (3 M€)."}
    | scores(0.0, 0.3, 0.0, 1.0),
    {"name": "Óscar Peña Ruiz", "company": "Naviera Sur, S.A.", "year": 2019, "bio": "Catedrático, y después ministro."}
    | dict.fromkeys(KEYS, ""),
]  # fmt: skip
SPANISH = ["NOMBRE ", "Sociedad", "Fecha", "Biografía", "F", "D/C", "A/C/F", "L", "P", "AC"]
reuses_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    return file.getvalue()


def spanish_rows(date, number):
    for row in ROWS:
        name, company, year, bio, *given = row.values()
        yield [name, company, date(year), bio, *map(number, given)]


def spanish_excel():
    cells = spanish_rows(lambda year: f"31/12/{year}", lambda score: str(score).replace(".", ","))
    body = as_csv([dict(zip(SPANISH, row, strict=True)) for row in cells], "cp1252", delimiter=";")
    return b"Consejeros, 2018-2019;;;\r\n;;;\r\n" + body + b";;;;;;;;;\r\n"


def open_document():
    def cell(value):
        paragraphs = "".join(f"<text:p>{line}</text:p>" for line in str(value).split("\n"))
        return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [ROWS[0], *map(dict.values, ROWS)]
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="Hoja">{rows}</table:table></d>')
    return file.getvalue()


def label_studio(*authors):
    def task(row):
        result = [{"from_name": key, "type": "number", "value": {"number": row[key]}} for key in KEYS if row[key] != ""]
        annotations = [{"completed_by": author, "result": result, "was_cancelled": not result} for author in authors]
        return {"id": 9, "annotations": annotations, "data": {key: row[key] for key in row if key not in KEYS}}

    return json.dumps([task(row) for row in ROWS]).encode()


FORMS = {
    "spanish-excel": spanish_excel,
    "unicode-text": lambda: as_csv(ROWS, "utf-16", delimiter="\t"),
    "pipes-and-bom": lambda: b"\xef\xbb\xbfsep=|\n" + as_csv(ROWS, delimiter="|"),
    "json": lambda: json.dumps({"biographies": ROWS}, indent=2).encode(),
    "json-lines": lambda: "\n".join(map(json.dumps, ROWS)).encode(),
    "label-studio": lambda: label_studio(1),
    "ods": open_document,
    "xlsx": lambda: workbook(
        Notas=[["Hecho en 2020"]],
        Datos=[["Consejeros"], [], SPANISH, *spanish_rows(lambda year: datetime.date(year, 12, 31), lambda x: x)],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_imports_as_the_clean_file_does(take, project, form):
    other = Project.objects.create(slug="other")
    take(ROWS)
    take(FORMS[form](), into=other)
    assert corpus(other) == corpus(project)
    assert [row[3] for row in corpus(other)] == [row["bio"] for row in ROWS]


def test_label_studio_annotators_stay_apart(take, project):
    take(label_studio(1, {"email": "ana@example.org"}))
    assert [name for name, _tenths in corpus(project)[0][-1]] == ["ana@example.org", "label-studio-1"]


def test_merged_cell_holds_for_all_its_rows(take, project):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        (sheet := book.add_worksheet()).write_column(0, 1, ["bio", "Abogada.", "Auditor."])
        sheet.write(0, 0, "empresa")
        sheet.merge_range(1, 0, 2, 0, "Naviera Sur")
    take(file.getvalue())
    assert [found[1] for found in corpus(project)] == ["Naviera Sur"] * 2


def test_sheet_must_be_chosen_when_several_have_biographies(take, project):
    book = workbook(A=[["bio"], ["Abogada."]], B=[["bio"], ["Auditor."]])
    with pytest.raises(Refusal, match="sheets: A, B"):
        take(book)
    take(book, sheet="B")
    assert project.texts.get().content == "Auditor."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows"),
        (b"name,bio\n", "no rows"),
        (b"name,bio\nAna,\n", "No row has a biography"),
        (b'name,bio\nAna,"Abogada\nLuis,Auditor\n', "Row 2 has a quote"),
        (b"name,bio\nAna,Abogada, y juez\nLuis,Auditor\n", "row 2: It has more cells"),
        (b"name,notes\nAna,Abogada\n", "No column is named like a biography"),
        (b"bio,perfil\nAbogada,Auditora\n", "bio, perfil could each be"),
        (b"bio,F,L\nAbogada,0,1\n", "none for E/C, A/T/A, P, Ac"),
        (b"bio,sexo\nAbogada,M\n", "“M” is not plainly"),
        (b'[{"bio": "Abogada"}, {"bio"', "not valid JSON"),
        (b"[" * 100_000 + b"]", "not valid JSON"),
        (b"PK\x03\x04 cut short", "damaged"),
        (bytes(range(256)) * 9, "not a file of text"),
        ("bio\nCatedrático de Economía".encode("mac_roman"), "Macintosh"),
        (b"bio\n" + b"word " * 7000, "limit is 32,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(take, project, content, cause):
    with pytest.raises(Refusal, match=cause):
        take(content)
    assert not project.texts.exists()


def test_columns_can_be_chosen_and_joined(take, project):
    rows = [{"Nombre": "Ana", "Apellidos": "Gil Paz", "Antes": "Jueza.", "Ahora": "Socia.", "bio": "old"}]
    take(rows, columns={"Antes": "text", "Ahora": "text"})
    assert corpus(project)[0][0:4:3] == ("Ana Gil Paz", "Jueza.\nSocia.")
    with pytest.raises(Refusal, match="no column Luego"):
        take(rows, columns={"Luego": "name"})


def test_limits_are_refused_by_name(take, monkeypatch):
    far_corner = io.BytesIO()
    with xlsxwriter.Workbook(far_corner) as book:
        (sheet := book.add_worksheet()).write(0, 0, "bio")
        sheet.write(1_048_575, 16_383, "far")
    with pytest.raises(Refusal, match="too large to open"):
        take(far_corner.getvalue())
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(Refusal, match="Unpacked"):
        take(workbook(A=[["bio"], ["Abogada."]]))
    monkeypatch.setattr(grids, "MAX_ROWS", 1)
    with pytest.raises(Refusal, match="more than 1 rows"):
        take(ROWS)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(Refusal, match="larger than"):
        take(ROWS)


@pytest.mark.parametrize(
    "cell", ["2019", "2019.0", "2.019", "31/12/2019", "12/31/19", "2019-12-31 00:00:00", "20191231", "43830", "FY 2019"]
)
def test_year_is_found_in_any_date(cell):
    assert values.year(cell) == 2019


@pytest.mark.parametrize("cell", ["2019-2020", "2019/20", "19-12-20", "19", "pronto"])
def test_unclear_year_is_refused(cell):
    with pytest.raises(Refusal):
        values.year(cell)


@pytest.mark.parametrize(
    ("damaged", "mended"),
    [
        ("CatedrÃ¡tico de EconomÃ\xada", "Catedrático de Economía"),
        ("Consejo de admi-\nnistración", "Consejo de administración"),
        ("Director económico-\nfinanciero", "Director económico-financiero"),
        ("Socia de\nPágina 12 de 80\nun despacho", "Socia de\nun despacho"),
        ("O\ufb01cial\x00 mayor\r\n", "Oficial mayor"),
        ("SÃO PAULO, 1998-\n2004 -PNUD-\nAsesora", "SÃO PAULO, 1998-\n2004 -PNUD-\nAsesora"),
    ],
)
def test_cleaning_mends_damage_and_nothing_else(damaged, mended):
    assert cleaning.repair(damaged) == mended


AWKWARD = st.text(st.sampled_from("aAñÑéÃ©ßª½…“”€ﬁ_1 -,;|'\"\t\n\r\xad\u0301😀"), max_size=60)


@given(AWKWARD | st.text())
def test_repair_is_final_and_quick_search_words_are_the_usual_ones(text):
    assert cleaning.repair(repaired := cleaning.repair(text)) == repaired
    assert wordings.search_words(text) == searching.words(text)


@reuses_fixtures
@given(
    texts=st.lists(AWKWARD.map("Bio {}.".format), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_texts_are_read_back_as_they_were_written(tmp_path, texts, separator, encoding):
    rows = [{"nombre": "Ana", "bio": text} for text in texts]
    for content in (as_csv(rows, encoding, delimiter=separator), json.dumps(rows, ensure_ascii=False).encode(encoding)):
        (path := tmp_path / "any").write_bytes(content)
        assert read_table(path).rows == [["Ana", text] for text in texts]


JSON = st.recursive(
    st.none() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["data", "annotations", "result", "bio", "0"]), inner)
    ),
    max_leaves=8,
)


@reuses_fixtures
@given(st.binary() | AWKWARD.map(lambda text: f"bio,name\n{text}".encode()) | JSON.map(json.dumps).map(str.encode))
def test_any_bytes_give_texts_or_a_refusal(tmp_path, content):
    (path := tmp_path / "any").write_bytes(content)
    try:
        texts = texts_of(table := read_table(path))
    except Refusal:
        return
    assert len(texts) == len(table.rows)
