"""Which number format the matrix products use."""

import torch

ROWS = 128
"""Matrices are padded to a multiple of this many rows: PyTorch compiles and keeps a kernel for each new shape."""


def working_type(device: torch.device) -> torch.dtype:
    """bfloat16 is four times faster on a processor that has it, and far slower on one that emulates it."""
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.bfloat16
    return torch.float32


def padded(rows: torch.Tensor, multiple: int) -> torch.Tensor:
    return torch.cat([rows, rows.new_zeros(-len(rows) % multiple, *rows.shape[1:])])
