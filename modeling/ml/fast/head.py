"""An ensemble of small heads that turn token states into the chance of each score.

A head finds features in single tokens, revises them in the light of their neighbours and of their piece ("director"
of a bank, or of a ministry), and pools them over the text. Nothing crosses from one piece to another before that, so
an explanation or a concatenation reads again only the pieces that it changes.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from modeling.ml.fast.pooling import nearby_sum, pool, spread

FEATURES = 64
REACH = 6  # Tokens on each side that count as neighbours.
LEVELS = 10
# Context starts at zero and is scaled down, so that it is learned more slowly than the output.
NEARBY_GAIN = 0.1
PIECE_GAIN = 0.2
SHARPNESS = 8  # A tenth is added as its chance goes from 44% to 56%.


class Pooled(NamedTuple):
    """The features of pieces or of texts, one a row."""

    total: Tensor
    peak: Tensor
    tokens: Tensor

    @classmethod
    def of(cls, features: Tensor, lengths: Tensor) -> "Pooled":
        total, peak = pool(features, lengths)
        return cls(total.float(), peak.float(), lengths[:, None].float())

    def join(self, members: Tensor, counts: Tensor) -> "Pooled":
        """Pools further: `members` lists the rows of each text in turn, and `counts` says how many each has."""
        starts = counts.cumsum(0) - counts
        modes = zip(self, ("sum", "max", "sum"), strict=True)
        return Pooled(*(functional.embedding_bag(members, rows, starts, mode=mode) for rows, mode in modes))


class Heads(nn.Module):
    def __init__(self, width: int, dimensions: int, count: int) -> None:
        super().__init__()
        self.count, self.dimensions = count, dimensions
        self.detector = nn.Parameter(torch.zeros(count * FEATURES, width))
        self.detector_bias = nn.Parameter(torch.full((count * FEATURES,), -1.0))  # Few tokens should fire.
        self.from_nearby = nn.Parameter(torch.zeros(count, FEATURES, FEATURES))
        self.from_piece = nn.Parameter(torch.zeros(count, FEATURES, FEATURES))
        self.output = nn.Parameter(torch.zeros(count, 3 * FEATURES, dimensions))
        self.tilt = nn.Parameter(torch.zeros(count, 3 * FEATURES, dimensions))
        self.output_bias = nn.Parameter(torch.zeros(count, 1, dimensions))
        self.gaps = nn.Parameter(torch.full((count, 1, dimensions, LEVELS), -1.0))

    def features(self, states: Tensor, lengths: Tensor, inputs: Tensor | None = None) -> Tensor:
        """`states` holds pieces of the given lengths end to end. In training, `inputs` is each head's dropout mask."""
        detector = self.detector if inputs is None else self.detector * inputs.repeat_interleave(FEATURES, dim=0)
        signals = functional.linear(states, detector.to(states.dtype), self.detector_bias.to(states.dtype))
        features = signals.relu()
        nearby = self._mix(nearby_sum(features, lengths, REACH), NEARBY_GAIN * self.from_nearby)
        in_piece = self._mix(pool(features, lengths)[1].float(), PIECE_GAIN * self.from_piece).to(states.dtype)
        return (signals + nearby).add_(spread(in_piece, lengths)).relu_()

    def logits(self, texts: Pooled) -> Tensor:
        """By head, text, dimension and level: the log-odds that the score is above 0.0, 0.1, ... 0.9."""
        summary = self._summary(texts)
        evidence = summary @ self.output + self.output_bias
        thresholds = functional.softplus(3 * self.gaps + 2).cumsum(-1)
        # What tells a mention from none is not what tells a main career from a minor one.
        tilt = (summary @ self.tilt)[..., None] * torch.linspace(-1, 1, LEVELS, device=summary.device)
        return evidence[..., None] + tilt - thresholds + thresholds[..., :1]

    def chances(self, texts: Pooled) -> Tensor:
        """By text, dimension and level: the chance that the score is above it, which never rises with the level."""
        return self.logits(texts).sigmoid().mean(0).sort(descending=True).values

    def credit(self, features: Tensor) -> Tensor:
        """By token and dimension, a rough share of a text's evidence: a feature's goes to the tokens that fire it."""
        text = Pooled.of(features, torch.tensor([len(features)], device=features.device))
        by_feature = (self._summary(text).mT * self.output).unflatten(1, (-1, FEATURES)).sum(1).flatten(0, 1)
        return features / text.total.clamp(min=1e-6) @ by_feature

    def _summary(self, texts: Pooled) -> Tensor:
        views = (texts.total.log1p(), texts.peak, 4 * texts.total / texts.tokens.clamp(min=1))
        return torch.cat([view.unflatten(1, (self.count, FEATURES)) for view in views], dim=2).transpose(0, 1)

    def _mix(self, rows: Tensor, weights: Tensor) -> Tensor:
        """Each head mixes its own features only."""
        by_head = rows.unflatten(1, (self.count, FEATURES)).transpose(0, 1)
        return (by_head @ weights.to(rows.dtype)).transpose(0, 1).flatten(1)


def median(chances: Tensor) -> Tensor:
    """The score with the least expected absolute error, smoothed so that it moves with the evidence."""
    return ((chances - 0.5) * SHARPNESS + 0.5).clamp(0, 1).mean(-1)


def loss(logits: Tensor, scores: Tensor) -> Tensor:
    """A score between two tenths is partly above the lower one."""
    above = (scores[..., None] * LEVELS - torch.arange(LEVELS, device=scores.device)).clamp(0, 1)
    return functional.binary_cross_entropy_with_logits(logits, above.expand_as(logits))
