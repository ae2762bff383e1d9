"""Reads a scored corpus and splits it as the product does.

A corpus is a CSV file with the columns `name`, `bio`, `split` (train, test or empty) and then one for each dimension.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import django
import numpy as np
import pandas as pd
from django.conf import settings

from modeling.ml.fast.model import FastModel
from modeling.ml.interface import Examples, Options, Runtime, TrainingData

VALIDATION_SHARE = 1 / 9


@dataclass(frozen=True)
class Corpus:
    keys: list[str]
    train: Examples  # Every training row: validation has not been drawn from them yet.
    test: Examples
    unscored: list[str]
    guidelines: list[str]

    def data(self, seed: int = 0, labels: int | None = None) -> TrainingData:
        """With `labels`, as many training rows drawn at random; validation comes out of those too."""
        order = np.random.default_rng(seed).permutation(len(self.train.texts))[:labels]
        held = round(VALIDATION_SHARE * len(order))
        return replace(self.learning_from(order[held:]), validation=take(self.train, order[:held]))

    def learning_from(self, rows: Sequence[int] | np.ndarray) -> TrainingData:
        return TrainingData(take(self.train, rows), take(self.train, []), guidelines=self.guidelines)


def load(path: Path) -> Corpus:
    table = pd.read_csv(path)
    keys = list(table.columns[table.columns.get_loc("split") + 1 :])

    def examples(split: str) -> Examples:
        rows = table[table.split == split]
        return Examples(list(rows.bio), rows[keys].to_numpy(np.float32), pd.factorize(rows.name)[0].tolist())

    return Corpus(keys, examples("train"), examples("test"), list(table[table.split.isna()].bio), _guidelines(keys))


def take(examples: Examples, rows: Sequence[int] | np.ndarray) -> Examples:
    groups = None if examples.groups is None else [examples.groups[row] for row in rows]
    return Examples([examples.texts[row] for row in rows], examples.scores[list(rows)], groups)


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("corpus", type=Path, help="a CSV file of scored biographies")
    return arguments


@contextmanager
def empty_cache() -> Iterator[Runtime]:
    with tempfile.TemporaryDirectory() as folder:
        yield Runtime(Path(folder), "cpu")


def fit(data: TrainingData, runtime: Runtime, *, quick: bool = False, seed: int = 0) -> FastModel:
    model = FastModel(Options(seed=seed, quick=quick), runtime)
    model.fit(data)
    return model


def print_table(*rows: Sequence[str]) -> None:
    """As Markdown; the first row is the header."""
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    print(header, "|---" * len(rows[0]) + "|", *body, "", sep="\n", flush=True)


def _guidelines(keys: list[str]) -> list[str]:
    """Those that a new project starts with."""
    if not settings.configured:
        settings.configure(USE_I18N=False)
        django.setup()
    from labeling.dimensions import DEFAULTS

    return ["{}. {}".format(*DEFAULTS[key]) if key in DEFAULTS else key for key in keys]
