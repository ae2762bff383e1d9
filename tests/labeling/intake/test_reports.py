import copy
import io
import random
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.platypus import Paragraph

from jobs.errors import Refusal
from labeling.intake import erasure, extracts, limits
from labeling.intake.cnmv import lines, pdf, sections, tabular
from tests.labeling.intake.files import notes
from tests.labeling.intake.typesetting import EXECUTIVE, INDEPENDENTS, PROPRIETARY, build, report

TWO = dict(list(INDEPENDENTS.items())[:2])


def extracted(folder, content):
    (path := folder / "report.pdf").write_bytes(content)
    return pdf.extract(str(path), 100, str(folder))


def independents(document):
    return {row.name: " ".join(row.text.split()) for row in document.profiles if row.director_type == "independent"}


@pytest.mark.parametrize(
    ("layout", "style"),
    [
        (2006, {}),
        (2006, {"ruled": False, "font": "Times-Roman"}),
        (2006, {"ruled": False, "align": "BOTTOM"}),
        (2012, {}),
        (2012, {"colon": ":", "font": "Times-Roman"}),
        (2018, {"align": "MIDDLE"}),
        (2018, {"ruled": False}),
        (2018, {"ruled": False, "align": "MIDDLE"}),
    ],
)
def test_each_layout_gives_every_profile_whole(tmp_path, layout, style):
    document = sections.parse(extracted(tmp_path, report(layout, **style)))
    assert independents(document) == INDEPENDENTS
    assert (document.company, document.nif, document.year) == ("ELÉCTRICA DEL NORTE, S.A.", "A-00000017", 2019)
    assert document.totals["independent"] == 5
    others = [(row.name, row.text, row.director_type) for row in document.profiles[:-5]]
    expected = [(EXECUTIVE[0], EXECUTIVE[2], "executive"), (PROPRIETARY[0], PROPRIETARY[2], "proprietary")]
    assert others == (expected if layout == 2018 else [])


def ruled_page(number, *rows):
    """Each row is a name and its profile's lines. The name is set level with the middle one."""
    words, across, top = [], [[98, 50, 500]], 100
    for name, *profile in rows:
        for position, line in enumerate(profile):
            words.append([line, 200, 400, top, top + 9])
            words += [[name, 60, 150, top, top + 9]] if name and position == len(profile) // 2 else []
            top += 11
        across.append([top + 1, 50, 500])
        top += 6
    return lines.lines_of({"number": number, "words": words, "across": across, "down": []})


def profiles_in(*pages):
    rows = tabular.rows([line for page in pages for line in page], needs_header=False)
    return [(lines.name_in(row.name), *(line.text for line in row.profile)) for row in rows]


ANA, LUIS = ("DOÑA ANA GIL", "Abogada."), ("DON LUIS REY", "Notario.")
EVA = ("DOÑA EVA SANZ", "Economista.", "Fue ministra", "y diputada.")


def test_ruled_row_that_opens_a_page_keeps_the_lines_above_its_name():
    assert profiles_in(ruled_page(1, ANA, LUIS), ruled_page(2, EVA)) == [ANA, LUIS, EVA]


def test_ruled_row_that_begins_at_the_foot_of_a_page_takes_its_name_from_the_next():
    pages = ruled_page(1, ANA, EVA, ("", "Registrador y")), ruled_page(2, LUIS)
    assert profiles_in(*pages) == [ANA, EVA, (LUIS[0], "Registrador y", LUIS[1])]


def test_report_imports_with_company_gender_type_and_page(take, project, django_capture_on_commit_callbacks):
    source = take(report(2018, people=TWO, copies=2))
    marta = project.biographies.get(director__name="MARTA IBÁÑEZ PEÑA")
    assert (marta.gender, marta.director_type, marta.year, marta.source_page) == ("female", "independent", 2019, 3)
    assert (marta.company.nif, source.counts["added"], source.counts["warning"]) == ("A00000017", 4, 0)
    assert extracts.has_picture(source, marta.source_file, 3)
    with django_capture_on_commit_callbacks(execute=True):
        erasure.forget(project, marta.director)
    assert not extracts.has_picture(source, marta.source_file, 3)


def test_zip_reports_each_file_and_a_total_that_differs(take, project):
    scan, archive = io.BytesIO(), io.BytesIO()
    Image.new("L", (200, 300), 200).save(scan, "PDF")
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("../2010.pdf", report(2012, people=TWO, year=2010, total=3))
        files.writestr("scan.pdf", scan.getvalue())
        files.writestr("other.pdf", build([Paragraph("Cuentas anuales consolidadas del ejercicio 2019")]))
        files.writestr("cut.pdf", b"%PDF-1.4 and no more")
        files.writestr("__MACOSX/._scan.pdf", b"junk")
    source = take(archive.getvalue(), skip_refused=True)
    causes = [cause for _row, cause in notes(source, "refused")]
    assert ["damaged" in causes[0], "three layouts" in causes[1], "scan" in causes[2]] == [True] * len(causes)
    assert notes(source, "warning") == [(None, "Independent: 2 found, but the report's own total is 3.")]
    assert project.biographies.count() == 2


def test_too_many_pages_are_refused(take, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(Refusal, match="more than 2 pages"):
        take(report(2012, people=TWO))


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    styles = [(2006, True), (2012, True), (2018, True), (2018, False)]
    return [extracted(folder, report(layout, ruled=ruled, people=TWO)) for layout, ruled in styles]


def disturbed(sample, generator):
    """Words and rules dropped, moved, repeated and exchanged."""
    sample = copy.deepcopy(sample)
    for page in sample["pages"]:
        words = page["words"]
        for _change in range(generator.choice([1, 5, 40])):
            word, other = generator.choice(words), generator.choice(words)
            match generator.randrange(5):
                case 0:
                    words[:] = [kept for kept in words if kept[3] != word[3]] or words
                case 1:
                    word[0], other[0] = other[0], word[0]
                case 2:
                    word[1:] = [place + generator.uniform(-40, 40) for place in word[1:]]
                case 3:
                    words.append([generator.choice(["Perfil", "DON", "-", "7", "Nombre", "²"]), *other[1:]])
                case 4:
                    rules = page[generator.choice(["across", "down"])]
                    rules[generator.randint(0, len(rules)) :] = [[generator.uniform(0, 800) for _ in range(3)]]
    return sample


@settings(max_examples=200)
@given(which=st.integers(0, 3), seed=st.integers())
def test_disturbed_pages_never_crash_the_parser_or_give_words_that_are_not_there(samples, which, seed):
    sample = disturbed(samples[which], random.Random(seed))
    letters = {letter for page in sample["pages"] for word in page["words"] for letter in word[0]} | {" ", "\n"}
    for profile in sections.parse(sample).profiles:
        assert profile.name
        assert set(profile.name + profile.text) <= letters
