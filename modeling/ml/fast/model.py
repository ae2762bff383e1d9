"""The `fast` model, as the rest of the product sees it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from modeling.ml import hub, pieces, shapley
from modeling.ml.fast import encoder, head, states, training
from modeling.ml.fast.encoder import Encoder, Piece
from modeling.ml.fast.head import Heads
from modeling.ml.fast.training import Example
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

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = "heads.safetensors"


class FastModel:
    heads: Heads
    fingerprint = ""

    def __init__(self, options: Options, runtime: Runtime) -> None:
        self.options, self.runtime = options, runtime
        self.notes: list[str] = []
        self.device = hub.choose_device(runtime)

    def fit(self, data: TrainingData, progress: Progress = silent) -> None:
        source = self._encoder(progress)
        texts = list(dict.fromkeys([*data.train.texts, *(sample.text for sample in data.samples)]))
        known: dict[Piece, Tensor] = {}
        encoded: list[list[Tensor]] = []
        for layouts, found in states.in_rounds(source, self.runtime.cache, texts):
            encoded += [[known.setdefault(piece, found[piece]) for piece in layout] for layout in layouts]
            progress(Step("encoding", len(encoded), len(texts)))
        by_text = dict(zip(texts, encoded, strict=True))
        examples = [Example(by_text[text], row) for text, row in zip(data.train.texts, data.train.scores, strict=True)]
        for sample in data.samples:
            if sample.kind == "mix":
                first, second = (examples[parent].pieces for parent in sample.parents)
                examples.append(Example(first, sample.scores, second, sample.share))
            else:
                examples.append(Example(by_text[sample.text], sample.scores))
        steps = self.options.steps or min(600, 100 + len(examples))

        def report(step: int, loss: float) -> None:
            if step % 20 == 0 or step == steps:
                progress(Step("training", step, steps, loss))

        self.heads = Heads(source.width, data.train.scores.shape[1], 3).to(self.device)
        training.fit(self.heads, examples, steps, self.options.seed, report)
        self.fingerprint = source.fingerprint

    def predict(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        scores = [np.zeros((0, self.heads.output.shape[2]), np.float32)]
        for layouts, found in states.in_rounds(self._encoder(progress), self.runtime.cache, texts):
            scores.append(self._score(layouts, found))
            progress(Step("scoring", sum(map(len, scores)), len(texts)))
        return np.concatenate(scores)

    def assess(self, texts: Sequence[str], progress: Progress = silent) -> Assessment:
        return Assessment(self.predict(texts, progress))

    def explain(self, text: str) -> Explanation:
        source, words = self._encoder(), pieces.words(text)
        found: dict[Piece, Tensor] = {}

        def game(coalitions: NDArray[np.bool_]) -> Scores:
            layouts = []
            for kept in map(iter, coalitions):
                layouts.append(list(filter(None, [tuple(word for word in piece if next(kept)) for piece in words])))
            missing = list({piece: None for layout in layouts for piece in layout if piece not in found})
            found.update(zip(missing, source.encode(missing), strict=True))
            return self._score(layouts, found)

        return shapley.explain(game, pieces.split(text), 300)

    def save(self, folder: Path) -> None:
        save_file(self.heads.state_dict(), folder / WEIGHTS, {"encoder": self.fingerprint})

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self:
        model, weights = cls(options, runtime), load_file(folder / WEIGHTS)
        count, _, dimensions = weights["output"].shape
        model.heads = Heads(weights["detector"].shape[1], dimensions, count).to(model.device)
        model.heads.load_state_dict(weights)
        with safe_open(folder / WEIGHTS, "pt") as file:
            model.fingerprint = file.metadata()["encoder"]
        return model

    def _encoder(self, progress: Progress = silent) -> Encoder:
        source = encoder.load(hub.fetch(self.options.encoder or ENCODER, progress), self.device)
        if self.fingerprint and self.fingerprint != source.fingerprint:
            raise ModelError("The encoder has changed since this model was trained. Retrain it.")
        return source

    @torch.no_grad()
    def _score(self, layouts: list[list[Piece]], found: dict[Piece, Tensor]) -> Scores:
        rows = [torch.zeros(0, self.heads.detector.shape[1]), *(found[piece] for layout in layouts for piece in layout)]
        lengths = torch.tensor([sum(len(found[piece]) for piece in layout) for layout in layouts], device=self.device)
        return head.median(self.heads.chances(self.heads.pool(torch.cat(rows).to(self.device), lengths))).cpu().numpy()
