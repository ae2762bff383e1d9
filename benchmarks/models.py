"""The 2024 paper's comparison of models and ensembles.

    python -m benchmarks.models spanish_bios.csv runs train bert --settings '{"epochs": 2}'
    python -m benchmarks.models spanish_bios.csv runs compare bert roberta awd-lstm

`train` keeps a model and its test predictions in the folder, and resumes if it was killed. `compare` builds the four
ensembles of the models named; the first has priority.
"""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import corpora
from benchmarks.study import print_results
from modeling.ml import registry, study
from modeling.ml.interface import Examples, Options, Runtime, Step, TrainingData


def show(step: Step) -> None:
    if step.validation_loss is not None:
        print(step, file=sys.stderr, flush=True)


def train(options: Options, data: TrainingData, test: Examples, folder: Path, runtime: Runtime) -> None:
    start = time.process_time()
    model = registry.create(options, runtime)
    model.fit(data, show)
    minutes = (time.process_time() - start) / 60
    registry.save(model, folder / options.model)
    result = {"cpu_minutes": minutes, "test": model.predict(test.texts).tolist()}
    (folder / f"{options.model}.json").write_text(json.dumps(result))
    print(f"Trained in {minutes:.1f} CPU-minutes.", *model.notes)


def compare(members: Sequence[str], data: TrainingData, test: Examples, folder: Path, runtime: Runtime) -> None:
    outcomes = [
        json.loads((folder / f"{name}.json").read_text())
        | {"model": name, "validation": registry.load(folder / name, runtime).predict(data.validation.texts)}
        for name in members
    ]
    print_results("model", study.compare_members({0: {"members": outcomes}}, data.validation, test.scores))


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("folder", type=Path)
    actions = parser.add_subparsers(dest="action", required=True)
    training = actions.add_parser("train")
    training.add_argument("model", choices=study.SINGLE)
    training.add_argument("--encoder", default="")
    training.add_argument("--settings", type=json.loads, default={})
    actions.add_parser("compare").add_argument("members", nargs="+")
    arguments = parser.parse_args()
    corpus = corpora.load(arguments.corpus)
    data, test = replace(corpus.data(), unscored=corpus.unscored), corpus.test
    runtime = Runtime(arguments.folder / "cache", checkpoints=arguments.folder / "checkpoints")
    if arguments.action == "train":
        options = Options(arguments.model, encoder=arguments.encoder, settings=arguments.settings)
        train(options, data, test, arguments.folder, runtime)
    else:
        compare(arguments.members, data, test, arguments.folder, runtime)


if __name__ == "__main__":
    main()
