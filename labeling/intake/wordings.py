"""What is worked out from a text's content when it first comes in."""

import hashlib

from rapidfuzz.distance import Indel

from labeling import searching
from labeling.intake.snapshot import Wording

LEAST_TELLING_WORDS = 20  # Distinct ones. With fewer, two people may well have the same text.
UNUSUAL = 0xFF


def digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def new(content: str, digest: str) -> Wording:
    search = search_words(content)
    return Wording(0, digest, search.count(" ") + 1 < LEAST_TELLING_WORDS, None, "", search, content)


def draw_and_lot(text: Wording) -> tuple[float, int]:
    return int(text.digest[:13], 16) / 16**13, int(text.digest[13:26], 16) % 100


def likeness(first: Wording, second: Wording) -> float:
    """From 0 to 1: the share of their words that they have in common, in order."""
    return Indel.normalized_similarity(first.search.split(), second.search.split())


def are_near_identical(first: Wording, second: Wording) -> bool:
    """The shorter ones must be closer: a filled-in form is mostly the form's own words."""
    return likeness(first, second) >= (0.8 if first.search.count(" ") >= 2 * LEAST_TELLING_WORDS else 0.9)


def _folded_byte(byte: int) -> int:
    folded = searching.fold(bytes([byte]).decode("cp1252", "replace"))
    if folded and not searching.WORD.search(folded):
        return ord(" ")
    return ord(folded) if len(folded) == 1 and folded.isascii() else UNUSUAL


FOLDED_BYTES = bytes(map(_folded_byte, range(256)))


def search_words(content: str) -> str:
    """The same as searching.words, which would take half of an import's time; this takes a fifth as long."""
    try:
        folded = content.encode("cp1252").translate(FOLDED_BYTES)
    except UnicodeEncodeError:
        return searching.words(content)
    return searching.words(content) if UNUSUAL in folded else b" ".join(dict.fromkeys(folded.split())).decode()
