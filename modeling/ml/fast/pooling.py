"""Sums and maxima over runs of rows. PyTorch's own gradients for these sort the rows, and are several times slower."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def pool(rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """The sum and the maximum of each run; zeros for an empty one. The runs cover all the rows."""
    return _Pool.apply(rows, lengths)


def totals(rows: Tensor, lengths: Tensor) -> Tensor:
    """The sum of each run, with no gradient."""
    places = torch.arange(len(rows), device=rows.device)
    return functional.embedding_bag(places, rows.detach(), lengths.cumsum(0) - lengths, mode="sum")


def spread(rows: Tensor, lengths: Tensor) -> Tensor:
    """Each row repeated to the length of its run."""
    return _Spread.apply(rows, lengths)


def nearby_sum(rows: Tensor, lengths: Tensor, reach: int) -> Tensor:
    """For each row, the sum of the rows of its run that are at most `reach` places away."""
    ends = lengths.cumsum(0).repeat_interleave(lengths)[:, None]
    starts = ends - lengths.repeat_interleave(lengths)[:, None]
    places = torch.arange(len(rows), device=rows.device)[:, None] + torch.arange(-reach, reach + 1, device=rows.device)
    inside = (places >= starts) & (places < ends)
    counts = inside.sum(1)
    return _MutualSum.apply(rows, places[inside], counts.cumsum(0) - counts)


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        places, starts = torch.arange(len(rows), device=rows.device), lengths.cumsum(0) - lengths
        peak, _, _, winners = torch.embedding_bag(rows.detach(), places, starts, False, 2)  # 2 is the maximum.
        context.save_for_backward(lengths, winners)
        return totals(rows, lengths), peak

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (lengths, winners), (of_total, of_peak) = context.saved_tensors, gradients
        filled = lengths > 0
        return spread(of_total, lengths).scatter_add_(0, winners[filled], of_peak[filled]), None


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, lengths: Tensor) -> Tensor:
        context.save_for_backward(lengths)
        return rows.index_select(0, torch.repeat_interleave(lengths))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return totals(gradients[0].contiguous(), *context.saved_tensors), None


class _MutualSum(torch.autograd.Function):
    """Being near is mutual, so the gradient is the same sum."""

    @staticmethod
    def forward(context: Any, rows: Tensor, places: Tensor, starts: Tensor) -> Tensor:
        context.save_for_backward(places, starts)
        return functional.embedding_bag(places, rows.detach(), starts, mode="sum")

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        places, starts = context.saved_tensors
        return functional.embedding_bag(places, gradients[0].contiguous(), starts, mode="sum"), None, None
