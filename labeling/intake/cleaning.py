"""Repairs what extraction and careless saving do to a text. The biography keeps the original."""

import re
import unicodedata

from labeling.searching import ACCENTS

# Control characters, soft hyphens, zero-width spaces and halves of surrogate pairs.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
LINE_END = re.compile("\r+\n?|[\x0b\x0c\u2028\u2029]|_x000D_\n?")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
SIGNS_OF_MOJIBAKE = ("Ã", "Â", "â", "√", "ð")
PAGE_RESIDUE = re.compile(
    r"\n[ \t]*(?:p[áa]g(?:ina|e|\.)? ?\d{1,4}(?: ?(?:de|of|/) ?\d{1,4})?|- \d{1,3} -|\d{1,3} / \d{1,3}"
    r"|informe anual de gobierno corporativo|de las sociedades an[óo]nimas cotizadas|table of contents)[ \t]*(?=\n|\Z)",
    re.IGNORECASE,
)
BROKEN_WORD = re.compile(r"\b([^\W\d_]{2,})- ?\n *(?=([^\W\d_]{2,}))")
# The hyphen belongs to words such as económico-financiero and non-executive.
FIRST_OF_A_COMPOUND = re.compile(r"\w{3,}(?:ico|ivo|ero)|non|self|well|hispano|franco|anglo", re.IGNORECASE)
ENDINGS = {"mente", "res", "nes"}


def repair(text: str) -> str:
    """Repairing a repaired text changes nothing, so an export imports to the same texts."""
    while (repaired := _repair_once(text)) != text:
        text = repaired
    return text


def one_line(cell: str) -> str:
    return " ".join(repair(cell).split())


def _repair_once(text: str) -> str:
    if any(map(text.__contains__, SIGNS_OF_MOJIBAKE)):
        import ftfy  # Slow to import, and the web process seldom needs it.

        text = ftfy.fix_encoding(text)
    if not text.replace("\n", "").isprintable() or "_x000D_" in text:
        text = INVISIBLE.sub("", LINE_END.sub("\n", text.replace("\xad\n", "")))
    if not unicodedata.is_normalized("NFKC", text):
        text = (unicodedata.normalize("NFC", text) if ACCENTS.search(text) else text).translate(LIGATURES)
    if "\n" in text:
        text = PAGE_RESIDUE.sub("", f"\n{text}")
        if "-\n" in text or "- \n" in text:
            text = BROKEN_WORD.sub(_rejoin, text)
    return text.strip()


def _rejoin(broken: re.Match[str]) -> str:
    left, right = broken.groups()
    if not right.islower():  # The next item of a list, as likely as not.
        return broken[0]
    is_compound = left.isupper() or (FIRST_OF_A_COMPOUND.fullmatch(left) and right not in ENDINGS)
    return f"{left}-" if is_compound else left
