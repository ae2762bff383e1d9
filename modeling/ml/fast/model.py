"""The `fast` model, as the rest of the product sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from modeling.ml import hub, pieces, shapley
from modeling.ml.fast import encoder, head, states, training
from modeling.ml.fast.encoder import Encoder, Piece
from modeling.ml.fast.head import Heads
from modeling.ml.fast.reading import Coalitions, Reader
from modeling.ml.fast.training import Example, Lessons
from modeling.ml.fast.trust import FEWEST_TO_CALIBRATE, Trust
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
from modeling.ml.wording import _

ENCODER = "ibm-granite/granite-embedding-107m-multilingual"
SPARE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # For a mirror that lacks the first.
WEIGHTS = "heads.safetensors"
MOST_VALIDATED = 300


@dataclass(frozen=True)
class Effort:
    heads: int
    epochs: int
    fewest_steps: int
    most_steps: int

    def steps(self, examples: int) -> int:
        return min(max(self.epochs * examples // training.BATCH, self.fewest_steps), self.most_steps)


QUICK = Effort(heads=3, epochs=14, fewest_steps=250, most_steps=600)
THOROUGH = Effort(heads=6, epochs=22, fewest_steps=350, most_steps=1000)


class FastModel:
    heads: Heads
    trust: Trust

    def __init__(self, options: Options, runtime: Runtime) -> None:
        self.options, self.runtime = options, runtime
        self.notes: list[str] = []
        self.device = hub.choose_device(runtime)
        self.encoder_name = options.encoder or ENCODER
        self.fingerprint = ""

    def fit(self, data: TrainingData, progress: Progress = silent) -> None:
        if not len(data.train.texts):
            raise ModelError(_("There are no scored biographies to train on."))
        source = self._choose_encoder(progress)
        lessons = self._lessons(data, progress)
        effort = QUICK if self.options.quick else THOROUGH
        self.heads = Heads(source.width, data.train.scores.shape[1], effort.heads).to(self.device)
        self.trust = Trust(source.width)
        self.trust.survey([example.pieces for example in lessons.examples[: len(data.train.texts)]])
        steps = self.options.steps or effort.steps(len(lessons.examples))
        training.fit(self.heads, lessons, steps, self.options.seed, progress)
        if len(data.validation.texts) >= FEWEST_TO_CALIBRATE:
            chances = torch.cat([chances for chances, _ in self._read(data.validation.texts, progress)])
            self.trust.calibrate(chances, torch.tensor(data.validation.scores))

    def predict(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        scores = [head.median(chances) for chances, _ in self._read(texts, progress)]
        return torch.cat([torch.zeros(0, self.heads.dimensions), *scores]).numpy()

    def assess(self, texts: Sequence[str], progress: Progress = silent) -> Assessment:
        rounds, unfamiliar = [torch.zeros(0, self.heads.dimensions, head.LEVELS)], [torch.zeros(0, dtype=torch.bool)]
        for some_chances, encoded in self._read(texts, progress):
            rounds.append(some_chances)
            unfamiliar.append(self.trust.unfamiliar(encoded))
        chances = torch.cat(rounds)
        low, high = self.trust.interval(chances)
        return Assessment(head.median(chances).numpy(), low.numpy(), high.numpy(), torch.cat(unfamiliar).numpy())

    def explain(self, text: str) -> Explanation:
        game = Coalitions(self.encoder(), self.heads, pieces.words(text))
        return shapley.explain(game, pieces.split(text), game.credit())

    def save(self, folder: Path) -> None:
        origin = {"encoder": self.encoder_name, "fingerprint": self.fingerprint}
        save_file(self._parts().state_dict(), folder / WEIGHTS, origin)

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self:
        model, weights = cls(options, runtime), load_file(folder / WEIGHTS)
        (count, _, dimensions), width = weights["heads.output"].shape, weights["heads.detector"].shape[1]
        model.heads, model.trust = Heads(width, dimensions, count).to(model.device), Trust(width)
        model._parts().load_state_dict(weights)
        with safe_open(folder / WEIGHTS, "pt") as file:
            model.encoder_name = options.encoder or file.metadata()["encoder"]
            model.fingerprint = file.metadata()["fingerprint"]
        return model

    def encoder(self, progress: Progress = silent) -> Encoder:
        source = encoder.load(hub.fetch(self.encoder_name, progress), self.device)
        if self.fingerprint and self.fingerprint != source.fingerprint:
            raise ModelError(
                _("The encoder %s has changed since this model was trained. Retrain it.") % self.encoder_name
            )
        return source

    def _choose_encoder(self, progress: Progress) -> Encoder:
        try:
            source = self.encoder(progress)
        except hub.NotOffered:
            if self.options.encoder:
                raise
            self.encoder_name = SPARE_ENCODER
            note = _("%(default)s was not on offer, so this version uses the less accurate %(spare)s.")
            self.notes = [note % {"default": ENCODER, "spare": SPARE_ENCODER}]
            source = self.encoder(progress)
        self.fingerprint = source.fingerprint
        return source

    def _lessons(self, data: TrainingData, progress: Progress) -> Lessons:
        validated = data.validation.texts[:MOST_VALIDATED]
        written = (sample.text for sample in data.samples)
        encoded = self._encode([*data.train.texts, *validated, *data.guidelines, *written], progress)

        def examples(texts: Sequence[str], scores: Scores) -> list[Example]:
            return [Example(encoded[text], row) for text, row in zip(texts, scores.tolist(), strict=False)]

        train = examples(data.train.texts, data.train.scores)
        for sample in data.samples:
            if sample.kind == "mix":
                first, second = (train[parent].pieces for parent in sample.parents)
                train.append(Example(first, sample.scores, second, sample.share))
            else:
                train.append(Example(encoded[sample.text], sample.scores))
        guidelines = examples(data.guidelines, np.eye(data.train.scores.shape[1], dtype=np.float32))
        return Lessons(train, guidelines, examples(validated, data.validation.scores), len(data.train.texts))

    def _encode(self, texts: Sequence[str], progress: Progress) -> dict[str, list[Tensor]]:
        distinct = list(dict.fromkeys(texts))
        known: dict[Piece, Tensor] = {}
        encoded: list[list[Tensor]] = []
        for layouts, found in states.in_rounds(self.encoder(), self.runtime.cache, distinct):
            encoded += [[known.setdefault(piece, found[piece]) for piece in layout] for layout in layouts]
            progress(Step("encoding", len(encoded), len(distinct)))
        return dict(zip(distinct, encoded, strict=True))

    def _read(self, texts: Sequence[str], progress: Progress) -> Iterator[tuple[Tensor, list[list[Tensor]]]]:
        """The chances and the states of a few texts at a time, so that memory does not grow with their number."""
        done = 0
        for layouts, found in states.in_rounds(self.encoder(progress), self.runtime.cache, texts):
            reader = Reader(self.heads)
            reader.read(found)
            yield reader.chances(layouts), [[found[piece] for piece in layout] for layout in layouts]
            done += len(layouts)
            progress(Step("scoring", done, len(texts)))

    def _parts(self) -> nn.Module:
        return nn.ModuleDict({"heads": self.heads, "trust": self.trust})
