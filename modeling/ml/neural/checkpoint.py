"""The state of a training in one safetensors file, with JSON in its header. Nothing is pickled."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

Tensors = dict[str, Tensor]


def name(*inputs: object) -> str:
    """A file name that changes with the inputs, so that no run resumes from another's state."""
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True, default=_plain).encode())
    return f"{digest.hexdigest()[:32]}.safetensors"


def write(path: Path, sections: Mapping[str, Tensors], facts: Mapping[str, Any]) -> None:
    """Written aside and renamed, so a kill leaves the previous checkpoint whole."""
    tensors = {
        f"{section}/{key}": tensor.detach().cpu().contiguous()
        for section, entries in sections.items()
        for key, tensor in entries.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(f".{os.getpid()}.partial")
    try:
        save_file(tensors, aside, metadata={"facts": json.dumps(facts)})
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def read(path: Path) -> tuple[dict[str, Tensors], dict[str, Any]] | None:
    """None when the file is missing or damaged: the phase then starts again."""
    sections: dict[str, Tensors] = {}
    try:
        with safe_open(path, framework="pt") as file:
            for entry in file.keys():  # noqa: SIM118 (it is not a dict)
                section, _, key = entry.partition("/")
                sections.setdefault(section, {})[key] = file.get_tensor(entry)
            return sections, json.loads(file.metadata()["facts"])
    except (OSError, SafetensorError, ValueError):
        return None


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return hashlib.sha256(value.tobytes()).hexdigest()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return str(value)
