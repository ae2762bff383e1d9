"""Texts and mixes of texts as one kind of input: at each position, a weighted sum of two tokens' embeddings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Tokens = NDArray[np.int32]


@dataclass(frozen=True)
class Input:
    tokens: Tokens  # Positions by 2.
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, first: Sequence[int] | Tokens, second: Sequence[int] | Tokens = (), share: float = 1.0) -> Self:
        """A text, or the mix of two. Past the end of the shorter, its weight is 0: WMix's zero padding."""
        shape = (max(len(first), len(second)), 2)
        tokens, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        tokens[: len(first), 0], weights[: len(first), 0] = first, share
        tokens[: len(second), 1], weights[: len(second), 1] = second, 1 - share
        return cls(tokens, weights)

    def __len__(self) -> int:
        return len(self.tokens)

    def between(self, opening: Self, closing: Self) -> Self:
        parts = (opening, self, closing)
        return type(self)(
            np.concatenate([part.tokens for part in parts]), np.concatenate([part.weights for part in parts])
        )

    def windows(self, size: int) -> list[Self]:
        """As few as will do and equally long, so that none is a scrap without context."""
        count = -(-len(self) // size)
        if count <= 1:
            return [self]
        return list(map(type(self), np.array_split(self.tokens, count), np.array_split(self.weights, count)))


def pad(inputs: Sequence[Input], length: int, device: torch.device) -> list[Tensor]:
    """The tokens, their weights, and a mask of the positions that are not padding."""
    shape = (len(inputs), length, 2)
    tokens, weights, mask = np.zeros(shape, np.int32), np.zeros(shape, np.float32), np.zeros(shape[:2], bool)
    for row, entry in enumerate(inputs):
        filled = (row, slice(len(entry)))
        tokens[filled], weights[filled], mask[filled] = entry.tokens, entry.weights, True
    return [torch.from_numpy(array).to(device, non_blocking=True) for array in (tokens, weights, mask)]


def embed(tokens: Tensor, weights: Tensor, table: Callable[[Tensor], Tensor]) -> Tensor:
    return (table(tokens) * weights[..., None]).sum(dim=2)
