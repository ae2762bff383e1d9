"""Fits, scores and explains a network that reads tokens and ends in the papers' regression head."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from modeling.ml import hub
from modeling.ml.interface import (
    Assessment,
    Explanation,
    ModelError,
    Options,
    Progress,
    Runtime,
    Scores,
    Step,
    TrainingData,
    silent,
)
from modeling.ml.neural import batches, checkpoint, loop, precision
from modeling.ml.neural.inputs import Input, Tokens, pad
from modeling.ml.neural.replay import LENGTH_STEP, ROW_STEP, Replay, rounded_up
from modeling.ml.neural.settings import Settings
from modeling.ml.shapley import Credit, explain_by_masking
from modeling.ml.wording import _

HEAD_DROPOUT = 0.1
HEAD_RATE = 1e-3


class Head(nn.Module):
    """Fully connected layers and the logistic function: one layer, or two when given a `width`."""

    def __init__(self, features: int, dimensions: int, width: int = 0) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Dropout(HEAD_DROPOUT))
        if width:
            # Layer norm, where ULMFiT has batch norm: a batch of like lengths, or of one text, is no fair sample.
            self.hidden.insert(0, nn.LayerNorm(features))
            self.hidden.extend([nn.Linear(features, width), nn.GELU(), nn.LayerNorm(width), nn.Dropout(HEAD_DROPOUT)])
        self.output = nn.Linear(width or features, dimensions)

    @torch.no_grad()
    def start_at(self, scores: Scores) -> None:
        """Begins by answering the mean, so that no steps are spent on learning it."""
        self.output.weight.mul_(0.1)
        self.output.bias.copy_(torch.tensor(scores.mean(axis=0)).logit(eps=0.01))

    def forward(self, features: Tensor) -> Tensor:
        with precision.mixed(features.device, enabled=False):  # Half precision cannot tell 0.700 from 0.702.
            return self.output(self.hidden(features.float())).sigmoid()


class Network(nn.Module):
    """Maps the tensors that `lay_out` makes of some inputs to their scores."""

    head: Head
    replayable = True

    def lay_out(self, inputs: Sequence[Input]) -> list[Tensor]:
        return pad(inputs, rounded_up(max(map(len, inputs)), LENGTH_STEP, self.device), self.device)

    @property
    def dimensions(self) -> int:
        return self.head.output.out_features

    @property
    def device(self) -> torch.device:
        return self.head.output.weight.device


class Regressor(ABC):
    settings: Settings
    network: Network

    def __init__(self, options: Options, runtime: Runtime) -> None:
        self.options, self.runtime = options, runtime
        self.notes: list[str] = []
        self.device = hub.choose_device(runtime)
        self._checkpoints: list[Path] = []
        self._parts = batches.Shrinker()

    @abstractmethod
    def _prepare(self, data: TrainingData, progress: Progress) -> list[loop.Group]:
        """Sets `network`, after any language-model phases, and says how fast each part under the head learns."""

    @abstractmethod
    def _tokenize(self, texts: Sequence[str]) -> list[Tokens]: ...

    def fit(self, data: TrainingData, progress: Progress = silent) -> None:
        if not len(data.train.texts):
            raise ModelError(_("There are no scored biographies to train on."))
        if self.options.steps is not None and self.options.steps < 1:
            raise ModelError(_("Training needs at least one step."))
        self.notes = []
        torch.manual_seed(self.options.seed)
        groups = self._prepare(data, progress)
        self.network.head.start_at(data.train.scores)
        inputs = self._training_inputs(data)
        scores = np.array([*data.train.scores, *(sample.scores for sample in data.samples)])
        phase = loop.Phase(
            "training",
            self.network,
            [loop.Group(list(self.network.head.parameters()), HEAD_RATE), *groups],
            self._task(inputs, scores),
            self._task(self._inputs(data.validation.texts), data.validation.scores),
            steps=self.options.steps or self.settings.steps(len(inputs)),
            batch=self.settings.batch,
            seed=self.options.seed,
            checks=self.settings.checks,
            patience=None if self.options.steps else self.settings.patience,
            root=True,
        )
        self._note(self._train(phase, progress, data), phase)
        for path in self._checkpoints:
            path.unlink(missing_ok=True)

    def predict(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        """In single precision, so that a text's scores do not depend on what is scored with it."""
        return self._score(texts, progress, lambda inputs: self.network(*self.network.lay_out(inputs)))

    def assess(self, texts: Sequence[str], progress: Progress = silent) -> Assessment:
        return Assessment(self.predict(texts, progress))

    def explain(self, text: str) -> Explanation:
        def predict(texts: Sequence[str]) -> Scores:
            # The values sum to the whole text's score less the empty one's, so only those two must be exact.
            return self.predict(texts) if set(texts) <= {text, ""} else self._score(texts, silent, self._roughly)

        return explain_by_masking(predict, text, self._credit)

    def _credit(self, words: Sequence[str]) -> Credit | None:
        """By word and dimension, a cheap guess at what matters, if this kind of network has one."""
        return None

    def _roughly(self, inputs: list[Input]) -> Tensor:
        """In mixed precision, and on a GPU in batches of few shapes."""
        filler = [Input.of([0])] * (rounded_up(len(inputs), ROW_STEP, self.device) - len(inputs))
        return self._replay(*self.network.lay_out(inputs + filler))[: len(inputs)]

    @cached_property
    def _replay(self) -> Replay:
        return Replay(precision.mixed(self.device)(self.network.forward), self.device, self.network.replayable)

    @torch.no_grad()
    def _score(self, texts: Sequence[str], progress: Progress, forward: Callable[[list[Input]], Tensor]) -> Scores:
        distinct = {text: position for position, text in enumerate(dict.fromkeys(texts))}
        inputs = self._inputs(list(distinct))
        lengths = [len(entry) for entry in inputs]
        scores = self._in_batches(lambda rows: forward([inputs[row] for row in rows]).cpu().numpy(), lengths, progress)
        return np.array([scores[distinct[text]] for text in texts], np.float32).reshape(-1, self.network.dimensions)

    def _in_batches(
        self, work: Callable[[list[int]], Iterable[Any]], lengths: list[int], progress: Progress
    ) -> list[Any]:
        """What `work` gives for each row, from batches of like length that fit the memory."""
        results: dict[int, Any] = {}
        for rows in batches.by_length(lengths, self.device):
            found = self._parts.run(lambda parts: [result for part in parts for result in work(part)], rows)
            results.update(zip(rows, found, strict=True))
            progress(Step("scoring", len(results), len(lengths)))
        return [results[row] for row in range(len(lengths))]

    def _inputs(self, texts: Sequence[str]) -> list[Input]:
        return [Input.of(tokens) for tokens in self._tokenize(texts)]

    def _training_inputs(self, data: TrainingData) -> list[Input]:
        originals = self._tokenize(data.train.texts)
        written = self._tokenize([sample.text for sample in data.samples])
        return [Input.of(tokens) for tokens in originals] + [
            Input.of(originals[sample.parents[0]], originals[sample.parents[1]], sample.share)
            if sample.kind == "mix"
            else Input.of(tokens)
            for sample, tokens in zip(data.samples, written, strict=True)
        ]

    def _task(self, inputs: Sequence[Input], scores: Scores) -> loop.Task:
        targets = torch.tensor(scores, dtype=torch.float32)

        def gather(rows: list[int]) -> list[Tensor]:
            layout = self.network.lay_out([inputs[row] for row in rows])
            return [targets[rows].to(self.device, non_blocking=True), *layout]

        return loop.Task(
            [len(entry) for entry in inputs],
            lambda labels, *layout: (self.network(*layout) - labels).square(),
            gather,
            self.network.replayable,
        )

    def _train(self, phase: loop.Phase, progress: Progress, learned_from: object) -> loop.Record:
        if self.runtime.checkpoints is None:
            return loop.train(phase, progress)
        # Named after the earlier phases too, because this one starts from their weights.
        earlier = [path.name for path in self._checkpoints]
        self._checkpoints.append(self.runtime.checkpoints / checkpoint.name(self.options, learned_from, earlier))
        return loop.train(phase, progress, self._checkpoints[-1])

    def _note(self, record: loop.Record, phase: loop.Phase) -> None:
        if not record.validation_losses:
            self.notes.append(_("There were no validation labels, so training could not stop early."))
        elif record.checks_since_best:
            best_step = record.checks[-1 - record.checks_since_best][0]
            self.notes.append(
                _(
                    "Trained for %(done)s of %(steps)s steps. Step %(best)s had the lowest validation error, and its "
                    "weights were kept."
                )
                % {"done": record.done, "steps": phase.steps, "best": best_step}
            )
