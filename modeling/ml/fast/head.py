"""An ensemble of small heads that turn token states into scores.

Each head finds features in single tokens and pools them over the text. A text's pooled features follow from those of
its pieces, which is what makes explanations cheap.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES = 64
LEVELS = 10


@dataclass(frozen=True)
class Pooled:
    """One row a text or piece."""

    total: Tensor
    peak: Tensor
    tokens: Tensor


class Heads(nn.Module):
    def __init__(self, width: int, dimensions: int, count: int) -> None:
        super().__init__()
        self.count = count
        self.detector = nn.Parameter(torch.zeros(count * FEATURES, width))
        self.detector_bias = nn.Parameter(torch.full((count * FEATURES,), -1.0))
        self.output = nn.Parameter(torch.zeros(count, 3 * FEATURES, dimensions))
        self.output_bias = nn.Parameter(torch.zeros(count, 1, dimensions))
        self.gaps = nn.Parameter(torch.full((count, 1, dimensions, LEVELS), -1.0))

    def pool(self, states: Tensor, lengths: Tensor) -> Pooled:
        """`states` holds runs of tokens end to end, and may go on with padding."""
        features = functional.linear(states, self.detector.to(states.dtype), self.detector_bias.to(states.dtype))
        features = features.relu().float()
        rows, starts = torch.arange(int(lengths.sum()), device=states.device), lengths.cumsum(0) - lengths
        return Pooled(
            functional.embedding_bag(rows, features, starts, mode="sum"),
            functional.embedding_bag(rows, features, starts, mode="max"),
            lengths.float(),
        )

    def logits(self, pooled: Pooled) -> Tensor:
        """By head, text, dimension and level: the log-odds that the score is above 0.0, 0.1, ... 0.9."""
        views = (pooled.total.log1p(), pooled.peak, 4 * pooled.total / pooled.tokens.clamp(min=1)[:, None])
        summary = torch.cat([view.unflatten(1, (self.count, FEATURES)) for view in views], dim=2).transpose(0, 1)
        evidence = summary @ self.output + self.output_bias
        thresholds = functional.softplus(3 * self.gaps + 2).cumsum(-1)
        return evidence[..., None] - thresholds + thresholds[..., :1]

    def chances(self, pooled: Pooled) -> Tensor:
        return self.logits(pooled).sigmoid().mean(0)


def median(chances: Tensor) -> Tensor:
    """The score with the least expected absolute error, smoothed so that it moves with the evidence."""
    return ((chances - 0.5) * 5 + 0.5).clamp(0, 1).mean(-1)


def loss(logits: Tensor, scores: Tensor) -> Tensor:
    """A score between tenths is partly above the level below it."""
    above = (scores[..., None] * LEVELS - torch.arange(LEVELS, device=scores.device)).clamp(0, 1)
    return functional.binary_cross_entropy_with_logits(logits, above.expand_as(logits))
