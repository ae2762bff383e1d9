"""The stacking ensemble's perceptron. It learns a correction to the members' mean.

A hundred labels cannot teach a network the scores from nothing. This way, a heavy penalty leaves it near the mean,
and cross-validation lightens the penalty only as far as the labels bear out.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from modeling.ml.interface import Progress, Scores, Step

HIDDEN = 32
PENALTIES = (10.0, 1.0, 0.3, 0.1, 0.03, 0.01)
FOLDS = 5
ITERATIONS = 200

Weights = dict[str, NDArray[np.float64]]


def fit(
    votes: NDArray[np.float32], labels: Scores, groups: Sequence[int] | None, seed: int, progress: Progress
) -> Weights:
    directors = np.unique(np.arange(len(labels)) if groups is None else groups, return_inverse=True)[1]
    folds = directors % FOLDS
    errors: list[float] = []
    for penalty in PENALTIES if folds.any() else PENALTIES[:1]:
        progress(Step("training", len(errors), len(PENALTIES)))
        predictions = votes.mean(axis=0)
        for fold in np.unique(folds) if folds.any() else ():
            held = folds == fold
            predictions[held] = predict(_fit(votes[:, ~held], labels[~held], penalty, seed), votes[:, held])
        errors.append(float(np.mean((predictions - labels) ** 2)))
    return _fit(votes, labels, PENALTIES[int(np.argmin(errors))], seed)


def predict(weights: Weights, votes: NDArray[np.float32]) -> Scores:
    hidden = np.tanh(_features(votes) @ weights["hidden"] + weights["hidden_bias"])
    correction = hidden @ weights["output"] + weights["output_bias"]
    return np.clip(votes.mean(axis=0) + correction, 0, 1).astype(np.float32)


def _fit(votes: NDArray[np.float32], labels: Scores, penalty: float, seed: int) -> Weights:
    # Imported here because the web process reads this module, and never fits.
    from sklearn.exceptions import ConvergenceWarning, DataConversionWarning
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(
        hidden_layer_sizes=(HIDDEN,),
        activation="tanh",
        solver="lbfgs",
        alpha=penalty,
        max_iter=ITERATIONS,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", DataConversionWarning)  # Of a project with one dimension.
        network.fit(_features(votes), labels - votes.mean(axis=0))
    arrays = map(np.ascontiguousarray, (*network.coefs_, *network.intercepts_))
    return dict(zip(("hidden", "output", "hidden_bias", "output_bias"), arrays, strict=True))


def _features(votes: NDArray[np.float32]) -> NDArray[np.float64]:
    """Every member's scores for every dimension, side by side, from -1 to 1."""
    return 2 * np.concatenate(list(votes), axis=1, dtype=np.float64) - 1
