"""Texts and mixes of texts as one kind of input: at each position, a weighted sum of two tokens' embeddings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

Tokens = NDArray[np.int32]


@dataclass(frozen=True)
class Input:
    tokens: Tensor  # Positions by 2.
    weights: Tensor

    @classmethod
    def of(cls, first: Sequence[int] | Tokens, second: Sequence[int] | Tokens = (), share: float = 1.0) -> Self:
        """A text, or the mix of two. Past the end of the shorter, its weight is 0: WMix's zero padding."""
        shape = (max(len(first), len(second)), 2)
        tokens, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        tokens[: len(first), 0], weights[: len(first), 0] = first, share
        tokens[: len(second), 1], weights[: len(second), 1] = second, 1 - share
        return cls(torch.from_numpy(tokens), torch.from_numpy(weights))

    def __len__(self) -> int:
        return len(self.tokens)

    def between(self, opening: Self, closing: Self) -> Self:
        parts = (opening, self, closing)
        return type(self)(torch.cat([part.tokens for part in parts]), torch.cat([part.weights for part in parts]))

    def windows(self, size: int) -> list[Self]:
        """As few as will do and equally long, so that none is a scrap without context."""
        count = max(1, -(-len(self) // size))
        return list(map(type(self), self.tokens.tensor_split(count), self.weights.tensor_split(count)))


def embed(inputs: Sequence[Input], table: Callable[[Tensor], Tensor], device: torch.device) -> tuple[Tensor, Tensor]:
    """The padded embeddings, and a mask of the positions that are not padding."""
    tokens = pad_sequence([entry.tokens for entry in inputs], batch_first=True).to(device)
    weights = pad_sequence([entry.weights for entry in inputs], batch_first=True).to(device)
    mask = torch.arange(tokens.shape[1]) < torch.tensor([len(entry) for entry in inputs])[:, None]
    return (table(tokens) * weights[..., None]).sum(dim=2), mask.to(device)
