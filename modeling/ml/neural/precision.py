"""Mixed precision, where the device is faster for it."""

import torch


def half(device: torch.device) -> torch.dtype | None:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    # Without these instructions bfloat16 is emulated, and slower than single precision.
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.bfloat16
    return None


def mixed(device: torch.device, enabled: bool = True) -> torch.autocast:
    dtype = half(device)
    return torch.autocast(device.type, dtype, enabled=enabled and dtype is not None)


def scaler(device: torch.device) -> torch.amp.GradScaler:
    """Keeps float16 gradients from vanishing. It does nothing for other types."""
    return torch.amp.GradScaler(device.type, init_scale=256.0, enabled=half(device) == torch.float16)
