"""The papers' measures of error."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

BAND_EDGES = (0.3, 0.5, 0.7)
BANDS = len(BAND_EDGES) + 1
MEASURES = ("mae", "rmse", "r", "r2", "hit_rate")


def band(scores: ArrayLike) -> NDArray[np.intp]:
    """0 to 3 for [0, .3), [.3, .5), [.5, .7) and [.7, 1]."""
    # Both sides in single precision: a label of 0.7 stored that way is just under the double 0.7.
    return np.digitize(np.asarray(scores, dtype=np.float32), np.array(BAND_EDGES, dtype=np.float32))


def evaluate(labels: ArrayLike, predictions: ArrayLike) -> dict[str, Any]:
    """Each measure's mean over the dimensions, and under "dimensions" each one's own figures."""
    truth, guess = np.asarray(labels, dtype=np.float64), np.asarray(predictions, dtype=np.float64)
    dimensions = [_evaluate_dimension(*columns) for columns in zip(truth.T, guess.T, strict=True)]
    means = {measure: _mean([row[measure] for row in dimensions]) for measure in MEASURES}
    return {"count": len(truth), **means, "dimensions": dimensions}


def _evaluate_dimension(truth: NDArray[np.float64], guess: NDArray[np.float64]) -> dict[str, Any]:
    """r and R2 are None where they are undefined, as when every label is 0."""
    error = guess - truth
    confusion = np.bincount(band(truth) * BANDS + band(guess), minlength=BANDS**2).reshape(BANDS, BANDS)
    varies = np.ptp(truth) > 0
    return {
        "mae": float(np.abs(error).mean()),
        "rmse": float(np.sqrt(np.mean(error**2))),
        "r": float(np.corrcoef(truth, guess)[0, 1]) if varies and np.ptp(guess) > 0 else None,
        "r2": float(1 - np.mean(error**2) / truth.var()) if varies else None,
        "hit_rate": float(confusion.trace() / len(truth)),
        "confusion": confusion.tolist(),  # Rows are the label's band, columns the prediction's.
    }


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
