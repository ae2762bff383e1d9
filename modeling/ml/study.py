"""The 2025 paper's study: methods by sample counts by seeds. Imports no torch until an arm is run."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from modeling.ml import registry
from modeling.ml.comparison import Measured, Row
from modeling.ml.interface import Model, ModelError, Options, Progress, Runtime, Step, TrainingData, silent
from modeling.ml.neural.settings import SETTINGS
from modeling.ml.wording import _

BASELINE = ("none", 0)
FAST_STEPS = 600
PAPER_MEMBERS = ("bert", "roberta", "awd-lstm")
METHOD_NAMES = {"none": "None", "ca": "CA", "ca-logit": "CA, Eq. 3", "lsr": "LSR", "wmix": "WMix"}
TABLE_MEASURES = {"mae": ("MAE", ".3f"), "rmse": ("RMSE", ".3f"), "r": ("r", ".3f"), "hit_rate": ("Hit rate", ".1%")}
LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)

Outcome = Mapping[str, Any]


@dataclass(frozen=True)
class Arm:
    augment: str
    samples: int
    seed: int


def arms(methods: Iterable[str], counts: Iterable[int], seeds: int | Iterable[int]) -> list[Arm]:
    """Seed by seed, so that a study that is still running compares like with like. A number means that many seeds.

    Each seed starts with the arm without augmentation, asked for or not, because the others are compared with it.
    """
    sizes = sorted({count for count in counts if count > 0})
    settings = [BASELINE, *((method, size) for method in dict.fromkeys(methods) if method != "none" for size in sizes)]
    chosen = range(seeds) if isinstance(seeds, int) else dict.fromkeys(seeds)
    return [Arm(augment, samples, seed) for seed in chosen for augment, samples in settings]


def steps(options: Options, labels: int) -> int:
    """How long every arm trains. It depends on the labels and never on the samples."""
    if options.steps:
        return options.steps
    if options.model in SETTINGS:
        return SETTINGS[options.model].read(options.settings).steps(labels)
    return FAST_STEPS


def run_arm(
    options: Options, data: TrainingData, test_texts: Sequence[str], runtime: Runtime, progress: Progress = silent
) -> dict[str, Any]:
    """Trains on `data` and its samples, and returns plain data. It is never shown the test labels."""
    if options.model not in registry.ENSEMBLES:
        return _run_model(options, data, test_texts, runtime, progress)[1]
    names = options.settings.get("members", PAPER_MEMBERS)
    if isinstance(names, str) or len(names) < 2 or not set(names) <= set(registry.MODELS) - set(registry.ENSEMBLES):
        raise ModelError(_("The setting members must list at least two models that are not ensembles."))
    runtime.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=runtime.cache) as scratch:
        members = []
        # Among the checkpoints when there are any, so a killed arm does not train a finished member again.
        folders = [(runtime.checkpoints or Path(scratch)) / f"member-{position}" for position in range(len(names))]
        for position, (name, folder) in enumerate(zip(names, folders, strict=True)):
            # A model named twice would otherwise be the same model twice.
            own = replace(options, model=name, seed=options.seed + 1000 * list(names[:position]).count(name))
            members.append(_run_member(own, data, test_texts, runtime, progress, folder))
        ensemble = registry.create(options, runtime)
        ensemble.fit(replace(data, members=folders), progress)
        outcome = _outcome(ensemble, data, test_texts, progress)
    return {**outcome, "steps": members[0]["steps"], "curve": members[0]["curve"], "members": members}


def summarise(
    arms: Sequence[Arm],
    outcomes: Sequence[Outcome | None],
    test_scores: ArrayLike,
    split: Literal["test", "validation"] = "test",
) -> list[Row]:
    """A row for each method and count, over its finished seeds. An unfinished arm's outcome is None.

    To choose a method, give the validation labels and `split="validation"`: test labels must decide nothing.
    """
    finished: dict[tuple[str, int], dict[int, Outcome]] = defaultdict(dict)
    for arm, outcome in zip(arms, outcomes, strict=True):
        if outcome is not None:
            finished[arm.augment, arm.samples][arm.seed] = outcome
    if not np.size(test_scores):
        raise ModelError(_("There are no labels to measure the study on."))

    def measure(runs: Iterable[Outcome]) -> Measured:
        return Measured(test_scores, [run[split] for run in runs])

    plain = finished.get(BASELINE, {})
    rows = []
    for (augment, samples), runs in finished.items():
        paired = (augment, samples) != BASELINE and runs.keys() <= plain.keys()
        rows.append(
            {
                "augment": augment,
                "samples": samples,
                **measure(runs.values()).row(measure(plain[seed] for seed in runs) if paired else None),
                "generated": min(run["generated"] for run in runs.values()),
                "steps": next(iter(runs.values()))["steps"],
                "curve": _mean_curve([run["curve"] for run in runs.values()]),
            }
        )
    return rows


def table(rows: Sequence[Row], dimension_keys: Sequence[str], samples: int) -> list[list[str]]:
    """The paper's Table 1, header first: no augmentation, then each method with `samples` samples."""
    cells = [["Augmentation", "Metric", *dimension_keys, "Mean"]]
    for row in rows:
        if row["samples"] not in (0, samples):
            continue
        name = METHOD_NAMES.get(row["augment"], row["augment"].capitalize())
        heading = f"{name} (+{row['generated']} inputs)" if row["samples"] else name
        for measure, (title, style) in TABLE_MEASURES.items():
            figures = [column[measure] for column in (*row["dimensions"], row)]
            cells.append([heading, title, *("n/a" if figure is None else format(figure, style) for figure in figures)])
            heading = ""
    return cells


def to_latex(table: Sequence[Sequence[str]]) -> str:
    """A tabular that needs no package, with a rule above each row whose first cell is filled."""
    lines = [rf"\begin{{tabular}}{{ll{'r' * (len(table[0]) - 2)}}}"]
    for row in table:
        if row[0]:
            lines.append(r"\hline")
        lines.append(" & ".join(cell.translate(LATEX_ESCAPES) for cell in row) + r" \\")
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def _run_model(
    options: Options, data: TrainingData, test_texts: Sequence[str], runtime: Runtime, progress: Progress
) -> tuple[Model, dict[str, Any]]:
    curve: dict[int, Row] = {}

    def watch(step: Step) -> None:
        if step.phase == "training" and step.loss is not None:
            curve[step.done] = {"step": step.done, "loss": step.loss, "validation_loss": step.validation_loss}
        progress(step)

    model = registry.create(replace(options, steps=steps(options, len(data.train.texts))), runtime)
    model.fit(data, watch)
    outcome = _outcome(model, data, test_texts, progress)
    return model, {**outcome, "steps": model.options.steps, "curve": list(curve.values())}


def _run_member(
    options: Options, data: TrainingData, test_texts: Sequence[str], runtime: Runtime, progress: Progress, folder: Path
) -> dict[str, Any]:
    finished = folder.with_suffix(".json")
    with suppress(OSError, ValueError):
        return json.loads(finished.read_text())
    model, outcome = _run_model(options, data, test_texts, runtime, progress)
    shutil.rmtree(folder, ignore_errors=True)  # A kill may have left half of it.
    registry.save(model, folder)
    finished.write_text(json.dumps(outcome))
    return outcome


def _outcome(model: Model, data: TrainingData, test_texts: Sequence[str], progress: Progress) -> dict[str, Any]:
    return {
        "model": model.options.model,
        "test": model.predict(test_texts, progress).tolist(),
        "validation": model.predict(data.validation.texts, progress).tolist(),
        "generated": len(data.samples),  # Fewer than asked for when the labels have too few pairs.
        "notes": model.notes,
    }


def _mean_curve(curves: Sequence[Sequence[Row]]) -> list[Row]:
    by_step = defaultdict(list)
    for curve in curves:
        for point in curve:
            by_step[point["step"]].append(point)

    def mean(points: list[Row], key: str) -> float | None:
        values = [point[key] for point in points if point[key] is not None]
        return float(np.mean(values)) if values else None

    return [
        {"step": step, "loss": mean(points, "loss"), "validation_loss": mean(points, "validation_loss")}
        for step, points in sorted(by_step.items())
    ]
