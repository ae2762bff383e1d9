"""SHAP values of a text's words, by shap's Partition explainer over our own spans and tree.

A word that is left out of a coalition is deleted, so the base value is the score of the empty text.
"""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.ml import pieces
from modeling.ml.interface import Explanation, Scores
from modeling.ml.pieces import Span

Game = Callable[[NDArray[np.bool_]], Scores]
"""The scores of coalitions: each row says which of the text's words are kept."""

Credit = NDArray[np.float64]
"""By word and dimension, a guess at what matters. It decides where SHAP looks closely, not what it finds there."""

UNGUIDED_EVALUATIONS = 500  # As in shap.
FEWEST_EVALUATIONS, WORDS_AN_EVALUATION, MOST_EVALUATIONS = 84, 4, 600
LEAST_SALIENCE = 0.1  # Of the mean: the guess can be wrong, so no word is left too deep in the tree.
BATCH = 32
MOST_DENSE_WORDS = 3000  # The dense table of a tree's nodes grows with the square.

_random_state_lock = threading.Lock()


def explain_by_masking(
    predict: Callable[[Sequence[str]], Scores],
    text: str,
    guess: Callable[[Sequence[str]], Credit | None] = lambda words: None,
) -> Explanation:
    """Explains any model, by asking it to score the text with words deleted. It must accept an empty text."""
    words = pieces.words(text)

    def game(coalitions: NDArray[np.bool_]) -> Scores:
        return predict([text if all(kept) else _keep(words, kept) for kept in coalitions.tolist()])

    return explain(game, pieces.split(text), guess([*chain(*words)]) if words else None)


def explain(game: Game, layout: Sequence[Sequence[Span]], credit: Credit | None = None) -> Explanation:
    """Owen values of the words in `layout`, which holds each piece's spans.

    Words with much `credit` sit near the root of the tree, where few evaluations are enough to tell them apart.
    """
    spans = [span for piece in layout for span in piece]
    everything = np.ones((1, len(spans)), dtype=bool)
    prediction, base = game(np.concatenate([everything, ~everything])).astype(np.float64)
    if len(spans) < 2:  # There is no tree to build, and nothing to share out.
        return Explanation(spans, base, np.tile(prediction - base, (len(spans), 1)), prediction)

    def model(coalitions: NDArray[np.bool_]) -> NDArray[np.float64]:
        if len(coalitions) == 1:  # Asked alone only for these two, which must be the very figures reported.
            return (prediction if coalitions.all() else base)[None]
        return game(coalitions).astype(np.float64)

    if credit is None:
        salience, evaluations = np.ones(len(spans)), UNGUIDED_EVALUATIONS
    else:
        salience = _salience(credit, prediction)
        evaluations = min(FEWEST_EVALUATIONS + len(spans) // WORDS_AN_EVALUATION, MOST_EVALUATIONS)
    tree = _tree([len(piece) for piece in layout], salience)
    with _fixed_ties():
        row = _explainer_class()(model, _Masker(tree)).explain_row(
            everything[0],
            max_evals=evaluations,
            batch_size=BATCH,
            main_effects=False,
            error_bounds=False,
            outputs=None,
            silent=True,
        )
    return Explanation(spans, base, row["values"], prediction)


@cache
def _explainer_class() -> type:
    """shap is imported on first use, and uncompiled: compiling its few small loops costs a process four seconds."""
    import numba

    setting, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, True
    try:
        import shap
    finally:
        numba.config.DISABLE_JIT = setting

    class Explainer(shap.PartitionExplainer):
        """The same search and values, without the bookkeeping that would take as long as the fast model itself."""

        _mask_matrix: Any

        def owen(self, masked_model: Any, *arguments: Any) -> Any:
            if len(masked_model) <= MOST_DENSE_WORDS:
                self._mask_matrix = self._mask_matrix.toarray()
            masked_model._full_masking_call = lambda coalitions, **_: self.model(coalitions)
            return super().owen(masked_model, *arguments)

    return Explainer


class _Masker:
    """Hands the coalition itself to the model, which knows best how to leave words out."""

    def __init__(self, clustering: NDArray[np.float64]) -> None:
        self.clustering = clustering
        self.shape = (1, len(clustering) + 1)

    def __call__(self, kept: NDArray[np.bool_], words: object) -> tuple[NDArray[np.bool_]]:
        return (kept[None],)


def _salience(credit: Credit, prediction: NDArray[np.float64]) -> NDArray[np.float64]:
    """Every dimension gets its share of attention, a weak one a little less."""
    squares = credit**2
    shares = squares / squares.sum(axis=0).clip(min=1e-30) @ (np.sqrt(prediction) + 0.01)
    return shares + LEAST_SALIENCE * shares.mean() + 1e-9


def _tree(piece_lengths: Sequence[int], salience: NDArray[np.float64]) -> NDArray[np.float64]:
    """Halves the text's salience between pieces, then each piece's between words, as a SciPy linkage matrix."""
    boundaries = np.cumsum(piece_lengths).tolist()
    before = [0.0, *np.cumsum(salience).tolist()]
    rows: list[tuple[int, int, int, int]] = []

    def node(start: int, end: int) -> int:
        if end - start == 1:
            return start
        cuts = boundaries[bisect_right(boundaries, start) : bisect_left(boundaries, end)] or range(start + 1, end)
        middle = min(cuts, key=lambda cut: abs(2 * before[cut] - before[start] - before[end]))
        rows.append((node(start, middle), node(middle, end), end - start, end - start))
        return len(salience) + len(rows) - 1

    node(0, len(salience))
    return np.array(rows, dtype=np.float64)


def _keep(words: Sequence[Sequence[str]], kept: list[bool]) -> str:
    """The kept words, one piece a line, so that what is left of two sentences does not read as one."""
    flags = iter(kept)
    lines = [" ".join(word for word in piece if next(flags)) for piece in words]
    return "\n".join(filter(None, lines))


@contextmanager
def _fixed_ties() -> Iterator[None]:
    """shap breaks ties with NumPy's global random state."""
    with _random_state_lock:
        state = np.random.get_state()
        np.random.seed(0)
        try:
            yield
        finally:
            np.random.set_state(state)
