"""Which names look like one. Each is compared only with the few that share a part of it, so time grows linearly."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from rapidfuzz.distance import OSA

from labeling.models import Proposal

PARTICLES = {"de", "del", "la", "las", "los", "el", "y", "i", "e", "van", "von", "the", "and", "co", "company"}
GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
NEIGHBOURS = 12  # In a large block, each name meets only this many, in alphabetical order.
MOST_FULLER_NAMES = 3  # A short name that fits more people than this says nothing of who it is.
MOST_WORDS = 6

Words = tuple[str, ...]
Pair = tuple[int, int]


def people(keys: Mapping[int, str], related: Iterable[Sequence[int]] = ()) -> dict[Pair, str]:
    """The reason for each pair of ids. Those in a `related` group have nearly the same biography."""
    words = {pk: _words(key) for pk, key in keys.items()}
    found = _resembling(words, least_words=2)
    for group in related:
        for first, second in _neighbours(sorted(group, key=words.__getitem__)):
            if sum(len(word) > 2 and word.isalpha() for word in set(words[first]) & set(words[second])) and (
                _numbers(words[first]) == _numbers(words[second])
            ):
                found.setdefault((min(first, second), max(first, second)), Proposal.Reason.TEXT)
    return found


def companies(keys: Mapping[int, str]) -> dict[Pair, str]:
    return _resembling({pk: _words(key) for pk, key in keys.items()}, least_words=1)


def _resembling(words: Mapping[int, Words], least_words: int) -> dict[Pair, str]:
    blocks = defaultdict[Hashable, list[int]](list)
    for pk in sorted(words, key=words.__getitem__):
        for block in set(_blocks(words[pk][:MOST_WORDS], least_words)):
            blocks[block].append(pk)
    pairs = {pair for block in blocks.values() if len(block) > 1 for pair in _neighbours(block)}
    found: dict[Pair, str] = {}
    fuller = defaultdict[int, list[Pair]](list)
    for pair in pairs:
        short, full = sorted(pair, key=lambda pk: (len(words[pk]), len("".join(words[pk]))))
        if _is_misspelling(words[short], words[full]):
            found[min(pair), max(pair)] = Proposal.Reason.SPELLING
        elif _is_shorter_form(words[short], words[full], least_words):
            fuller[short].append((min(pair), max(pair)))
    fitting = (pair for fits in fuller.values() if len(fits) <= MOST_FULLER_NAMES for pair in fits)
    return found | dict.fromkeys(fitting, Proposal.Reason.SHORTER)


def _words(key: str) -> Words:
    return tuple(word for word in key.split() if word not in PARTICLES) or (key,)


def _numbers(words: Words) -> list[str]:
    return [word for word in words if not word.isalpha()]


def _blocks(words: Words, least_words: int) -> Iterator[Hashable]:
    yield "".join(words)
    # A misspelling leaves the other words, and one end of its own, as they were.
    for position, word in enumerate(words):
        others = words[:position] + words[position + 1 :]
        yield others, word[:2]
        yield others, word[-2:]
    # A shorter form keeps two of the words, or an initial and a word.
    yield from combinations((word for word in words if len(word) > 1), 2)
    yield from ((words[0][0], *words[position:]) for position in range(1, len(words)))
    if least_words == 1:
        yield from words


def _neighbours(block: Sequence[int]) -> Iterator[Pair]:
    for position, first in enumerate(block):
        for second in block[position + 1 : position + 1 + NEIGHBOURS]:
            yield first, second


def _is_misspelling(first: Words, second: Words) -> bool:
    if "".join(first) == "".join(second):
        return True
    if len(first) != len(second):
        return False
    differing = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    if len(differing) != 1:
        return False
    a, b = differing[0]
    length = min(len(a), len(b))
    return length > 3 and (a + b).isalpha() and OSA.distance(a, b) <= 1 + (length > 9)


def _is_shorter_form(short: Words, full: Words, least_words: int) -> bool:
    """Every word of the shorter is in the fuller, in order, whole or as an initial."""
    if len(short) < least_words or _numbers(short) != _numbers(full):
        return False
    remaining = iter(full)
    fits = all(any(word in (other, other[0]) or other == word[0] for other in remaining) for word in short)
    whole = sum(len(word) > 1 and word in full and word not in GENERATIONS for word in short)
    return fits and whole >= min(least_words, len(short) - 1 or 1)
