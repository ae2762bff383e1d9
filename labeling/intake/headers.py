"""The headers that people give their columns, in Spanish and in English."""

import re

from labeling.searching import fold

SYNONYMS = {
    "id": "id, identificador, identifier, bio id, biography id, id biografia",
    "name": "name, nombre, director, consejero, consejera, consejero/a, director name, full name, nombre completo, "
    "nombre y apellidos, apellidos y nombre, apellidos nombre, nombre consejero, nombre del consejero, first name, "
    "given name, nombres, person, persona, nombre o denominacion social del consejero",
    "surname": "surname, surnames, last name, family name, apellido, apellidos, apellido 1, apellido 2, "
    "primer apellido, segundo apellido",
    "company": "company, empresa, sociedad, compania, entidad, firm, company name, nombre empresa, "
    "nombre de la empresa, denominacion social, razon social, issuer, emisor",
    "nif": "nif, cif, nif/cif, cif/nif, tax id, nif empresa, cif empresa",
    "sector": "sector, industry, industria",
    "isin": "isin, codigo isin, isin code",
    "year": "year, ano, anio, anyo, ejercicio, fiscal year, ano fiscal",
    "date": "date, fecha, fecha de cierre, fecha fin de ejercicio, year end",
    "gender": "gender, sex, genero, sexo",
    "director_type": "director type, type of director, tipo consejero, tipo de consejero, tipo, categoria, "
    "categoria del consejero",
    "text": "bio, biography, biografia, text, texto, perfil, profile, perfil profesional, cv, curriculum, "
    "curriculum vitae, semblanza, bio text, resena",
    "text_part": "education, experience, career, formacion, formacion academica, educacion, estudios, experiencia, "
    "experiencia profesional, professional experience, trayectoria, trayectoria profesional",
    "split": "split, particion, conjunto",
    "annotator": "annotator, anotador, anotadora, expert, experto, evaluador, rater",
    "assisted": "assisted",
    "saved_at": "saved at",
}
# For the default dimensions. D/C and A/C/F are what the papers' research group writes.
DIMENSION_SYNONYMS = {
    "F": "financiero, financiera",
    "E/C": "D/C, directivo/consultor, ejecutivo/consultor",
    "A/T/A": "A/C/F, auditor/contable/fiscal, auditoria/contabilidad/fiscal",
    "L": "juridico, juridica",
    "P": "politico, politica",
    "Ac": "academico, academica",
}


def plain(header: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", fold(header[:200]))


def _by_spelling(synonyms: dict[str, str]) -> dict[str, str]:
    return {plain(spelling): meaning for meaning, spellings in synonyms.items() for spelling in spellings.split(",")}


MEANINGS = _by_spelling(SYNONYMS)
DIMENSION_KEYS = _by_spelling(DIMENSION_SYNONYMS)
