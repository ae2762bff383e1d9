"""Concatenation Augmentation (Vaca et al. 2025): join two texts and combine their scores."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

TERMINATORS = ".!?…。"
CLOSING_MARKS = "\"'”’»)]"
LOGIT_CLIP = 0.01


def union(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """a + b - ab: the paper's construction with g(z) = 1 - exp(-z), whose neutral score is 0."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    return first + second - first * second


def logit_sum(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """The paper's Eq. 3, whose neutral score is 0.5. Clipped, because (1, 0) would be 0/0."""
    first, second = (np.clip(np.asarray(scores, dtype=float), LOGIT_CLIP, 1 - LOGIT_CLIP) for scores in (a, b))
    return first * second / (1 - first * (1 - second) - second * (1 - first))


OPERATORS: dict[str, Callable[[ArrayLike, ArrayLike], NDArray[np.float64]]] = {"ca": union, "ca-logit": logit_sum}


def terminated(text: str) -> str:
    text = text.rstrip()
    return text if text.rstrip(CLOSING_MARKS).endswith(tuple(TERMINATORS)) else text + "."


def join(first: str, second: str) -> str:
    return f"{terminated(first)}\n{terminated(second)}"


def draw_pairs(
    groups: Sequence[Hashable], count: int, seed: int, taken: Collection[tuple[int, int]] = ()
) -> list[tuple[int, int]]:
    """Up to `count` pairs of positions from different groups. Neither order of a pair comes twice or is in `taken`."""
    return list(islice(_shuffled_pairs(groups, seed, taken), count))


def _shuffled_pairs(
    groups: Sequence[Hashable], seed: int, taken: Collection[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    generator = random.Random(seed)
    seen = {frozenset((a, b)) for a, b in taken if groups[a] != groups[b]}
    possible = (len(groups) ** 2 - sum(size**2 for size in Counter(groups).values())) // 2
    while len(seen) < possible:
        a, b = generator.randrange(len(groups)), generator.randrange(len(groups))
        if groups[a] != groups[b] and frozenset((a, b)) not in seen:
            seen.add(frozenset((a, b)))
            yield a, b
