"""Groups rows of similar length, so that little of a batch is padding, and shrinks batches that do not fit."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TypeVar

import numpy as np
import torch

from modeling.ml.interface import ModelError
from modeling.ml.wording import _

POOL = 32  # Batches sorted together. Sorting everything would give every epoch the same batches.
TOKENS = {"cpu": 1024, "cuda": 32_768}  # In one pass through a network. A CPU gains nothing from more.

Result = TypeVar("Result")


def shuffled(lengths: Sequence[int], size: int, seed: int) -> Iterator[list[int]]:
    """Training batches without end, each row once an epoch."""
    for epoch in count():
        generator = np.random.default_rng([seed, epoch])
        pools = split(generator.permutation(len(lengths)).tolist(), size * POOL)
        batches = [batch for pool in pools for batch in split(sorted(pool, key=lengths.__getitem__), size)]
        yield from (batches[position] for position in generator.permutation(len(batches)))


def by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Every row once, longest first."""
    budget = TOKENS.get(device.type, TOKENS["cpu"])
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def split(rows: list[int], size: int) -> list[list[int]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Shrinker:
    """Cuts batches into parts, and halves the parts for good whenever memory runs out."""

    def __init__(self) -> None:
        self.limit: int | None = None

    def run(self, work: Callable[[list[list[int]]], Result], rows: list[int]) -> Result:
        """`work` takes all the parts of the batch, and must be safe to start again."""
        while True:
            size = min(self.limit or len(rows), len(rows))
            try:
                return work(split(rows, size))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if size == 1:
                    raise ModelError(
                        _(
                            "There is not enough memory for this model, even one text at a time. "
                            "Choose a smaller model or a larger machine."
                        )
                    ) from error
            # Outside the handler, because the traceback holds the failed attempt's tensors.
            self.limit = size // 2
            torch.cuda.empty_cache()


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error)
