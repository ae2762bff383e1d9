"""The 2025 paper's augmentation study, as Markdown tables.

    python -m benchmarks.study spanish_bios.csv runs --labels 150 --steps 150,300,600 --seeds 3
    python -m benchmarks.study spanish_bios.csv runs --model awd-lstm --settings '{"batch": 32}' --samples 3000

Given several step counts, every arm trains for the one at which no augmentation has the lowest validation RMSE.
Finished arms are kept in the folder, so a stopped study resumes. Empty it when the model or its settings change.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augmentation.methods import generate
from benchmarks import corpora
from modeling.ml import study, tables
from modeling.ml.comparison import Row
from modeling.ml.interface import Examples, Options, Runtime, Sample, TrainingData


def load_headlines(path: Path) -> corpora.Corpus:
    """SemEval-2007 Task 14, whose scores run from 0 to 100. Its trial set is the training set."""
    table = pd.read_csv(path)
    keys = list(table.columns[table.columns.get_loc("text") + 1 :])
    train, test = (
        Examples(list(rows.text), rows[keys].to_numpy(np.float32) / 100)
        for rows in (table[table.split == "trial"], table[table.split == "test"])
    )
    return corpora.Corpus(keys, train, test, [], keys)


def training_data(corpus: corpora.Corpus, labels: int | None, seed: int) -> TrainingData:
    """The validation set is the same for every seed and number of labels."""
    data = corpus.data()
    rows = np.random.default_rng(seed).permutation(len(data.train.texts))[:labels]
    return replace(data, train=corpora.take(data.train, rows), unscored=corpus.unscored)


def run(corpus: corpora.Corpus, arm: study.Arm, steps: int, arguments: argparse.Namespace) -> dict[str, Any]:
    parts = (arguments.corpus.stem, arguments.model, arguments.labels or "all", steps, *astuple(arm))
    name = "-".join(map(str, parts)) + ".json"
    path = arguments.folder / name
    if not path.exists():
        print(name, file=sys.stderr, flush=True)
        data = training_data(corpus, arguments.labels, arm.seed)
        generated = generate(arm.augment, data.train.texts, data.train.scores, data.train.groups, arm.samples, arm.seed)
        data = replace(data, samples=[Sample(**vars(sample)) for sample in generated])
        options = Options(
            arguments.model, arm.seed, arguments.encoder, quick=True, steps=steps, settings=arguments.settings
        )
        outcome = study.run_arm(options, data, corpus.test.texts, Runtime(arguments.folder / "cache"))
        path.write_text(json.dumps(outcome))
    return json.loads(path.read_text())


def tune(corpus: corpora.Corpus, arguments: argparse.Namespace) -> int:
    plain, errors = study.arms([], [], arguments.seeds), {}
    for steps in arguments.steps:
        outcomes = [run(corpus, arm, steps, arguments) for arm in plain]
        [row] = study.summarise(plain, outcomes, corpus.data().validation.scores, "validation")
        errors[steps] = row["rmse"]
    print("Validation RMSE without augmentation:", ", ".join(f"{errors[steps]:.4f} at {steps}" for steps in errors))
    return min(errors, key=errors.__getitem__)


def print_results(title: str, rows: Sequence[Row]) -> None:
    """Rows of `modeling.ml.comparison`, each named by its entry `title`."""

    def figure(value: float, interval: Sequence[float], style: str) -> str:
        return f"{value:{style}} ({interval[0]:{style}} to {interval[1]:{style}})"

    cells = [[title.capitalize(), "MAE", "RMSE", "r", "Hit rate", "MAE difference", "RMSE difference"]]
    for row in rows:
        errors = [figure(row[measure], row["intervals"][measure], ".3f") for measure in ("mae", "rmse")]
        differences = [
            figure(**row["differences"][measure], style="+.4f") if row["differences"] else ""
            for measure in ("mae", "rmse")
        ]
        cells.append([row[title], *errors, f"{row['r']:.2f}", f"{row['hit_rate']:.1%}", *differences])
    corpora.print_table(*cells)


def print_by_count(rows: list[Row], measure: str) -> None:
    """The paper's Figure 4. A star marks a paired difference from no augmentation whose interval leaves out 0."""
    (plain, *augmented), (title, style) = rows, tables.MEASURES[measure]
    lines: dict[str, list[str]] = {}
    for row in augmented:
        low, high = row["differences"][measure]["interval"]
        line = lines.setdefault(row["augment"], [f"`{row['augment']}`", format(plain[measure], style)])
        line.append(format(row[measure], style) + (r"\*" if low > 0 or high < 0 else ""))
    counts = sorted({row["samples"] for row in rows})
    corpora.print_table([title, *(f"{count:,}" for count in counts)], *lines.values())


def numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--encoder", default="")
    parser.add_argument("--settings", type=json.loads, default={})
    parser.add_argument("--headlines", action="store_true", help="the corpus is SemEval's affective text")
    parser.add_argument("--labels", type=int, help="train on this many, drawn anew for each seed")
    parser.add_argument("--augment", default="ca,ca-logit,lsr,wmix")
    parser.add_argument("--samples", type=numbers, default=[1000, 2000, 3000, 4000, 5000])
    parser.add_argument("--table", type=int, default=3000, help="the number of samples in the detailed tables")
    parser.add_argument("--steps", type=numbers, default=[study.FAST_STEPS])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    corpus = (load_headlines if arguments.headlines else corpora.load)(arguments.corpus)
    steps = tune(corpus, arguments)
    arms = study.arms(arguments.augment.split(","), arguments.samples, arguments.seeds)
    rows = study.summarise(arms, [run(corpus, arm, steps, arguments) for arm in arms], corpus.test.scores)
    detailed = tables.at_count(rows, arguments.table)
    print(f"Every arm trained for {steps} steps.\n")
    print_results("augment", detailed)
    for measure in ("rmse", "mae", "hit_rate"):
        print_by_count(rows, measure)
    corpora.print_table(*tables.by_dimension(detailed, corpus.keys))


if __name__ == "__main__":
    main()
