"""Which biographies to score first: those whose labels would clear up the most doubt, about them and their like."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer

from modeling.ml.interface import Examples, Model, Scores

REPEAT_LIKENESS = 0.8  # The cosine of two texts' sets of word pairs.
ROWS_COMPARED = 256
SHORTLIST, PLANNED, MOST_SCORED = 500, 300, 600  # The plan's cost grows with the square of these.
PROFILE_REACH = 0.3  # The squared distance within which two texts' scores count as alike.
NOISE = 0.05  # Of a new label, divided by the doubt about it: confirming an evident 0 teaches nothing.
SCORED_NOISE = 0.4
LEAST_DOUBT = 0.01

Floats = NDArray[np.float32]


def priorities(model: Model, texts: Sequence[str], scored: Examples) -> NDArray[np.int64]:
    """A rank from 1 for each text: the queue serves the highest first."""
    if not len(texts):
        return np.zeros(0, np.int64)
    assessment = model.assess(texts)
    if assessment.low is None or assessment.high is None:
        doubt = assessment.scores * (1 - assessment.scores)
    else:
        doubt = assessment.high - assessment.low
    # Every dimension has an equal say in the shortlist, however rare.
    order = np.argsort(-(doubt / doubt.mean(axis=0).clip(min=1e-6)).mean(axis=1), kind="stable")
    repeats = _repeats([texts[position] for position in order], scored.texts)
    shortlist = order[~repeats][:SHORTLIST]
    some = slice(None, None, len(scored.texts) // MOST_SCORED + 1)
    planned = shortlist
    if len(shortlist) > 1:
        likeness = _likeness(
            [*(texts[position] for position in shortlist), *scored.texts[some]],
            np.concatenate([assessment.scores[shortlist], scored.scores[some]]),
        )
        planned = shortlist[_plan(likeness, doubt[shortlist].T + LEAST_DOUBT)]
    served = list(dict.fromkeys([*planned, *order[~repeats], *order]))
    return len(texts) - np.argsort(served)


def _likeness(texts: Sequence[str], scores: Scores) -> Floats:
    """Half by their words, in runs of four letters so that inflections match, and half by their scores."""
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), sublinear_tf=True).fit_transform(texts)
    by_scores = np.exp(-cdist(scores, scores, "sqeuclidean") / PROFILE_REACH)
    return (((vectors @ vectors.T).toarray() + by_scores) / 2).astype(np.float32)


def _plan(likeness: Floats, doubt: Floats) -> list[int]:
    """Greedy A-optimal design, with one Gaussian process a dimension whose covariance is the likeness.

    `doubt` is by dimension and candidate. `likeness` has the candidates first, then the texts already scored.
    """
    count = doubt.shape[1]
    across, known = likeness[:count, count:], likeness[count:, count:]
    left = likeness[:count, :count] - across @ np.linalg.solve(known + SCORED_NOISE * np.eye(len(known)), across.T)
    covariance = np.tile(left.astype(np.float32), (len(doubt), 1, 1))
    chosen: list[int] = []
    for _ in range(min(count, PLANNED)):
        variance = covariance.diagonal(axis1=1, axis2=2) + NOISE / doubt
        gain = ((doubt[:, None] @ covariance**2)[:, 0] / variance).sum(axis=0)
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        learned = covariance[:, best] / np.sqrt(variance[:, best, None])
        covariance -= learned[:, :, None] * learned[:, None]
    return chosen


def _repeats(texts: Sequence[str], scored_texts: Sequence[str]) -> NDArray[np.bool_]:
    """Which texts nearly repeat a scored or an earlier one, as a director's do year after year."""
    words = HashingVectorizer(binary=True, alternate_sign=False, ngram_range=(2, 2))
    vectors = words.transform([*scored_texts, *texts])
    repeats = []
    for start in range(len(scored_texts), vectors.shape[0], ROWS_COMPARED):
        likeness = (vectors[start : start + ROWS_COMPARED] @ vectors.T).toarray()
        repeats.append(np.tril(likeness, start - 1).max(axis=1) >= REPEAT_LIKENESS)
    return np.concatenate(repeats)
