"""Runs fitted heads over pieces, and over a text with words left out."""

from collections.abc import Mapping, Sequence
from itertools import chain, compress

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling.ml.fast import head
from modeling.ml.fast.encoder import Encoder, Piece
from modeling.ml.fast.head import Heads, Pooled
from modeling.ml.fast.pooling import totals
from modeling.ml.interface import Scores
from modeling.ml.shapley import Credit


class Reader:
    """Reads each piece once, then scores any text made of the pieces that it has read."""

    def __init__(self, heads: Heads) -> None:
        self.heads, self.device = heads, heads.detector.device
        self.rows: dict[Piece, int] = {(): 0}
        nothing = torch.zeros(1, len(heads.detector), device=self.device)
        self.pooled = Pooled(nothing, nothing, nothing[:, :1])

    @torch.no_grad()
    def read(self, states: Mapping[Piece, Tensor]) -> Tensor:
        """Also returns the features of the pieces' tokens, end to end."""
        if not states:
            return self.pooled.total[:0]
        lengths = torch.tensor([len(piece) for piece in states.values()], device=self.device)
        # Single precision, whatever the encoder used: rounding here would depend on the batch.
        features = self.heads.features(torch.cat([*states.values()]).to(self.device, torch.float32), lengths)
        self.rows.update({piece: row for row, piece in enumerate(states, start=len(self.pooled.total))})
        self.pooled = Pooled(*map(torch.cat, zip(self.pooled, Pooled.of(features, lengths), strict=True)))
        return features

    @torch.no_grad()
    def chances(self, texts: Sequence[Sequence[Piece]]) -> Tensor:
        members = torch.tensor([self.rows[piece] for text in texts for piece in text], dtype=torch.long)
        counts = torch.tensor([len(text) for text in texts])
        return self.heads.chances(self.pooled.join(members.to(self.device), counts.to(self.device))).cpu()


class Coalitions:
    """The game that SHAP plays on one text. Nothing of the text leaves this object, so none reaches the cache."""

    def __init__(self, encoder: Encoder, heads: Heads, pieces: Sequence[Piece]) -> None:
        self.encoder, self.reader, self.pieces = encoder, Reader(heads), pieces
        self.tokens = encoder.tokens(pieces)
        self.sizes = np.array([len(piece) for piece in pieces], dtype=np.intp)
        self.starts = self.sizes.cumsum() - self.sizes

    def __call__(self, coalitions: NDArray[np.bool_]) -> Scores:
        texts: list[list[Piece]] = [[] for _ in coalitions]
        counts = np.add.reduceat(coalitions, self.starts, axis=1, dtype=np.intp)
        for row, column in np.argwhere(counts).tolist():
            piece, start = self.pieces[column], self.starts[column]
            if counts[row, column] < len(piece):
                piece = tuple(compress(piece, coalitions[row, start : start + len(piece)].tolist()))
            texts[row].append(piece)
        unread = list({piece: None for text in texts for piece in text if piece not in self.reader.rows})
        self.reader.read(dict(zip(unread, self.encoder.encode_quickly(unread, self.tokens), strict=True)))
        return head.median(self.reader.chances(texts)).numpy()

    @torch.no_grad()
    def credit(self) -> Credit:
        tokens = {piece: [len(self.tokens[word]) for word in piece] for piece in self.pieces}
        if not any(map(any, tokens.values())):
            return np.ones((self.sizes.sum(), self.reader.heads.dimensions))
        features = self.reader.read(dict(zip(tokens, self.encoder.encode(list(tokens)), strict=True)))
        by_word = totals(self.reader.heads.credit(features).cpu(), torch.tensor([*chain(*tokens.values())]))
        by_piece = dict(zip(tokens, by_word.split([len(piece) for piece in tokens]), strict=True))
        return torch.cat([by_piece[piece] for piece in self.pieces]).double().numpy()
