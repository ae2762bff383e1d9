"""SHAP values of a text's words, by shap's Partition explainer over our own spans and tree.

A word that is left out of a coalition is deleted, so the base value is the score of the empty text.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from modeling.ml import pieces
from modeling.ml.interface import Explanation, Scores
from modeling.ml.pieces import Span

Game = Callable[[NDArray[np.bool_]], Scores]
"""The scores of coalitions: each row says which of the text's words are kept."""

EVALUATIONS = 500  # As in shap.
BATCH = 32

_random_state_lock = threading.Lock()


def explain_by_masking(
    predict: Callable[[Sequence[str]], Scores], text: str, evaluations: int = EVALUATIONS
) -> Explanation:
    """Explains any model, by asking it to score the text with words deleted. It must accept an empty text."""
    layout = pieces.split(text)

    def game(coalitions: NDArray[np.bool_]) -> Scores:
        return predict([text if kept.all() else _keep(text, layout, kept) for kept in coalitions])

    return explain(game, layout, evaluations)


def explain(game: Game, layout: Sequence[Sequence[Span]], evaluations: int) -> Explanation:
    """Owen values of the words in `layout`, which holds each piece's spans."""
    spans = [span for piece in layout for span in piece]
    everything = np.ones((1, len(spans)), dtype=bool)
    prediction = game(everything)[0].astype(np.float64)
    base = game(~everything)[0].astype(np.float64)
    if len(spans) < 2:  # There is no tree to build, and nothing to share out.
        return Explanation(spans, base, np.tile(prediction - base, (len(spans), 1)), prediction)

    def model(coalitions: NDArray[np.bool_]) -> NDArray[np.float64]:
        if len(coalitions) == 1 and (coalitions.all() or not coalitions.any()):
            return (prediction if coalitions.all() else base)[None]
        return game(coalitions).astype(np.float64)

    explainer = _shap().PartitionExplainer(model, _Masker(_tree([len(piece) for piece in layout])))
    with _fixed_ties():
        row = explainer.explain_row(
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
def _shap() -> ModuleType:
    """Imported on first use, and uncompiled: compiling its few small loops costs every process four seconds."""
    import numba

    setting, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, True
    try:
        import shap
    finally:
        numba.config.DISABLE_JIT = setting
    return shap


class _Masker:
    """Hands the coalition itself to the model, which knows best how to leave words out."""

    immutable_outputs = True

    def __init__(self, clustering: NDArray[np.float64]) -> None:
        self.clustering = clustering
        self.shape = (1, len(clustering) + 1)

    def __call__(self, kept: NDArray[np.bool_], words: object) -> tuple[NDArray[np.bool_]]:
        return (kept[None],)


def _tree(piece_lengths: Sequence[int]) -> NDArray[np.float64]:
    """Halves the text between pieces, then each piece between words, as a SciPy linkage matrix."""
    count = sum(piece_lengths)
    boundaries = np.cumsum(piece_lengths)
    rows: list[tuple[int, int, int, int]] = []

    def node(start: int, end: int) -> int:
        if end - start == 1:
            return start
        middle = (start + end) // 2
        inner = boundaries[(boundaries > start) & (boundaries < end)]
        if len(inner):
            middle = int(inner[np.abs(inner - middle).argmin()])
        rows.append((node(start, middle), node(middle, end), end - start, end - start))
        return count + len(rows) - 1

    node(0, count)
    return np.array(rows, dtype=np.float64)


def _keep(text: str, layout: Sequence[Sequence[Span]], kept: NDArray[np.bool_]) -> str:
    """The kept words, one piece a line, so that what is left of two sentences does not read as one."""
    flags = iter(kept)
    lines = [" ".join(text[start:end] for start, end in piece if next(flags)) for piece in layout]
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
