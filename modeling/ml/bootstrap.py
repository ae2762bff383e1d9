"""Each measure of error on many resamples of the test rows at once, as matrix products."""

import warnings

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modeling.ml.metrics import band

REPLICATES = 300
FLAT = 1e-12  # A variance under this is rounding error: the resample's values are all the same.

Replicates = dict[str, NDArray[np.float64]]
"""By measure: one row a replicate, one column a dimension, and their mean in a last column. NaN where undefined."""


def resamples(count: int) -> NDArray[np.int64]:
    """How often each replicate draws each row. Always the same, so any two results for the same labels are paired."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), REPLICATES)


def replicate(labels: ArrayLike, runs: ArrayLike) -> Replicates:
    """`runs` holds each seed's predictions, and the measures are averaged over them."""
    truth, guess = np.asarray(labels, dtype=np.float64), np.asarray(runs, dtype=np.float64)
    shares = resamples(len(truth)) / len(truth)

    def mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return shares @ values

    def variance(values: NDArray[np.float64]) -> NDArray[np.float64]:
        spread = mean(values**2) - mean(values) ** 2
        return np.where(spread > FLAT, spread, np.nan)

    squared_error = mean((guess - truth) ** 2)
    measures = {
        "mae": mean(np.abs(guess - truth)),
        "rmse": np.sqrt(squared_error),
        "r": (mean(guess * truth) - mean(guess) * mean(truth)) / np.sqrt(variance(guess) * variance(truth)),
        "r2": 1 - squared_error / variance(truth),
        "hit_rate": mean((band(guess) == band(truth)).astype(np.float64)),
    }
    return {
        measure: defined_mean(np.concatenate([values, defined_mean(values, axis=2)[..., None]], axis=2), axis=0)
        for measure, values in measures.items()
    }


def intervals(replicates: NDArray[np.float64]) -> list[list[float] | None]:
    """The 95% percentile interval of each column."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        ends = np.nanpercentile(replicates, [2.5, 97.5], axis=0).T
    return [None if np.isnan(pair).any() else pair.tolist() for pair in ends]


def defined_mean(values: ArrayLike, axis: int) -> NDArray[np.float64]:
    """Leaves out None and NaN, and is NaN where nothing is left."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(np.asarray(values, dtype=np.float64), axis=axis)
