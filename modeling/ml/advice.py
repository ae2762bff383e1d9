"""Which labels to recheck, and what more labels would buy. Plain data in and out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.ml import registry
from modeling.ml.interface import (
    Examples,
    ModelError,
    Options,
    Progress,
    Runtime,
    Scores,
    Step,
    TrainingData,
    silent,
)
from modeling.ml.wording import _

FOLDS = 5
CURVE_FOLDS = 3
CURVE_SHARES = (0.25, 0.5, 1.0)
FORECAST_LABELS = 100

Positions = NDArray[np.intp]


def out_of_fold(data: TrainingData, options: Options, runtime: Runtime, progress: Progress = silent) -> Scores:
    """For each training text, the scores of a quick model that saw none of its director's labels."""
    scores = np.zeros_like(data.train.scores, dtype=np.float32)
    folds = list(_folds(data.train, FOLDS, options.seed))
    for number, (kept, held_out) in enumerate(folds):
        scores[held_out] = _fit_and_score(data, kept, held_out, options, runtime, _part(progress, number, len(folds)))
    return scores


def suspicion(labels: Scores, out_of_fold: Scores) -> NDArray[np.float64]:
    """One number a text: the higher, the likelier that its label holds a slip."""
    return np.abs(np.asarray(labels, dtype=np.float64) - out_of_fold).max(axis=1)


def learning_curve(
    data: TrainingData, options: Options, runtime: Runtime, progress: Progress = silent
) -> dict[str, Any]:
    """The quick model's cross-validated error with fewer labels, and a forecast for another hundred.

    The forecast's "gain" is measured from today's number of labels, which the last point falls short of.
    """
    folds = list(_folds(data.train, CURVE_FOLDS, options.seed))
    points = []
    for stage, share in enumerate(CURVE_SHARES):
        sizes, errors = [], []
        for number, (kept, held_out) in enumerate(folds):
            some = kept[: max(1, round(share * len(kept)))]
            part = _part(progress, stage * len(folds) + number, len(CURVE_SHARES) * len(folds))
            errors.append(_fit_and_score(data, some, held_out, options, runtime, part) - data.train.scores[held_out])
            sizes.append(len(some))
        points.append({"labels": round(np.mean(sizes)), "mae": float(np.abs(np.concatenate(errors)).mean())})
    now, later = len(data.train.texts), len(data.train.texts) + FORECAST_LABELS
    gain = _extrapolate(points, now) - _extrapolate(points, later)
    return {"points": points, "forecast": {"labels": later, "mae": _extrapolate(points, later), "gain": gain}}


def _extrapolate(points: Sequence[dict[str, Any]], labels: int) -> float:
    """Error falls as a power of the number of labels. A curve that noise has tilted upwards is taken as flat."""
    sizes, errors = np.log([(point["labels"], point["mae"] + 1e-9) for point in points]).T
    slope = np.polyfit(sizes, errors, 1)[0] if np.ptp(sizes) else 0.0
    return float(points[-1]["mae"] * (labels / points[-1]["labels"]) ** np.clip(slope, -0.5, 0))


def _folds(train: Examples, count: int, seed: int) -> Iterator[tuple[Positions, Positions]]:
    """The positions kept and held out. Those kept are shuffled by director, so their start is a fair subset."""
    names, group = np.unique(range(len(train.texts)) if train.groups is None else train.groups, return_inverse=True)
    if len(names) < 2:
        raise ModelError(_("Cross-validation needs scored biographies of at least two directors."))
    rank = np.random.default_rng(seed).permutation(len(names))[group]
    order = np.argsort(rank, kind="stable")
    for fold in range(min(count, len(names))):
        held_out = rank[order] % count == fold
        yield order[~held_out], order[held_out]


def _fit_and_score(
    data: TrainingData, kept: Positions, held_out: Positions, options: Options, runtime: Runtime, progress: Progress
) -> Scores:
    encoder = options.encoder if options.model == "fast" else ""
    model = registry.create(Options(seed=options.seed, encoder=encoder, quick=True, steps=options.steps), runtime)
    model.fit(_subset(data, kept), progress)
    return model.predict([data.train.texts[position] for position in held_out])


def _subset(data: TrainingData, kept: Positions) -> TrainingData:
    """A sample goes when a parent does: it would carry the held-out label into training."""
    place = {int(old): new for new, old in enumerate(kept)}
    samples = [
        replace(sample, parents=tuple(place[parent] for parent in sample.parents))
        for sample in data.samples
        if all(parent in place for parent in sample.parents)
    ]
    train = Examples([data.train.texts[position] for position in kept], data.train.scores[kept])
    return TrainingData(train, Examples([], data.train.scores[:0]), samples, guidelines=data.guidelines)


def _part(progress: Progress, number: int, count: int) -> Progress:
    """Reports one of several trainings as a stretch of a single bar."""

    def report(step: Step) -> None:
        if step.phase == "training":
            step = Step("training", 100 * number + 100 * step.done // step.total, 100 * count)
        progress(step)

    return report
