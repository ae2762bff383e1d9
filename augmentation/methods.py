"""The papers' ways of making more training examples out of the scored ones."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from augmentation.concatenation import OPERATORS, draw_pairs, join
from jobs.errors import Refusal

METHODS = ("none", "ca", "ca-logit", "lsr", "wmix", "paraphrase")
SMOOTHING = 0.1
MIX_ALPHA = 1.0  # Beta(1, 1), the 2025 paper's choice.
FAILURES_IN_A_ROW = 20  # One bad paraphrase is skipped, but this many mean that the model cannot do it.

Rewrite = Callable[[str, int], str]
"""Paraphrases a text for its first turn, 0, or a later one. Each turn should give other words."""


class UnusableAnswer(Refusal):
    """The paraphraser works, but its answer for this text is no paraphrase. Other texts may fare better."""


@dataclass(frozen=True)
class Generated:
    """A generated example. `parents` are positions in the texts that it was made from."""

    kind: Literal["concatenation", "copy", "mix", "paraphrase"]
    parents: tuple[int, ...]
    scores: Sequence[float]
    text: str = ""  # A mix has none: it exists only as embeddings.
    share: float = 1.0  # The first parent's share of a mix.


def generate(
    method: str,
    texts: Sequence[str],
    scores: ArrayLike,
    groups: Sequence[Hashable] | None,
    count: int,
    seed: int,
    paraphrase: Rewrite | None = None,
) -> list[Generated]:
    """`count` examples, or fewer when distinct pairs run out or some paraphrases are unusable.

    A longer draw extends a shorter one. Texts of one group, which is a director, are never paired.
    """
    if method not in METHODS:
        raise ValueError(f"There is no method named {method!r}. Choose from {', '.join(METHODS)}.")
    if count < 0:
        raise ValueError("The number of samples cannot be negative.")
    if method == "none" or not count or not len(texts):
        return []
    labels = np.asarray(scores, dtype=float)
    if method == "lsr":
        return _smoothed_copies(texts, labels, count, seed)
    if method == "paraphrase":
        if paraphrase is None:
            raise ValueError("Paraphrasing needs a language-model server, which a manager sets for the project.")
        return list(paraphrases(texts, labels, count, seed, paraphrase))
    pairs = draw_pairs(range(len(texts)) if groups is None else groups, count, seed)
    if method == "wmix":
        return _mixes(labels, pairs, seed)
    combine = OPERATORS[method]
    return [
        Generated("concatenation", (a, b), combine(labels[a], labels[b]).tolist(), join(texts[a], texts[b]))
        for a, b in pairs
    ]


def _smoothed_copies(texts: Sequence[str], labels: NDArray[np.float64], count: int, seed: int) -> list[Generated]:
    parents = _in_turn(len(texts), count, seed)
    noise = np.random.default_rng([seed, 1]).random((count, labels.shape[1]))
    smoothed = (1 - SMOOTHING) * labels[parents] + SMOOTHING * noise
    return [
        Generated("copy", (parent,), row, texts[parent]) for parent, row in zip(parents, smoothed.tolist(), strict=True)
    ]


def _mixes(labels: NDArray[np.float64], pairs: Sequence[tuple[int, int]], seed: int) -> list[Generated]:
    shares = np.random.default_rng(seed).beta(MIX_ALPHA, MIX_ALPHA, len(pairs)).tolist()
    return [
        Generated("mix", (a, b), (share * labels[a] + (1 - share) * labels[b]).tolist(), share=share)
        for (a, b), share in zip(pairs, shares, strict=True)
    ]


def paraphrases(
    texts: Sequence[str], scores: ArrayLike, count: int, seed: int, paraphrase: Rewrite, start: int = 0
) -> Iterator[Generated]:
    """One at a time, since a local model takes seconds for each. `start` leaves out the first requests."""
    labels, failures = np.asarray(scores, dtype=float), 0
    for position, parent in enumerate(_in_turn(len(texts), count, seed)[start:], start):
        try:
            text = paraphrase(texts[parent], position // len(texts))
        except UnusableAnswer:
            failures += 1
            if failures == min(count, FAILURES_IN_A_ROW):
                raise
        else:
            failures = 0
            yield Generated("paraphrase", (parent,), labels[parent].tolist(), text)


def _in_turn(available: int, count: int, seed: int) -> list[int]:
    """Positions in a random order, each used once before any is used again."""
    return np.resize(np.random.default_rng(seed).permutation(available), count).tolist()
