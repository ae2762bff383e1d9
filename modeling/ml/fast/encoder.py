"""The lower layers of a frozen BERT-like encoder, which give a state for each token of a piece.

The forward pass is written out, not taken from transformers, for three reasons. It runs on unpadded pieces. It
starts in a second and leaves the vocabulary's embeddings on disk. And a piece's states are the same to the last bit
whatever shares its batch, so what the cache happens to hold cannot change a model.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from modeling.ml import hub
from modeling.ml.fast.arithmetic import ROWS, padded, working_type
from modeling.ml.interface import ModelError
from modeling.ml.wording import _

Piece = tuple[str, ...]
WordTokens = dict[str, list[int]]

DEPTH = 3  # Higher layers know less about single words: they scored worse, and cost more.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
TOKENS_A_BATCH = 2048
FEW_ROWS = 32


@lru_cache(maxsize=2)
def load(folder: Path, device: torch.device) -> "Encoder":
    """Every model version in a process shares its encoder."""
    try:
        return Encoder(folder, device)
    except ModelError:
        raise
    except Exception as error:  # tokenizers raises nothing more specific.
        raise ModelError(
            _("The encoder in %(folder)s is incomplete or damaged (%(error)s).") % {"folder": folder, "error": error}
        ) from error


class Encoder:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.config = json.loads((folder / hub.CONFIG).read_text())
        if self.config.get("model_type") not in FIRST_POSITION or self.config.get("hidden_act") != "gelu":
            raise ModelError(_("The fast model needs an encoder of the BERT, RoBERTa or XLM-RoBERTa kind."))
        self.device, self.dtype = device, working_type(device)
        self.depth, self.width = min(self.config["num_hidden_layers"], DEPTH), self.config["hidden_size"]

        self.tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text(encoding="utf-8"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.opening, self.closing = self.tokenizer.encode("").ids

        stored = {_plain_name(name): value for name, value in load_file(folder / hub.WEIGHTS).items()}
        self.vocabulary = stored.pop("embeddings.word_embeddings.weight")
        used = ("embeddings.", *(f"encoder.layer.{layer}." for layer in range(self.depth)))
        stored = {name: value.float() for name, value in sorted(stored.items()) if name.startswith(used)}
        self.fingerprint = _digest(stored.values())
        self.weights = {name: value.to(device, self.dtype) for name, value in stored.items()}
        for layer in range(self.depth):
            prefix = f"encoder.layer.{layer}.attention.self"
            for kind in ("weight", "bias"):
                parts = [self.weights.pop(f"{prefix}.{part}.{kind}") for part in ("query", "key", "value")]
                self.weights[f"{prefix}.{kind}"] = torch.cat(parts)

    def tokenize(self, word: str) -> list[int]:
        readable = word.encode(errors="replace").decode()  # The tokenizer refuses a lone surrogate.
        return self.tokenizer.encode(f" {readable}", add_special_tokens=False).ids

    def tokens(self, pieces: Sequence[Piece]) -> WordTokens:
        return {word: self.tokenize(word) for word in {word for piece in pieces for word in piece}}

    def encode(self, pieces: Sequence[Piece]) -> list[Tensor]:
        """For each piece, one bfloat16 row a token, on the CPU."""
        return self._encode(pieces, self.tokens(pieces), in_blocks=True)

    def encode_quickly(self, pieces: Sequence[Piece], tokens: WordTokens) -> list[Tensor]:
        """For a few pieces that are not to be kept: their last bit may depend on the batch."""
        return self._encode(pieces, tokens, in_blocks=False)

    @torch.no_grad()
    def _encode(self, pieces: Sequence[Piece], tokens: WordTokens, in_blocks: bool) -> list[Tensor]:
        ids = [[self.opening, *(token for word in piece for token in tokens[word]), self.closing] for piece in pieces]
        lengths = np.array([len(piece) for piece in ids])
        order = np.argsort(lengths, kind="stable")
        batch_of = np.cumsum(lengths[order]) // TOKENS_A_BATCH
        states: dict[int, Tensor] = {}
        for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1) if pieces else ():
            sizes = lengths[batch].tolist()
            rows = self._forward([token for index in batch for token in ids[index]], sizes, in_blocks)
            states.update(zip(batch, rows[: sum(sizes)].to("cpu", torch.bfloat16).split(sizes), strict=True))
        return [states[index][1:-1] for index in range(len(pieces))]

    def _forward(self, ids: list[int], lengths: list[int], in_blocks: bool) -> Tensor:
        """`ids` holds the pieces end to end, in order of length."""
        places = self.weights["embeddings.position_embeddings.weight"][FIRST_POSITION[self.config["model_type"]] :]
        # The tokens of a freakishly long piece share the last position rather than being cut off.
        positions = np.concatenate([np.arange(length) for length in lengths]).clip(max=len(places) - 1)
        states = self.vocabulary[torch.tensor(ids)].to(self.device, self.dtype) + places[torch.from_numpy(positions)]
        states = self._normalise("embeddings", states + self.weights["embeddings.token_type_embeddings.weight"][0])
        states = padded(states, ROWS if in_blocks else FEW_ROWS)
        for layer in range(self.depth):
            states = self._layer(f"encoder.layer.{layer}", states, lengths, ROWS if in_blocks else len(states))
        return states

    def _layer(self, name: str, states: Tensor, lengths: list[int], rows: int) -> Tensor:
        # `rows` at a time: the order in which a matrix product adds its terms depends on its shape.
        blocks = states.split(rows)
        attended = self._attend(torch.cat([self._linear(f"{name}.attention.self", block) for block in blocks]), lengths)
        results = []
        for block, context in zip(blocks, attended.split(rows), strict=True):
            block = self._add(f"{name}.attention.output", block, context)
            inner = functional.gelu(self._linear(f"{name}.intermediate.dense", block))
            results.append(self._add(f"{name}.output", block, inner))
        return torch.cat(results)

    def _attend(self, projections: Tensor, lengths: list[int]) -> Tensor:
        """Pieces of equal length go together, so none needs padding or a mask."""
        attended = projections.new_zeros(len(projections), self.width)
        start = 0
        for length, same in groupby(lengths):
            count = len(list(same))
            rows = slice(start, start + count * length)
            parts = projections[rows].float().view(count, length, 3, self.config["num_attention_heads"], -1)
            context = functional.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4))
            attended[rows] = context.transpose(1, 2).reshape(count * length, -1)
            start = rows.stop
        return attended

    def _add(self, name: str, residual: Tensor, rows: Tensor) -> Tensor:
        return self._normalise(name, self._linear(f"{name}.dense", rows).add_(residual))

    def _linear(self, name: str, rows: Tensor) -> Tensor:
        return functional.linear(rows, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _normalise(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(rows, weight.shape, weight, bias, self.config["layer_norm_eps"])


def _plain_name(name: str) -> str:
    """Checkpoints differ in their prefix, and old ones in what they call a normalisation's weights."""
    return name.removeprefix("bert.").removeprefix("roberta.").replace("gamma", "weight").replace("beta", "bias")


def _digest(tensors: Iterable[Tensor]) -> str:
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.numpy().data)
    return digest.hexdigest()
