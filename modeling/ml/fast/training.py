"""Fits the heads to token states."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from modeling.ml.fast import head
from modeling.ml.fast.arithmetic import padded, working_type
from modeling.ml.fast.head import Heads

BATCH = 16
RATE = 6e-3
OUTPUT_RATE = 0.018
WARM_UP = 0.1


@dataclass(frozen=True)
class Example:
    """States are kept by piece, so that samples share their parents' memory."""

    pieces: Sequence[Tensor]
    scores: Sequence[float]
    other: Sequence[Tensor] = ()  # The second parent of a mix.
    share: float = 1.0


def fit(heads: Heads, examples: Sequence[Example], steps: int, seed: int, report: Callable[[int, float], None]) -> None:
    device = heads.detector.device
    random = np.random.default_rng(seed)
    generator = torch.Generator().manual_seed(seed)
    mean, scale = _moments(examples, heads.detector.shape[1])
    scores = torch.tensor(np.array([example.scores for example in examples], dtype=np.float32), device=device)
    with torch.no_grad():
        for weights, gain, inputs in ((heads.detector, 0.58, 1), (heads.output, 0.1, 1)):
            weights.copy_(torch.randn(weights.shape, generator=generator) * gain / weights.shape[inputs] ** 0.5)
        heads.output_bias += scores.mean(0).clamp(0.02, 0.98).logit()
    others = [weights for weights in heads.parameters() if weights is not heads.detector]
    optimiser = torch.optim.AdamW(
        [{"params": [heads.detector], "lr": RATE}, {"params": others, "lr": OUTPUT_RATE}], betas=(0.9, 0.99), fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / max(WARM_UP * steps, 1), (1 - step / steps) / (1 - WARM_UP))
    )
    order = np.concatenate([random.permutation(len(examples)) for _ in range(steps * BATCH // len(examples) + 1)])
    dtype = working_type(device)
    for step in range(steps):
        batch = order[step * BATCH : (step + 1) * BATCH]
        texts = [_states(examples[index], len(mean)) for index in batch]
        states = padded(torch.cat(texts)).to(device, dtype).sub_(mean.to(device, dtype)).div_(scale.to(device, dtype))
        pooled = heads.pool(states, torch.tensor([len(text) for text in texts], device=device))
        loss = head.loss(heads.logits(pooled), scores[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        report(step + 1, loss.item())
    with torch.no_grad():
        heads.detector /= scale.to(device)
        heads.detector_bias -= heads.detector @ mean.to(device)


def _states(example: Example, width: int) -> Tensor:
    first, second = (torch.cat([torch.zeros(0, width).bfloat16(), *part]) for part in (example.pieces, example.other))
    if not example.other:
        return first
    mixed = torch.zeros(max(len(first), len(second)), width)
    mixed[: len(first)] += example.share * first
    mixed[: len(second)] += (1 - example.share) * second
    return mixed.bfloat16()


def _moments(examples: Sequence[Example], width: int) -> tuple[Tensor, Tensor]:
    some = examples[:: len(examples) // 100 + 1]
    states = torch.cat([torch.zeros(2, width), *(_states(example, width)[:300].float() for example in some)])
    return states.mean(0), states.std(0).clamp(min=1e-3)
