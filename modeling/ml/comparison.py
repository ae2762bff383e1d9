"""The error of several runs on one test set, with intervals, and its paired difference from a baseline's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from modeling.ml import bootstrap
from modeling.ml.ensembles import oracle
from modeling.ml.metrics import MEASURES, evaluate

Row = dict[str, Any]


class Measured:
    """The predictions of one or more seeds. Each is measured alone, so that the mean is not an ensemble's."""

    def __init__(self, labels: ArrayLike, runs: Sequence[ArrayLike]) -> None:
        self.evaluations = [evaluate(labels, run) for run in runs]
        self.replicates = bootstrap.replicate(labels, np.asarray(runs))
        self.means = {
            measure: bootstrap.defined_mean(
                [[column[measure] for column in (*run["dimensions"], run)] for run in self.evaluations], axis=0
            )
            for measure in MEASURES
        }

    def row(self, baseline: "Measured | None" = None) -> Row:
        """Each measure, its "intervals" and its "differences"; under "dimensions", the same for each dimension."""
        intervals = {measure: bootstrap.intervals(self.replicates[measure]) for measure in MEASURES}
        differences = {measure: self._differences(baseline, measure) for measure in MEASURES} if baseline else {}
        *dimensions, overall = (
            {
                **{measure: _number(self.means[measure][column]) for measure in MEASURES},
                "intervals": {measure: intervals[measure][column] for measure in MEASURES},
                "differences": {measure: values[column] for measure, values in differences.items()} or None,
            }
            for column in range(len(self.means["mae"]))
        )
        confusions = np.mean([[each["confusion"] for each in run["dimensions"]] for run in self.evaluations], axis=0)
        return {
            **overall,
            "count": self.evaluations[0]["count"],
            "seeds": len(self.evaluations),
            "by_seed": {measure: [run[measure] for run in self.evaluations] for measure in MEASURES},
            "dimensions": [
                {**figures, "confusion": confusion}
                for figures, confusion in zip(dimensions, confusions.tolist(), strict=True)
            ],
        }

    def overall(self) -> Row:
        row = self.row()
        return {key: row[key] for key in (*MEASURES, "intervals")}

    def _differences(self, baseline: "Measured", measure: str) -> list[Row]:
        values = self.means[measure] - baseline.means[measure]
        intervals = bootstrap.intervals(self.replicates[measure] - baseline.replicates[measure])
        return [{"value": _number(value), "interval": ends} for value, ends in zip(values, intervals, strict=True)]


def compare_models(
    runs: Mapping[str, Sequence[ArrayLike]], labels: ArrayLike, members: Sequence[str] = ()
) -> list[Row]:
    """The 2024 paper's comparison, from each model's predictions by seed.

    A row a model, with differences from the first, then the bound of `members`.
    """
    measured = [(name, Measured(labels, seeds), False) for name, seeds in runs.items()]
    if members:
        bounds = [oracle(np.asarray(votes), labels) for votes in zip(*(runs[name] for name in members), strict=True)]
        measured.append(("lower bound", Measured(labels, bounds), True))
    return [
        {"model": name, "reference": reference, **model.row(measured[0][1] if position else None)}
        for position, (name, model, reference) in enumerate(measured)
    ]


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
