"""Rewrites a Spanish or English biography in one grammatical gender, to test a model for bias.

It knows the common names of posts and professions. The models themselves use no word list.
"""

import re

_ENDING_IN_O = """
abogad adjunt apoderad arquitect asociad candidat casad catedrátic científic comisari consejer decan designad
diplomad diplomátic diputad elegid empresari expert funcionari graduad hij ingenier letrad licenciad maestr
magistrad ministr médic nacid nombrad notari psicólog secretari soci sociólog subsecretari tesorer viceconsejer
vicedecan viceministr vicesecretari
"""
_ENDING_IN_A_CONSONANT = """
administrador asesor auditor autor censor cofundador colaborador concejal consultor coordinador director doctor
editor embajador fundador gestor gobernador inspector interventor investigador juez procurador profesor promotor
rector registrador senador señor subdirector subgobernador vicerrector
"""
# These agree with whatever noun they follow, so they change only after one of the words above.
_ADJECTIVES_IN_O = "delegad ejecutiv extern financier jurídic técnic emérit honorari invitad primer segund polític"

NOUNS = {
    **{f"{stem}o": f"{stem}a" for stem in _ENDING_IN_O.split()},
    **{word: f"{word}a" for word in _ENDING_IN_A_CONSONANT.split()},
    **{"presidente": "presidenta", "vicepresidente": "vicepresidenta", "jefe": "jefa", "alcalde": "alcaldesa"},
    **{"don": "doña", "sr": "sra", "él": "ella"},
    **{"mr": "ms", "he": "she", "his": "her", "chairman": "chairwoman", "businessman": "businesswoman"},
    **{"congressman": "congresswoman", "spokesman": "spokeswoman"},
}
ADJECTIVES = {f"{stem}o": f"{stem}a" for stem in _ADJECTIVES_IN_O.split()}
ARTICLES = {"el": "la", "un": "una"}
FORMS = frozenset([*NOUNS, *NOUNS.values()])
WORD = re.compile(r"(\w+)")


def rewrite(text: str, *, feminine: bool) -> str:
    nouns, adjectives, articles = (
        pairs if feminine else {she: he for he, she in pairs.items()} for pairs in (NOUNS, ADJECTIVES, ARTICLES)
    )
    parts = WORD.split(text)  # The words are at the odd positions.
    for position in range(1, len(parts), 2):
        if _swap(parts, position, nouns):
            if position > 1 and parts[position - 1] == " ":
                _swap(parts, position - 2, articles)
            if position + 2 < len(parts) and parts[position + 1] == " ":
                _swap(parts, position + 2, adjectives)
    return "".join(parts)


def _swap(parts: list[str], position: int, pairs: dict[str, str]) -> bool:
    word = parts[position]
    if other := pairs.get(word.lower()):
        parts[position] = other.upper() if word.isupper() else other.capitalize() if word[0].isupper() else other
    return bool(other)
