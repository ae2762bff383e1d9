"""The four ensembles of Vaca et al. (2024), over any saved models, and the bound that they are compared with."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load_file, save_file

from modeling.ml import registry, stacking
from modeling.ml.interface import (
    Assessment,
    Examples,
    Explanation,
    Model,
    ModelError,
    Options,
    Progress,
    Runtime,
    Scores,
    TrainingData,
    silent,
)
from modeling.ml.metrics import band
from modeling.ml.shapley import explain_by_masking
from modeling.ml.wording import _

MEMBERS, STACKING_WEIGHTS = "members", "stacking.safetensors"
FEWEST_TO_STACK = 20

Votes = NDArray[np.float32]
"""The members' scores: members by texts by dimensions."""


def oracle(votes: ArrayLike, labels: ArrayLike) -> Scores:
    """The paper's lower bound: each time, the member nearest to the label. It reads the labels, so it is no model."""
    scores = np.asarray(votes, dtype=np.float32)
    nearest = np.abs(scores - np.asarray(labels)).argmin(axis=0)
    return np.take_along_axis(scores, nearest[None], axis=0)[0]


def require_enough_to_stack(validation_labels: int) -> None:
    if validation_labels < FEWEST_TO_STACK:
        raise ModelError(
            _(
                "Stacking learns from validation labels, and needs at least %(fewest)s; there are %(count)s. Score "
                "more biographies, or use average."
            )
            % {"fewest": FEWEST_TO_STACK, "count": validation_labels}
        )


def every_way(votes: Votes, held_out_votes: Votes, held_out: Examples, seed: int) -> dict[str, Scores]:
    """What each ensemble makes of the votes. Stacking is left out if there are too few labels to fit it on."""
    scores = {"average": Average.combine(votes), "median": Median.combine(votes), "majority": Majority.combine(votes)}
    if len(held_out.scores) >= FEWEST_TO_STACK:
        weights = stacking.fit(held_out_votes, held_out.scores, held_out.groups, seed, silent)
        scores["stacking"] = stacking.predict(weights, votes)
    return scores


class Ensemble(ABC):
    def __init__(self, options: Options, runtime: Runtime) -> None:
        self.options, self.runtime = options, runtime
        self.notes: list[str] = []
        self.members: list[Model] = []

    @abstractmethod
    def combine(self, votes: Votes) -> Scores: ...

    def fit(self, data: TrainingData, progress: Progress = silent) -> None:
        if len(data.members) < 2:
            raise ModelError(_("An ensemble needs at least two trained models to combine."))
        self.members = [registry.load(folder, self.runtime) for folder in data.members]
        if {member.predict([""], progress).shape[1] for member in self.members} != {data.train.scores.shape[1]}:
            raise ModelError(_("An ensemble's members must all score the project's current dimensions."))
        self.notes = [_("Combines %s.") % ", ".join(member.options.model for member in self.members)]

    def predict(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        return self.combine(self.votes(texts, progress))

    def votes(self, texts: Sequence[str], progress: Progress = silent) -> Votes:
        return np.stack([member.predict(texts, progress) for member in self.members])

    def assess(self, texts: Sequence[str], progress: Progress = silent) -> Assessment:
        """A member's interval says nothing of the ensemble's error, but a text that is strange to one is strange."""
        assessments = [member.assess(texts, progress) for member in self.members]
        flags = [assessment.unfamiliar for assessment in assessments if assessment.unfamiliar is not None]
        scores = self.combine(np.stack([assessment.scores for assessment in assessments]))
        return Assessment(scores, unfamiliar=np.any(flags, axis=0) if flags else None)

    def explain(self, text: str) -> Explanation:
        return explain_by_masking(self.predict, text)

    def save(self, folder: Path) -> None:
        """With copies of its members, so that it outlives their versions."""
        for position, member in enumerate(self.members):
            registry.save(member, folder / MEMBERS / str(position))

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self:
        model = cls(options, runtime)
        folders = sorted((folder / MEMBERS).glob("[0-9]*"), key=lambda member: int(member.name))
        model.members = [registry.load(member, runtime) for member in folders]
        return model


class Average(Ensemble):
    @staticmethod
    def combine(votes: Votes) -> Scores:
        return votes.mean(axis=0)

    def explain(self, text: str) -> Explanation:
        """SHAP values are linear in the model, so each member can use its own, quicker way."""
        parts = [member.explain(text) for member in self.members]
        return Explanation(
            parts[0].spans,
            np.mean([part.base for part in parts], axis=0),
            np.mean([part.values for part in parts], axis=0),
            np.mean([part.prediction for part in parts], axis=0),
        )


class Median(Ensemble):
    @staticmethod
    def combine(votes: Votes) -> Scores:
        return np.median(votes, axis=0)


class Majority(Ensemble):
    @staticmethod
    def combine(votes: Votes) -> Scores:
        """The mean of the members in the band with most votes. In a tie, the earliest member's band wins."""
        bands = band(votes)
        support = (bands[:, None] == bands[None]).sum(axis=1)
        winners = bands == np.take_along_axis(bands, support.argmax(axis=0)[None], axis=0)
        # In double precision, or rounding could carry the mean of scores at a band's edge out of it.
        return votes.mean(axis=0, where=winners, dtype=np.float64).astype(np.float32)


class Stacking(Ensemble):
    weights: stacking.Weights

    def fit(self, data: TrainingData, progress: Progress = silent) -> None:
        """On the validation examples: on those that they trained on, members look better than they are."""
        held_out = data.validation
        require_enough_to_stack(len(held_out.texts))
        super().fit(data, progress)
        votes = self.votes(held_out.texts, progress)
        self.weights = stacking.fit(votes, held_out.scores, held_out.groups, self.options.seed, progress)
        self.notes.append(
            _(
                "Fitted on the %s validation labels, which its members did not train on. Its validation error is "
                "therefore optimistic."
            )
            % len(held_out.texts)
        )

    def combine(self, votes: Votes) -> Scores:
        return stacking.predict(self.weights, votes)

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file(self.weights, folder / STACKING_WEIGHTS)

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self:
        model = super().load(folder, options, runtime)
        model.weights = load_file(folder / STACKING_WEIGHTS)
        return model
