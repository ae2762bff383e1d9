"""The weight-dropped LSTM of Merity et al. (2018), as a language model and under a regression head."""

import warnings
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from modeling.ml.neural.inputs import Tokens, embed
from modeling.ml.neural.regressor import Head, Network

# Lighter than in the original, whose hundreds of epochs a user will not wait for.
WORD_DROPOUT = 0.025
INPUT_DROPOUT = 0.2
WEIGHT_DROPOUT = 0.25
HIDDEN_DROPOUT = 0.15
OUTPUT_DROPOUT = 0.2
ACTIVATION_PENALTY, CHANGE_PENALTY = 2.0, 1.0  # AR and TAR.
HEAD_WIDTH = 256

# cuDNN would like its weights in one block, but DropConnect makes new ones at every step.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")


def locked_dropout(states: Tensor, share: float, training: bool) -> Tensor:
    """Drops the same features at every position of a text."""
    return states * functional.dropout(states.new_ones(len(states), 1, states.shape[2]), share, training)


class WeightDroppedLayer(nn.Module):
    """An LSTM with DropConnect on its hidden-to-hidden weights."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.input_weights, self.hidden_weights, self.input_bias, self.hidden_bias = (
            nn.Parameter(weight.detach()) for weight in nn.LSTM(inputs, width).parameters()
        )

    def forward(self, states: Tensor) -> Tensor:
        start = states.new_zeros(1, len(states), self.hidden_weights.shape[1])
        dropped = functional.dropout(self.hidden_weights, WEIGHT_DROPOUT, self.training)
        return torch.lstm(
            states,
            (start, start),
            [self.input_weights, dropped, self.input_bias, self.hidden_bias],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=False,
            batch_first=True,
        )[0].float()


class Encoder(nn.Module):
    def __init__(self, vocabulary: int, embedding: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(vocabulary, embedding).uniform_(-0.1, 0.1))
        # The last layer is as wide as the embeddings, so the language model can use them as its output weights.
        widths = [embedding, *[hidden] * (layers - 1), embedding]
        self.layers = nn.ModuleList(WeightDroppedLayer(*pair) for pair in pairwise(widths))

    def look_up(self, tokens: Tensor) -> Tensor:
        """Embedding dropout removes a word wherever it occurs in the batch."""
        kept = functional.dropout(self.table.new_ones(len(self.table), 1), WORD_DROPOUT, self.training)
        return functional.embedding(tokens, self.table) * functional.embedding(tokens, kept)

    def forward(self, states: Tensor) -> Tensor:
        for depth, layer in enumerate(self.layers):
            states = layer(locked_dropout(states, HIDDEN_DROPOUT if depth else INPUT_DROPOUT, self.training))
        return states


class LanguageModel(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.bias = nn.Parameter(torch.zeros(len(encoder.table)))

    def forward(self, chunks: Sequence[Tokens]) -> Tensor:
        """The loss of predicting each token from those before it."""
        tokens = pad_sequence([torch.from_numpy(chunk) for chunk in chunks], batch_first=True, padding_value=-1)
        tokens = tokens.to(self.bias.device, torch.long)
        present = tokens[:, 1:] >= 0
        states = self.encoder(self.encoder.look_up(tokens[:, :-1].clamp(min=0)))
        dropped = locked_dropout(states, OUTPUT_DROPOUT, self.training)[present]
        logits = functional.linear(dropped, self.encoder.table, self.bias)
        losses = functional.cross_entropy(logits.float(), tokens[:, 1:][present], reduction="none")
        if not self.training:
            return losses
        change = states.diff(dim=1, prepend=states[:, :1])[present]
        return losses + (ACTIVATION_PENALTY * dropped.square() + CHANGE_PENALTY * change.square()).mean(dim=1)


class PooledNetwork(Network):
    """ULMFiT's concat pooling: the last state, the mean and the maximum. It reads a text of any length whole."""

    def __init__(self, encoder: Encoder, dimensions: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = Head(3 * encoder.table.shape[1], dimensions, HEAD_WIDTH)

    def forward(self, tokens: Tensor, weights: Tensor, mask: Tensor) -> Tensor:
        states, lengths = self.encoder(embed(tokens, weights, self.encoder.look_up)), mask.sum(dim=1)
        last = states[torch.arange(len(states), device=self.device), lengths - 1]
        mean = (states * mask[..., None]).sum(dim=1) / lengths[:, None]
        highest = states.masked_fill(~mask[..., None], -torch.inf).amax(dim=1)
        return self.head(torch.cat([last, mean, highest], dim=1))
