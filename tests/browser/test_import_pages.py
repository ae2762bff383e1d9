"""From a messy file and a report to a tidy corpus, in the browser."""

import re

from playwright.sync_api import expect

from tests.labeling.intake.files import as_csv, row, scores
from tests.labeling.intake.typesetting import INDEPENDENTS, NAME, TITLE

ROWS = [
    row("José García López") | scores(0.7),
    row("José García", year=2018, bio="CatedrÃ¡tico."),
    row("Eva Sanz Oliu") | scores(0.75),
]


def upload(page, name, content):
    page.get_by_label("Files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Preview").click()
    page.wait_for_url(re.compile(r"imports/\d+/"))


def test_manager_maps_a_column_imports_merges_and_undoes(visit, manager, project, work, serious_findings):
    page = visit(manager, "/p/default/imports/")
    findings = serious_findings(page)
    upload(page, "bios.csv", as_csv(ROWS).replace(b",bio,", b",notas,", 1))
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    page.get_by_label("notas").select_option("text")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(page.get_by_role("row", name="Refused")).to_contain_text("Row 4")
    findings += serious_findings(page)
    page.get_by_role("button", name="Import all but the refused").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    page.get_by_role("link", name="Check aliases").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(page.get_by_text("1 pair to check")).to_be_visible()
    findings += serious_findings(page)
    page.get_by_role("button", name="Merge under this name").first.click()
    expect(page.get_by_text("No names to check")).to_be_visible()
    assert project.directors.get().name == "José García López"
    page.get_by_role("link", name="Cleaning").click()
    page.get_by_role("link", name="Repaired").click()
    expect(page.locator("ins")).to_have_text("Catedrático")
    assert findings + serious_findings(page) == []


def test_report_that_a_browser_typeset_is_shown_beside_its_page(visit, new_page, manager, project, work):
    """Chromium breaks rows across pages and repeats the header, unlike the other tests' typesetter."""
    people = INDEPENDENTS | {"DOÑA EVA SANZ OLIU": " ".join(INDEPENDENTS.values())}
    rows = "".join(f"<tr><td>{name}</td><td>{profile}</td></tr>" for name, profile in people.items())
    typesetter = new_page()
    typesetter.set_content(
        "<style>table {border-collapse: collapse} td, th {border: 1px solid; padding: 6px; vertical-align: top}</style>"
        "<p>FECHA FIN DE EJERCICIO: 31/12/2020<p>CIF: A00000017<p>Denominación social: NAVIERA SUR, S.A."
        f"<table style='break-before: page'><thead><tr><th colspan=2>{TITLE}<tr><th width=30%>{NAME}<th>Perfil</thead>"
        f"{rows}</table><p>Número total de consejeros independientes 6"
    )
    page = visit(manager, "/p/default/imports/")
    upload(page, "2020.pdf", typesetter.pdf(display_header_footer=True, margin={"top": "2cm", "bottom": "2cm"}))
    work()
    expect(page.get_by_text("Independent 6/6")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    texts = project.biographies.order_by("pk").values_list("text__content", flat=True)
    assert [" ".join(text.split()) for text in texts] == list(people.values())
    page.get_by_role("row", name="MARTA").get_by_role("link").click()
    expect(page.get_by_role("img", name="Page 2")).to_have_js_property("naturalWidth", 1000)
