"""Cuts a text into words, and groups the words into pieces: sentences or lines of a bounded length."""

import math
import re
from itertools import pairwise

Span = tuple[int, int]
"""Start and end, in code points of the text as given."""

MOST_WORDS = 40
# The bound on a word keeps scripts without spaces, and pasted rubbish, in parts that an encoder can take.
WORD = re.compile(r"\S{1,60}")
LINE_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")
# A full stop after an initial or a short capitalised word ("D.", "Mr.", "S.A.", "Inc.") seldom ends a sentence.
ABBREVIATION = re.compile(r"\W*(?:[^\W\d_]{1,2}\.)+|\W*[A-Z][a-z]{2}\.")
TERMINATOR = re.compile(r"[.!?…。][\"'”’»)\]]*$")


def split(text: str) -> list[list[Span]]:
    """The words of each piece. A line break always ends a piece, so joined texts keep the pieces that they had."""
    sentences: list[list[Span]] = []
    previous = None
    for word in WORD.finditer(text):
        if previous is None or _starts_sentence(text, previous, word):
            sentences.append([])
        sentences[-1].append(word.span())
        previous = word
    return [piece for sentence in sentences for piece in _bounded(sentence)]


def words(text: str) -> list[tuple[str, ...]]:
    """As `split`, with the words themselves in place of their positions."""
    return [tuple(text[start:end] for start, end in piece) for piece in split(text)]


def _starts_sentence(text: str, previous: re.Match[str], word: re.Match[str]) -> bool:
    if LINE_BREAK.search(text, previous.end(), word.start()):
        return True
    if word[0][0].islower():
        return False
    return bool(TERMINATOR.search(previous[0])) and not ABBREVIATION.fullmatch(previous[0])


def _bounded(sentence: list[Span]) -> list[list[Span]]:
    parts = math.ceil(len(sentence) / MOST_WORDS)
    cuts = [len(sentence) * part // parts for part in range(parts + 1)]
    return [sentence[start:end] for start, end in pairwise(cuts)]
