"""CUDA graphs. With batches of a few texts, a GPU spends most of its time waiting for Python to launch kernels."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

LENGTH_STEP, ROW_STEP = 32, 8
MOST_SHAPES = 256


def rounded_up(size: int, step: int, device: torch.device) -> int:
    """Each shape needs a graph of its own, so on a GPU there are few sizes."""
    return size + -size % step if device.type == "cuda" else size


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class Replay:
    """Calls `work`, or replays its kernels when it has met tensors of these shapes before.

    `work` must never wait for the GPU, and whatever else it reads or writes must stay at the same address.
    """

    def __init__(self, work: Callable[..., Tensor], device: torch.device, enabled: bool) -> None:
        self.work, self.enabled = work, enabled and device.type == "cuda"
        self.recordings: dict[tuple[torch.Size, ...], _Recording | None] = {}
        self.memory = torch.cuda.graph_pool_handle() if self.enabled else None

    def __call__(self, *tensors: Tensor) -> Tensor:
        if not self.enabled:
            return self.work(*tensors)
        try:
            return self._replay(tensors)
        except torch.OutOfMemoryError:
            self.enabled = False  # The recordings hold memory that the work now needs.
            self.recordings.clear()
            raise

    def _replay(self, tensors: tuple[Tensor, ...]) -> Tensor:
        shapes = tuple(tensor.shape for tensor in tensors)
        if shapes not in self.recordings:  # A plain call comes first, to set up what cannot be recorded.
            if len(self.recordings) < MOST_SHAPES:
                self.recordings[shapes] = None
            return self.work(*tensors)
        recording = self.recordings[shapes] = self.recordings[shapes] or self._record(tensors)
        for fixed, given in zip(recording.inputs, tensors, strict=True):
            fixed.copy_(given)
        recording.graph.replay()
        return recording.output.clone()

    def _record(self, tensors: tuple[Tensor, ...]) -> _Recording:
        graph, inputs = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in tensors]
        with torch.cuda.graph(graph, pool=self.memory):
            output = self.work(*inputs)
        return _Recording(graph, inputs, output)
