"""When to distrust a score: its interval, and whether the text is like those that the model learned from."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from modeling.ml.fast.head import LEVELS, median
from modeling.ml.fast.training import mean_state

COVERAGE = 0.9
FEWEST_TO_CALIBRATE = 10
UNCALIBRATED_TAIL = 0.02  # Heads are surer than they should be, so the nominal 0.05 would cover too little.
COMPONENTS = 16
FAMILIAR_SHARE = 0.99


class Trust(nn.Module):
    """Holds summaries only: no training text can be read back from them."""

    tail: Tensor
    centre: Tensor
    components: Tensor
    limit: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("tail", torch.tensor(UNCALIBRATED_TAIL))
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("components", torch.zeros(COMPONENTS, width))
        self.register_buffer("limit", torch.zeros(2))

    def calibrate(self, chances: Tensor, scores: Tensor) -> None:
        """Split conformal prediction: the largest tail that can be cut off and still cover these held-out labels."""
        level = (scores * LEVELS).round().long()[..., None]
        at_least = functional.pad(chances, (1, 0), value=1).gather(-1, level)
        at_most = 1 - functional.pad(chances, (0, 1), value=0).gather(-1, level)
        missed = max(0, 1 - COVERAGE * (len(scores) + 1) / len(scores))
        self.tail = torch.minimum(at_least, at_most).quantile(missed, interpolation="lower").clamp(max=0.25)

    def interval(self, chances: Tensor) -> tuple[Tensor, Tensor]:
        low, high = (1 - chances < self.tail).sum(-1) / LEVELS, (chances >= self.tail).sum(-1) / LEVELS
        return torch.minimum(low, median(chances)), torch.maximum(high, median(chances))

    def survey(self, texts: Sequence[Sequence[Tensor]]) -> None:
        """Learns the main ways in which training texts differ, and how much else is usual at each length."""
        means, tokens = self._describe(texts)
        self.centre = means.mean(0)
        kept = min(COMPONENTS, len(texts) // 30)  # More would fit these very texts, and make every other look strange.
        self.components[:kept] = torch.linalg.svd(means - self.centre, full_matrices=False).Vh[:kept]
        distances = self._distances(means)
        # The mean of few tokens strays further by chance alone.
        usual = torch.linalg.lstsq(_lengths(tokens), distances.log()[:, None], driver="gelsd").solution[:, 0]
        excess = (distances.log() - _lengths(tokens) @ usual).quantile(FAMILIAR_SHARE)
        self.limit = usual + torch.tensor([excess + 3 / len(texts), 0])

    def unfamiliar(self, texts: Sequence[Sequence[Tensor]]) -> Tensor:
        means, tokens = self._describe(texts)
        return (self._distances(means).log() > _lengths(tokens) @ self.limit) | (tokens == 0)

    def _describe(self, texts: Sequence[Sequence[Tensor]]) -> tuple[Tensor, Tensor]:
        means = torch.stack([mean_state(text, len(self.centre)) for text in texts])
        return means, torch.tensor([sum(map(len, text)) for text in texts])

    def _distances(self, means: Tensor) -> Tensor:
        offsets = means - self.centre
        return (offsets - offsets @ self.components.T @ self.components).norm(dim=1) + 1e-6


def _lengths(tokens: Tensor) -> Tensor:
    return torch.stack([torch.ones(len(tokens)), tokens.clamp(min=1).log()], dim=1)
