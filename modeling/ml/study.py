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

from modeling.ml import ensembles, registry
from modeling.ml.comparison import Measured, Row, compare_models
from modeling.ml.interface import Examples, Model, ModelError, Options, Progress, Runtime, Step, TrainingData, silent
from modeling.ml.neural.settings import SETTINGS, check
from modeling.ml.wording import _

BASELINE = ("none", 0)
FAST_STEPS = 600
PAPER_MEMBERS = ("bert", "roberta", "awd-lstm")
SINGLE = [name for name in registry.MODELS if name not in registry.ENSEMBLES]
MOST_MEMBERS = 12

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


def members(options: Options) -> list[Options]:
    """The models that an arm trains. Of an ensemble's settings, one such as `bert.epochs` is for that member alone."""
    if options.model not in registry.ENSEMBLES:
        return [options]
    given = options.settings.get("members", PAPER_MEMBERS)
    names = given.split(",") if isinstance(given, str) else given
    if not (isinstance(names, Sequence) and 2 <= len(names) <= MOST_MEMBERS and all(name in SINGLE for name in names)):
        raise ModelError(_("The setting members must list from 2 to %s models that are not ensembles.") % MOST_MEMBERS)
    prefixes = tuple(f"{name}." for name in names)
    shared = {
        key: value for key, value in options.settings.items() if key != "members" and not key.startswith(prefixes)
    }
    check(shared)

    def member(position: int, name: str) -> Options:
        prefix = prefixes[position]
        own = {key.removeprefix(prefix): value for key, value in options.settings.items() if key.startswith(prefix)}
        encoder = own.pop("encoder", options.encoder)
        if not (isinstance(encoder, str) and encoder.isprintable()):
            raise ModelError(_("The setting %sencoder must be a name or a folder.") % prefix)
        seed = options.seed + 1000 * names[:position].count(name)  # Or a model named twice would be the same twice.
        return replace(options, model=name, seed=seed, encoder=encoder, settings=shared | own)

    return [member(position, name) for position, name in enumerate(names)]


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
    chosen = members(options)
    runtime.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=runtime.cache) as scratch:
        # Among the checkpoints when there are any, so a killed arm does not train a finished member again.
        folders = [(runtime.checkpoints or Path(scratch)) / f"member-{position}" for position in range(len(chosen))]
        trained = [
            _run_member(member, data, test_texts, runtime, progress, folder)
            for member, folder in zip(chosen, folders, strict=True)
        ]
        ensemble = registry.create(options, runtime)
        ensemble.fit(replace(data, members=folders), progress)
        outcome = _outcome(ensemble, data, test_texts, progress)
    return {**outcome, "steps": trained[0]["steps"], "curve": trained[0]["curve"], "members": trained}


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
        first, named = next(iter(runs.values())), [_named_members(run) for run in runs.values()]
        rows.append(
            {
                "augment": augment,
                "samples": samples,
                **measure(runs.values()).row(measure(plain[seed] for seed in runs) if paired else None),
                "generated": min(run["generated"] for run in runs.values()),
                "steps": first["steps"],
                "curve": _mean_curve([run["curve"] for run in runs.values()]),
                "curve_of": next(iter(named[0]), ""),  # An ensemble has no loss of its own, and shows a member's.
                "notes": first["notes"]
                + [f"{name}: {note}" for name, member in named[0].items() for note in member["notes"]],
                "members": {name: measure(run[name] for run in named).overall() for name in named[0]},
            }
        )
    return rows


def compare_members(outcomes: Mapping[int, Outcome], validation: Examples, test_scores: ArrayLike) -> list[Row]:
    """The 2024 paper's comparison, from an ensemble's outcomes by seed: members, every ensemble, the lower bound."""
    runs = defaultdict(list)
    for seed, outcome in outcomes.items():
        named = _named_members(outcome)
        votes, held_out = (
            np.array([member[split] for member in named.values()], np.float32) for split in ("test", "validation")
        )
        combined = ensembles.every_way(votes, held_out, validation, seed)
        for name, scores in (dict(zip(named, votes, strict=True)) | combined).items():
            runs[name].append(scores)
    return compare_models(runs, test_scores, list(named))


def _named_members(outcome: Outcome) -> dict[str, Outcome]:
    named: dict[str, Outcome] = {}
    for position, member in enumerate(outcome.get("members", ()), start=1):
        named[f"{member['model']} ({position})" if member["model"] in named else member["model"]] = member
    return named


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
