"""Search that ignores accents and case, and works alike on SQLite and PostgreSQL."""

import re
import unicodedata

from django.db.models import Q

MAX_TERMS = 10
ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"\w+")


def fold(text: str) -> str:
    return ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def words(text: str) -> str:
    """Each folded word once, in order: what a `search` column holds."""
    return " ".join(dict.fromkeys(WORD.findall(fold(text))))


def terms(query: str) -> list[str]:
    return words(query).split()[:MAX_TERMS]


def matching(query: str) -> Q:
    """Every word of the query is found in the row's `search` column."""
    return Q(*(("search__contains", term) for term in terms(query)))
