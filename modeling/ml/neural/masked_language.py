"""BERT's own training task, used to adapt an encoder to the language of biographies."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from modeling.ml.neural.inputs import Tokens
from modeling.ml.neural.loop import Task

ASKED = 0.15
MASKED, REPLACED = 0.8, 0.1  # Of the tokens asked for. The rest are left as they are.


def task(model: Any, chunks: Sequence[Tokens], opening: list[int], closing: list[int], mask_token: int) -> Task:
    def losses(rows: list[int]) -> Tensor:
        texts = [torch.tensor([*opening, *chunks[row].tolist(), *closing]) for row in rows]
        tokens = pad_sequence(texts, batch_first=True)
        present = torch.arange(tokens.shape[1]) < torch.tensor([len(text) for text in texts])[:, None]
        asked = torch.zeros_like(present)
        for flags, row in zip(asked, rows, strict=True):
            length = len(chunks[row])
            flags[len(opening) + torch.randperm(length)[: max(1, round(ASKED * length))]] = True
        luck = torch.rand(tokens.shape)
        shown = torch.where(asked & (luck < MASKED), mask_token, tokens)
        shown = torch.where(asked & (luck > 1 - REPLACED), torch.randint_like(tokens, model.config.vocab_size), shown)
        logits = _logits(model, shown.to(model.device), present.to(model.device), asked.to(model.device))
        return functional.cross_entropy(logits.float(), tokens[asked].to(model.device), reduction="none")

    return Task([len(chunk) for chunk in chunks], losses)


def _logits(model: Any, tokens: Tensor, present: Tensor, asked: Tensor) -> Tensor:
    """Only where asked: a multilingual vocabulary at every position would cost more than the encoder."""
    with model.get_output_embeddings().register_forward_pre_hook(lambda layer, states: states[0][asked]):
        return model(input_ids=tokens, attention_mask=present).logits
