"""What every model takes and gives. Imports no torch, so the web process may use it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
"""One row a text and one column a dimension, from 0 to 1."""


class ModelError(Exception):
    """A failure whose message can be shown to a user as it is."""


@dataclass(frozen=True)
class Options:
    """Every choice that shapes a model: the same options and data give the same model."""

    model: str = "fast"
    seed: int = 0
    encoder: str = ""  # A Hugging Face name or a folder; empty for the model's default.
    quick: bool = False  # Trade some accuracy for an answer in seconds, as the scoring loop needs.
    steps: int | None = None  # Optimiser steps, fixed by a study so that its arms train equally long.
    settings: Mapping[str, Any] = field(default_factory=dict)  # What only one kind of model understands.


@dataclass(frozen=True)
class Runtime:
    """Where a model runs. It does not shape the model."""

    cache: Path
    device: str = "auto"  # CUDA when there is one, else the CPU.
    checkpoints: Path | None = None  # A folder that a killed run finds again.


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    scores: Scores
    groups: Sequence[int] | None = None  # Texts of one director share a number, and so a fold.


@dataclass(frozen=True)
class Sample:
    """A generated example. `parents` are positions in the training examples."""

    kind: Literal["concatenation", "copy", "mix", "paraphrase"]
    parents: tuple[int, ...]
    scores: Sequence[float]
    text: str = ""  # A mix has none: it exists only as embeddings.
    share: float = 1.0  # The first parent's share of a mix.


@dataclass(frozen=True)
class TrainingData:
    """Everything that a model may learn from. Test texts are never in it."""

    train: Examples
    validation: Examples  # May be empty in a young project.
    samples: Sequence[Sample] = ()
    unscored: Sequence[str] = ()  # Unscored texts of the training split.
    guidelines: Sequence[str] = ()  # One a dimension: its name and what counts towards it.
    members: Sequence[Path] = ()  # Saved models that an ensemble combines.


@dataclass(frozen=True)
class Step:
    """One report of progress. The losses are set where a phase has them."""

    phase: Literal["downloading", "encoding", "adapting", "training", "scoring"]
    done: int
    total: int
    loss: float | None = None
    validation_loss: float | None = None


Progress = Callable[[Step], None]
"""Called about once a second or more often. It cancels the work by raising."""


def silent(step: Step) -> None:
    """The progress of a caller that does not watch."""


@dataclass(frozen=True)
class Explanation:
    """SHAP values of a text's words: `base + values.sum(axis=0)` is `prediction`."""

    spans: Sequence[tuple[int, int]]  # Start and end of each word, in code points of the text as given.
    base: NDArray[np.float64]
    values: NDArray[np.float64]  # One row a word.
    prediction: NDArray[np.float64]


@dataclass(frozen=True)
class Assessment:
    """Scores with the reasons to distrust them, where the model can give any."""

    scores: Scores
    low: Scores | None = None  # With `high`, a 90% interval.
    high: Scores | None = None
    unfamiliar: NDArray[np.bool_] | None = None  # The text is unlike the training data.


class Model(Protocol):
    options: Options
    notes: list[str]  # What a user should know about how it was trained.

    def __init__(self, options: Options, runtime: Runtime) -> None: ...

    def fit(self, data: TrainingData, progress: Progress = silent) -> None: ...

    def predict(self, texts: Sequence[str], progress: Progress = silent) -> Scores: ...

    def assess(self, texts: Sequence[str], progress: Progress = silent) -> Assessment: ...

    def explain(self, text: str) -> Explanation: ...

    def save(self, folder: Path) -> None:
        """Writes the weights into an existing, empty folder."""

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self: ...
