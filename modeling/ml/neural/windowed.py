"""A pretrained transformer that reads a text of any length in windows, and takes the mean state of all their tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from modeling.ml.neural import batches, precision
from modeling.ml.neural.inputs import Input, embed, pad
from modeling.ml.neural.regressor import Head, Network
from modeling.ml.neural.replay import LENGTH_STEP, rounded_up

WINDOW = 512
REPLAYABLE = ("bert", "roberta", "xlm-roberta")  # Other kinds may wait for the GPU in mid-pass.
# All but cuDNN's, which plans anew for every shape of batch.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class WindowedNetwork(Network):
    def __init__(self, encoder: Any, tokenizer: Any, dimensions: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.replayable = encoder.config.model_type in REPLAYABLE
        # A hidden layer, or pooling by maximum as well, made fine-tuning learn more slowly.
        self.head = Head(encoder.config.hidden_size, dimensions)
        marked = tokenizer("a", return_special_tokens_mask=True)
        tokens, special = marked["input_ids"], marked["special_tokens_mask"]
        self.opening, self.closing = tokens[: special.index(0)], tokens[len(tokens) - special[::-1].index(0) :]
        # RoBERTa numbers its positions from just after the padding token's number.
        reserved = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
        self.positions = min(WINDOW, getattr(encoder.config, "max_position_embeddings", WINDOW) - reserved)
        self.window = self.positions - len(self.opening) - len(self.closing)

    def lay_out(self, inputs: Sequence[Input]) -> list[Tensor]:
        """The padded windows, and by text and window, the weight of a token in the text's mean."""
        opening, closing = Input.of(self.opening), Input.of(self.closing)
        texts = [[window.between(opening, closing) for window in entry.windows(self.window)] for entry in inputs]
        windows = [window for text in texts for window in text]
        by_text = np.diag([1 / sum(map(len, text)) for text in texts]).astype(np.float32)
        shares = torch.from_numpy(by_text.repeat([len(text) for text in texts], axis=1))
        length = min(rounded_up(max(map(len, windows)), LENGTH_STEP, self.device), self.positions)
        return [*pad(windows, length, self.device), shares.to(self.device, non_blocking=True)]

    def forward(self, tokens: Tensor, weights: Tensor, mask: Tensor, shares: Tensor) -> Tensor:
        return self._score(embed(tokens, weights, self.encoder.get_input_embeddings()), mask, shares)

    @torch.enable_grad()
    def sensitivity(self, windows: Sequence[Input], dimensions: Sequence[int]) -> Tensor:
        """By window and token, how strongly the window's score in its given dimension depends on the token."""
        tokens, weights, mask, shares = self.lay_out(windows)
        embeddings = embed(tokens, weights, self.encoder.get_input_embeddings()).detach().requires_grad_()
        scores = self._score(embeddings, mask, shares)[list(range(len(windows))), list(dimensions)]
        return torch.autograd.grad(scores.sum(), embeddings)[0].norm(dim=2)[:, len(self.opening) :]

    def _score(self, embeddings: Tensor, mask: Tensor, shares: Tensor) -> Tensor:
        totals = self._totals(embeddings, mask) if mask.is_cuda else self._totals_by_length(embeddings, mask)
        with precision.mixed(self.device, enabled=False):
            return self.head(shares @ totals)

    def _totals(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        with sdpa_kernel(ATTENTION):
            states = self.encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state
        return (states.float() * mask[..., None]).sum(dim=1)

    def _totals_by_length(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        """A CPU pays for every padded position, so windows of like length are read together."""
        lengths = mask.sum(dim=1).tolist()
        totals = embeddings.new_zeros(len(lengths), self.encoder.config.hidden_size)
        for rows in batches.by_length(lengths, self.device):
            longest = lengths[rows[0]]
            totals[rows] = self._totals(embeddings[rows, :longest], mask[rows, :longest])
        return totals
