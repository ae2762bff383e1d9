"""Finds the pairs of texts that may be near-identical, in time linear in their number, by MinHash."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from labeling.intake.snapshot import Wording

BANDS, HASHES_A_BAND = 16, 3
NEIGHBOURS = 3  # Links are transitive, so a text need not be paired with every other in a large bucket.
LEAST_AGREEMENT = 0.3
BATCH = 500  # Small enough for its hashes to stay in the processor's cache.
MIX = np.uint64(0x9E3779B97F4A7C15)
MULTIPLIERS = np.array([pow(0x2C9277B5, n + 1, 2**32) for n in range(BANDS * HASHES_A_BAND)], np.uint32)


def candidates(texts: Sequence[Wording]) -> list[tuple[Wording, Wording]]:
    """Pairs of long texts of which at least one is new."""
    long = [text for text in texts if not text.generic and text.search]
    is_new = np.array([not text.pk for text in long])
    if not is_new.any():
        return []
    signatures = np.hstack([_signatures(long[start : start + BATCH]) for start in range(0, len(long), BATCH)])
    found = []
    for band in signatures.reshape(BANDS, HASHES_A_BAND, -1):
        buckets = np.zeros(len(long), np.uint64)
        for hashes in band:
            buckets = (buckets + hashes) * MIX
        order = np.argsort(buckets, kind="stable")
        for distance in range(1, NEIGHBOURS + 1):
            first, second = order[:-distance], order[distance:]
            together = (buckets[first] == buckets[second]) & (is_new[first] | is_new[second])
            found.append(first[together] * len(long) + second[together])
    first, second = np.divmod(np.unique(np.concatenate(found)), len(long))
    agreement = np.zeros(len(first), np.uint8)
    for hashes in signatures:
        agreement += hashes[first] == hashes[second]
    likely = agreement >= LEAST_AGREEMENT * len(signatures)
    return [(long[a], long[b]) for a, b in zip(first[likely].tolist(), second[likely].tolist(), strict=True)]


def _signatures(texts: Sequence[Wording]) -> NDArray[np.uint32]:
    """A column for each text. What is hashed is the twelve bytes from the start of each word."""
    padding = b"." * 12
    encoded = [b" " + text.search.encode() + padding for text in texts]
    data = b"".join(encoded)
    spaces = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(" "))
    first_words = np.searchsorted(spaces, np.cumsum([0, *map(len, encoded[:-1])]))
    eight_bytes = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    mixed = eight_bytes[spaces + 1] * MIX
    mixed = ((mixed ^ (mixed >> np.uint64(29))) + eight_bytes[spaces + 5]) * MIX
    shingles = (mixed >> np.uint64(32)).astype(np.uint32)
    return np.stack([np.minimum.reduceat(shingles * multiplier, first_words) for multiplier in MULTIPLIERS])
