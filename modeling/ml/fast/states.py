"""The token states of whole texts, from the cache where it has them."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from modeling.ml import pieces
from modeling.ml.fast import cache
from modeling.ml.fast.encoder import Encoder, Piece

CHARACTERS_A_ROUND = 20_000


def in_rounds(
    encoder: Encoder, cache_folder: Path, texts: Sequence[str]
) -> Iterator[tuple[list[list[Piece]], dict[Piece, Tensor]]]:
    """The pieces of the next few texts and their states, in rounds short enough to report progress between."""
    sizes = np.cumsum([len(text) + 1 for text in texts]) // CHARACTERS_A_ROUND
    for _, members in groupby(range(len(texts)), key=sizes.__getitem__):
        layouts = [pieces.words(texts[index]) for index in members]
        yield layouts, _of_pieces(encoder, cache_folder, [piece for layout in layouts for piece in layout])


def _of_pieces(encoder: Encoder, cache_folder: Path, wanted: Sequence[Piece]) -> dict[Piece, Tensor]:
    keys = {piece: _key(encoder, piece) for piece in wanted}
    stored = cache.read(cache_folder, keys.values())
    states = {piece: _from_bytes(stored[key], encoder.width) for piece, key in keys.items() if key in stored}
    if missing := [piece for piece in keys if piece not in states]:
        states.update(zip(missing, encoder.encode(missing), strict=True))
        cache.write(cache_folder, {keys[piece]: _to_bytes(states[piece]) for piece in missing})
    return states


def _key(encoder: Encoder, piece: Piece) -> bytes:
    """Names all that shapes the states, so that workers with different hardware never take each other's."""
    origin = f"{encoder.fingerprint} {encoder.device.type} {encoder.dtype}"
    return hashlib.sha256(" ".join((origin, *piece)).encode(errors="replace")).digest()


def _to_bytes(states: Tensor) -> bytes:
    return states.view(torch.int16).numpy().tobytes()


def _from_bytes(data: bytes, width: int) -> Tensor:
    return torch.from_numpy(np.frombuffer(data, np.int16).reshape(-1, width).copy()).view(torch.bfloat16)
