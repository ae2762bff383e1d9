"""When two spellings are one name. Anything looser is only proposed, for a person to confirm."""

import re

from labeling.models import Gender
from labeling.searching import fold

HONORIFICS = {"don", "dona", "dna", "d", "da", "sr", "sra", "srta", "senor", "senora", "excmo", "excma", "ilmo", "ilma"}
HONORIFICS |= {"dr", "dra", "prof", "mr", "mrs", "ms", "miss", "sir", "dame"}
DEGREES = {"phd", "md", "mph", "mba", "cpa", "cfa", "jd", "esq", "obe", "cbe"}
# These tell a son from his father, so they are part of the name; but a comma before one is no inversion.
SUFFIXES = {"jr", "sr", "ii", "iii", "iv", "sa", "sl"}
MARIA = re.compile(r"\b[Mm]\.?[ªᵃ]\.?|\bM\.a\b")
WORD = re.compile(r"[^\W_]+")
COURTESY = re.compile(r"(?:(don)|doña|dona|dña\.?|d\.?ª\.?)\s+(?=\S+\s+\S)", re.IGNORECASE)
LEGAL_FORM = re.compile(
    r"(?: (?:s ?a(?: ?u)?|s ?m ?e|sociedad anonima(?: unipersonal)?|inc|incorporated|corp|corporation|plc|ltd))+$"
)


def person_key(name: str) -> str:
    """Without case, accents, punctuation, honorifics and degrees, and with "Surnames, Name" turned round."""
    spelled_out = MARIA.sub(" maria ", name).replace(".ª", "ª")
    parts = [WORD.findall(part) for part in fold(spelled_out).split(",")]
    suffixes: list[str] = []
    while len(parts) > 1 and (last := "".join(parts[-1])) in DEGREES | SUFFIXES | {""}:
        suffixes = [last] * (last in SUFFIXES) + suffixes
        parts.pop()
    if len(parts) == 2:
        parts = [parts[1], _without_honorifics(parts[0], 1)]
    words = _without_honorifics([word for part in parts for word in part], 2)
    return " ".join(words + suffixes) or name


def _without_honorifics(words: list[str], least: int) -> list[str]:
    """Don Thompson keeps his first name."""
    while len(words) > least and words[0] in HONORIFICS:
        words = words[1:]
    return words


def company_key(name: str) -> str:
    return LEGAL_FORM.sub("", " ".join(WORD.findall(fold(name)))) or name


def gender_of(name: str) -> str:
    """From DON or DOÑA. "D." is written for women too."""
    courtesy = COURTESY.match(name)
    return (Gender.MALE.value if courtesy[1] else Gender.FEMALE.value) if courtesy else ""


def without_courtesy(name: str) -> str:
    return name[courtesy.end() :] if (courtesy := COURTESY.match(name)) else name
