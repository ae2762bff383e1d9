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
from typing import cast

import numpy as np

from benchmarks import corpora
from benchmarks.study import print_results
from modeling.ml import registry
from modeling.ml.comparison import compare_models
from modeling.ml.ensembles import Ensemble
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
    predictions = {name: json.loads((folder / f"{name}.json").read_text())["test"] for name in members}
    votes = np.array(list(predictions.values()), np.float32)
    for name in registry.ENSEMBLES:
        ensemble = cast(Ensemble, registry.create(Options(name), runtime))
        ensemble.fit(replace(data, members=[folder / member for member in members]))
        predictions[name] = ensemble.combine(votes)
    print_results("model", compare_models(predictions, test.scores, members))


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("folder", type=Path)
    actions = parser.add_subparsers(dest="action", required=True)
    training = actions.add_parser("train")
    training.add_argument("model", choices=[name for name in registry.MODELS if name not in registry.ENSEMBLES])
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
