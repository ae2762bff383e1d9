"""Fits the heads to token states."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from modeling.ml.fast import head
from modeling.ml.fast.arithmetic import ROWS, working_type
from modeling.ml.fast.head import Heads, Pooled
from modeling.ml.interface import Progress, Step

BATCH = 16
DETECTOR_RATE = 0.008
DETECTOR_DECAY = 2.0
OUTPUT_RATE = 0.03
WARM_UP = 0.1
MOST_DROPOUT = 0.2
FEW_LABELS = 200  # Beyond this many, guidelines and dropout help less, and are phased out.
REPORT_EVERY = 10
VALIDATIONS = 10
MOST_SURVEYED = 1000


@dataclass(frozen=True)
class Example:
    """States are kept by piece, so that a sample shares its parents' memory."""

    pieces: Sequence[Tensor]
    scores: Sequence[float]
    mixed_with: Sequence[Tensor] | None = None
    share: float = 1.0

    def states(self) -> Sequence[Tensor]:
        """A mix is made when it is needed, and is cut into pieces as its longer parent is."""
        if not self.mixed_with or not self.pieces:
            return self.pieces
        first, second = torch.cat([*self.pieces]), torch.cat([*self.mixed_with])
        mixed = first.new_zeros(max(len(first), len(second)), first.shape[1])
        mixed[: len(first)] += self.share * first
        mixed[: len(second)] += (1 - self.share) * second
        return mixed.split([len(piece) for piece in (self.pieces if len(first) >= len(second) else self.mixed_with)])


@dataclass(frozen=True)
class Lessons:
    examples: Sequence[Example]
    guidelines: Sequence[Example]  # Each is an example of a full score in its own dimension.
    validation: Sequence[Example]  # Only reported on.
    labels: int  # The examples less the samples, which bring no new knowledge and so do not ease the regularisation.


def fit(heads: Heads, lessons: Lessons, steps: int, seed: int, progress: Progress) -> None:
    """Standardises the lessons' states in place; the fitted heads take states as the encoder gives them."""
    examples, width = lessons.examples, heads.detector.shape[1]
    generator = torch.Generator().manual_seed(seed)
    mean, scale = _standardise(lessons, width)
    _initialise(heads, examples[:MOST_SURVEYED], generator)
    others = [weights for weights in heads.parameters() if weights is not heads.detector]
    optimiser = torch.optim.AdamW(others, lr=OUTPUT_RATE, betas=(0.9, 0.99), fused=True)
    optimiser.add_param_group({"params": [heads.detector], "lr": DETECTOR_RATE, "weight_decay": DETECTOR_DECAY})
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP))
    )
    epochs = math.ceil(steps * BATCH / len(examples))
    order = torch.cat([torch.randperm(len(examples), generator=generator) for _ in range(epochs)])
    guideline_every = math.ceil(lessons.labels / FEW_LABELS)
    dropout = min(MOST_DROPOUT, MOST_DROPOUT * FEW_LABELS / lessons.labels)
    losses = []
    for step, members in enumerate(order.split(BATCH)[:steps], start=1):
        batch = [examples[member] for member in members.tolist()]
        if lessons.guidelines and step % guideline_every == 0:
            batch.append(lessons.guidelines[step // guideline_every % len(lessons.guidelines)])
        inputs = (torch.rand(heads.count, width, generator=generator) >= dropout) / (1 - dropout)
        loss = _loss(heads, batch, inputs.to(heads.detector.device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        validates = step == steps or step % math.ceil(steps / VALIDATIONS) == 0
        if validates or step % REPORT_EVERY == 0:
            validation_loss = _validation_loss(heads, lessons.validation) if validates else None
            progress(Step("training", step, steps, float(np.mean(losses[-REPORT_EVERY:])), validation_loss))
    with torch.no_grad():
        heads.detector.div_(scale.to(heads.detector))
        heads.detector_bias.sub_(heads.detector @ mean.to(heads.detector))


def _loss(heads: Heads, batch: Sequence[Example], inputs: Tensor | None = None) -> Tensor:
    device = heads.detector.device
    texts = [example.states() for example in batch]
    pieces = [piece for text in texts for piece in text]
    padding = torch.zeros(ROWS - sum(map(len, pieces)) % ROWS, heads.detector.shape[1], dtype=torch.bfloat16)
    states = torch.cat([*pieces, padding]).to(device, working_type(device))
    lengths = torch.tensor([*map(len, pieces), len(padding)], device=device)
    pooled = Pooled.of(heads.features(states, lengths, inputs), lengths)
    counts = torch.tensor([len(text) for text in texts], device=device)
    logits = heads.logits(pooled.join(torch.arange(len(pieces), device=device), counts))
    return head.loss(logits, _scores(batch).to(device))


@torch.no_grad()
def _validation_loss(heads: Heads, validation: Sequence[Example]) -> float | None:
    if not validation:
        return None
    batches = [validation[start : start + BATCH] for start in range(0, len(validation), BATCH)]
    return sum(_loss(heads, batch).item() * len(batch) for batch in batches) / len(validation)


def _standardise(lessons: Lessons, width: int) -> tuple[Tensor, Tensor]:
    surveyed = [piece for example in lessons.examples[:MOST_SURVEYED] for piece in example.pieces]
    some = torch.cat([torch.zeros(2, width), *surveyed[:: len(surveyed) // MOST_SURVEYED + 1]])
    mean, scale = some.mean(0).bfloat16(), some.std(0).clamp(min=1e-3).bfloat16()
    everyone = (*lessons.examples, *lessons.guidelines, *lessons.validation)
    for piece in {id(piece): piece for example in everyone for piece in example.pieces}.values():
        piece.sub_(mean).div_(scale)
    return mean, scale


@torch.no_grad()
def _initialise(heads: Heads, examples: Sequence[Example], generator: torch.Generator) -> None:
    """Each feature starts near the direction that ridge regression finds for a dimension, which helps the rare ones."""
    width, scores = heads.detector.shape[1], _scores(examples)
    means = torch.stack([mean_state(example.pieces, width) for example in examples])
    moments = means.T @ means / len(means) + 0.05 * torch.eye(width)
    directions = functional.normalize(torch.linalg.solve(moments, means.T @ (scores - scores.mean(0))).T)
    noise = torch.randn(heads.detector.shape, generator=generator) / width**0.5
    heads.detector.copy_(0.5 * directions[torch.arange(len(noise)) % len(directions)] + 0.6 * noise)
    heads.output.copy_(0.007 * torch.randn(heads.output.shape, generator=generator))
    heads.output_bias.copy_(scores.mean(0).clamp(0.02, 0.98).logit())


def mean_state(pieces: Sequence[Tensor], width: int) -> Tensor:
    rows = torch.cat([torch.zeros(0, width), *pieces])
    return rows.sum(0) / max(len(rows), 1)


def _scores(examples: Sequence[Example]) -> Tensor:
    return torch.from_numpy(np.array([example.scores for example in examples], dtype=np.float32))
