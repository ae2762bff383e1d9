"""Reconstructions of the CNMV's report, with invented people, in each layout and in several styles."""

import io

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from tests.labeling.intake.files import long_text

INDEPENDENTS = {
    "DOÑA MARTA IBÁÑEZ PEÑA": "Abogada del Estado en excedencia. Socia de un despacho de Madrid desde 1998.",
    "DON ÍÑIGO FRANCISCO JAVIER MUÑOZ-ARRIETA DE LA TORRE": "Censor jurado de cuentas.",
    "DON ANDRÉS CAÑETE RÍOS": long_text("over two pages", 420),
    "DOÑA NÚRIA SOLÉ QUERALT": long_text("short", 70),
    "DON LUIS PARDO GIL": long_text("last", 120),
}
EXECUTIVE = ("DON RAMÓN VIDAL SOTO", "CONSEJERO DELEGADO", "Ingeniero de Caminos. Dirige la sociedad desde 2001.")
PROPRIETARY = ("CARTERA DEL SUR, S.L.", "FUNDACIÓN EJEMPLO", "Representada por su administradora, economista.")
NAME = "Nombre o denominación social del consejero"
POST = "Cargo en el organigrama de la sociedad"
SHAREHOLDER = "Nombre o denominación del accionista significativo a quien representa"
COMMITTEE = "Comisión que ha propuesto su nombramiento"
TITLE = "CONSEJEROS EXTERNOS INDEPENDIENTES"


def report(
    layout, *, ruled=True, align="TOP", font="Helvetica", colon="", copies=1, total=None, year=2019, people=None
):
    """`layout` is 2006, 2012 or 2018."""
    people = people or INDEPENDENTS
    style = ParagraphStyle("plain", fontName=font, fontSize=9, leading=11)

    def text(content):
        return Paragraph(content.replace("MUÑOZ-", "MUÑOZ-<br/>"), style)

    def table(rows, widths, repeated=0, title=None):
        commands = [("VALIGN", (0, 0), (-1, -1), align), *[("GRID", (0, 0), (-1, -1), 0.5, colors.grey)] * ruled]
        if title:
            rows, commands = [[title] + [""] * (len(widths) - 1), *rows], [*commands, ("SPAN", (0, 0), (-1, 0))]
        cells = [[text(cell) for cell in row] for row in rows]
        return Table(cells, widths, style=commands, repeatRows=repeated, spaceAfter=12)

    def in_parts(name, profile):
        """The form goes on in a row with no name."""
        words = profile.split()
        return [(name * (not start), " ".join(words[start : start + 300])) for start in range(0, len(words), 300)]

    parts = [part for name, profile in people.items() for part in in_parts(name, profile)]
    totals = [
        ["Número total de consejeros independientes", str(total or len(people))],
        ["% total del consejo", "45,45"],
    ]
    if layout == 2018:
        section = [
            table([[NAME, POST, "Perfil"], EXECUTIVE], [130, 110, 210], 2, "CONSEJEROS EJECUTIVOS"),
            table([["Número total de consejeros ejecutivos", "1"]], [300, 60]),
            table([[NAME, SHAREHOLDER, "Perfil"], PROPRIETARY], [130, 110, 210], 2, "CONSEJEROS EXTERNOS DOMINICALES"),
            table([["Número total de consejeros dominicales", "1"]], [300, 60]),
        ]
        # Where a row goes on, the page ends.
        pages = [[]]
        for name, profile in parts:
            pages += [[]] * (not name)
            pages[-1].append([name, profile])
        for rows in pages:
            section += [table([[NAME, "Perfil"], *rows], [140, 310], 2, TITLE), PageBreak()]
        section[-1] = table(totals, [300, 60])
    else:
        section = [
            text("CONSEJEROS EJECUTIVOS"),
            table([[NAME, COMMITTEE, "Cargo"], [EXECUTIVE[0], "", EXECUTIVE[1]]], [150] * 3),
            text(TITLE),
            Spacer(0, 8),
        ]
        if layout == 2006:
            rows = [[name, "COMISIÓN DE NOMBRAMIENTOS" * bool(name), profile] for name, profile in parts]
            section.append(table([[NAME, COMMITTEE, "Perfil"], *rows], [125, 105, 220], 1))
        for name, profile in people.items() if layout == 2012 else ():
            section += [text(f"Nombre o denominación del consejero{colon}"), text(name), text(f"Perfil{colon}")]
            section += [text(profile), Spacer(0, 8)]
        section.append(table(totals, [300, 60]))
    section += [text("OTROS CONSEJEROS EXTERNOS"), text("Indique las variaciones que se hayan producido."), PageBreak()]
    cover = [
        text("DATOS IDENTIFICATIVOS DEL EMISOR"),
        table([["Fecha fin del ejercicio de referencia:", f"31/12/{year}"], ["C.I.F.:", "A-00000017"]], [250, 150]),
        text("Denominación Social:"),
        text("ELÉCTRICA DEL NORTE, S.A."),
        text("Domicilio social: Calle Mayor 1, Madrid"),
        PageBreak(),
    ]
    return build([*cover, text(long_text("ownership", 40)), PageBreak(), *section], copies)


def build(story, copies=1):
    def furnish(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(300, 800, "INFORME ANUAL DE GOBIERNO CORPORATIVO")
        canvas.drawString(72, 40, f"Eléctrica del Norte · Gobierno corporativo · {document.page}")

    file = io.BytesIO()
    SimpleDocTemplate(file, pagesize=A4, invariant=True).build(story, onFirstPage=furnish, onLaterPages=furnish)
    if copies == 1:
        return file.getvalue()
    import pypdfium2

    joined, twice = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _copy in range(copies):
        joined.import_pages(pypdfium2.PdfDocument(file.getvalue()))
    joined.save(twice)
    return twice.getvalue()
