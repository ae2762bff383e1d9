"""BERT and RoBERTa, fine-tuned as in Vaca et al. (2024)."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from modeling.ml import hub
from modeling.ml.interface import ModelError, Options, Progress, Runtime, TrainingData
from modeling.ml.neural import batches, corpus, loop, masked_language
from modeling.ml.neural.inputs import Input, Tokens, embed
from modeling.ml.neural.regressor import Head, Network, Regressor
from modeling.ml.neural.settings import TransformerSettings

WINDOW = 512
ADAPTATION_TOKENS = 254
ENCODER, HEAD = "encoder", "head.safetensors"

transformers.logging.set_verbosity_error()  # It warns of every pretraining head that fine-tuning leaves behind.
transformers.logging.disable_progress_bar()


class WindowedNetwork(Network):
    """Reads a text of any length in windows, and takes the mean state of all their tokens."""

    def __init__(self, encoder: Any, tokenizer: Any, dimensions: int) -> None:
        super().__init__()
        self.encoder = encoder
        # A hidden layer, or pooling by maximum as well, made fine-tuning learn more slowly.
        self.head = Head(encoder.config.hidden_size, dimensions)
        marked = tokenizer("a", return_special_tokens_mask=True)
        tokens, special = marked["input_ids"], marked["special_tokens_mask"]
        self.opening, self.closing = tokens[: special.index(0)], tokens[len(tokens) - special[::-1].index(0) :]
        # RoBERTa numbers its positions from just after the padding token's number.
        reserved = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(encoder.config, "max_position_embeddings", WINDOW) - reserved
        self.window = min(WINDOW, positions) - len(self.opening) - len(self.closing)

    def forward(self, inputs: Sequence[Input]) -> Tensor:
        opening, closing = Input.of(self.opening), Input.of(self.closing)
        texts = [[window.between(opening, closing) for window in entry.windows(self.window)] for entry in inputs]
        states = iter(self._read([window for text in texts for window in text]))
        return self.head(torch.stack([torch.cat(list(islice(states, len(text)))).mean(dim=0) for text in texts]))

    def _read(self, windows: Sequence[Input]) -> list[Tensor]:
        """The states of each window's tokens. Windows of like length are read together."""
        embeddings, mask = embed(windows, self.encoder.get_input_embeddings(), self.device)
        lengths = [len(window) for window in windows]
        states: dict[int, Tensor] = {}
        for rows in batches.by_length(lengths, self.device):
            longest = lengths[rows[0]]
            output = self.encoder(inputs_embeds=embeddings[rows, :longest], attention_mask=mask[rows, :longest])
            for row, padded in zip(rows, output.last_hidden_state.float(), strict=True):
                states[row] = padded[: lengths[row]]
        return [states[row] for row in range(len(windows))]


class Transformer(Regressor):
    default_encoder: ClassVar[str]
    settings: TransformerSettings
    network: WindowedNetwork

    def __init__(self, options: Options, runtime: Runtime) -> None:
        super().__init__(options, runtime)
        self.settings = TransformerSettings.read(options.settings)

    def save(self, folder: Path) -> None:
        self.network.encoder.save_pretrained(folder / ENCODER)
        self.tokenizer.save_pretrained(folder / ENCODER)
        save_file(self.network.head.state_dict(), folder / HEAD)

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self:
        model, head = cls(options, runtime), load_file(folder / HEAD)
        model._open(folder / ENCODER, len(head["output.bias"]))
        model.network.head.load_state_dict(head)
        return model

    def _prepare(self, data: TrainingData, progress: Progress) -> list[loop.Group]:
        folder = self._fetch(progress)
        self._open(folder, data.train.scores.shape[1])
        self.notes.append(f"Fine-tuned from {self.options.encoder or self.default_encoder}.")
        if self.settings.adapt:
            self._adapt(folder, corpus.domain(data, self.settings.domain_corpus), progress)
        return [self._group(self.network.encoder)]

    def _tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        if not len(texts):
            return []
        encoded = self.tokenizer(list(texts), add_special_tokens=False, truncation=False, padding=False)
        return [np.array(tokens, np.int32) for tokens in encoded["input_ids"]]

    def _fetch(self, progress: Progress) -> Path:
        try:
            return hub.fetch(self.options.encoder or self.default_encoder, progress)
        except ModelError as error:
            if self.options.encoder:
                raise
            raise ModelError(f"{error} To use another, set the option encoder to its name or folder.") from error

    def _open(self, folder: Path, dimensions: int) -> None:
        encoder = _pretrained_model(transformers.AutoModel, folder)
        self.tokenizer = _pretrained(transformers.AutoTokenizer, folder)
        # Without its files, transformers makes up a tokenizer that knows no word.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise ModelError(f"The encoder in {folder} has no tokenizer files.")
        self.network = WindowedNetwork(encoder, self.tokenizer, dimensions).to(self.device).eval()

    def _group(self, model: Any) -> loop.Group:
        model.get_input_embeddings().requires_grad_(not self.settings.freeze_embeddings)
        return loop.Group([weight for weight in model.parameters() if weight.requires_grad], self.settings.rate)

    def _adapt(self, folder: Path, texts: list[str], progress: Progress) -> None:
        network = self.network
        chunks = corpus.chunks(texts, self._tokenize, min(ADAPTATION_TOKENS, network.window), progress)
        if self.tokenizer.mask_token_id is None or not chunks:
            raise ModelError("Adaptation needs some text and an encoder with a mask token. Turn the setting adapt off.")
        model = _pretrained_model(transformers.AutoModelForMaskedLM, folder).to(self.device)
        train, validation = (
            masked_language.task(model, rows, network.opening, network.closing, self.tokenizer.mask_token_id)
            for rows in corpus.hold_out(chunks)
        )
        phase = loop.Phase(
            "adapting",
            model,
            [self._group(model)],
            train,
            validation,
            steps=self.settings.steps(len(train.lengths), self.settings.adapt_epochs),
            batch=self.settings.batch,
            seed=self.options.seed,
            checks=self.settings.checks,
        )
        self._train(phase, progress, texts)
        network.encoder.load_state_dict(model.base_model.state_dict(), strict=False)  # It has no pooler to copy.
        self.notes.append(f"Adapted as a masked language model on {len(texts):,} domain texts.")


class Bert(Transformer):
    default_encoder = "google-bert/bert-base-multilingual-cased"


class Roberta(Transformer):
    default_encoder = "FacebookAI/xlm-roberta-base"


def _pretrained_model(kind: Any, folder: Path) -> Any:
    config = _pretrained(transformers.AutoConfig, folder)
    # With this dropout a CPU cannot use PyTorch's fused attention. The dropout of hidden states stays.
    config.attention_probs_dropout_prob = 0.0
    return _pretrained(kind, folder, config=config, use_safetensors=True, dtype=torch.float32)


def _pretrained(kind: Any, folder: Path, **settings: Any) -> Any:
    try:
        return kind.from_pretrained(folder, local_files_only=True, trust_remote_code=False, **settings)
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(f"The encoder in {folder} cannot be loaded: {reason}") from error
