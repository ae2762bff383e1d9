"""NT-ASGD (Merity et al. 2018): SGD whose weights are averaged once the validation loss stops falling."""

from collections.abc import Sequence

from modeling.ml.neural.checkpoint import Tensors

GRACE = 5  # The paper's non-monotone interval, in checks.


def is_triggered(validation_losses: Sequence[float]) -> bool:
    """The latest loss is worse than the best of those more than `GRACE` checks before it."""
    earlier = validation_losses[: -GRACE - 1]
    return bool(earlier) and validation_losses[-1] > min(earlier)


def include(average: Tensors, weights: Tensors, count: int) -> None:
    """Makes `average`, the mean of `count - 1` sets of weights, the mean of `count`."""
    for key, weight in weights.items():
        average[key].lerp_(weight.detach(), 1 / count)
