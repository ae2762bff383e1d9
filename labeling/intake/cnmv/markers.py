"""The form's fixed wording, without case, accents, spaces or punctuation, as typesetters vary all four."""

import re
import unicodedata

TITLES = {
    "consejerosejecutivos": "executive",
    "consejerosexternosdominicales": "proprietary",
    "consejerosdominicales": "proprietary",
    "consejerosexternosindependientes": "independent",
    "consejerosindependientes": "independent",
    "otrosconsejerosexternos": "other",
}
TITLE = re.compile(rf"(?:[a-z]?\d*)({'|'.join(TITLES)})(?:cont|continuacion)?")
TOTAL = re.compile(r"n(?:umero|o)totalde(?:otros)?consejeros")
COVER = re.compile("datosidentificativosdelemisor|fechafindel?ejercicio")


def squeezed(text: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())
