"""BERT and RoBERTa, fine-tuned as in Vaca et al. (2024)."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from modeling.ml import hub
from modeling.ml.interface import ModelError, Options, Progress, Runtime, TrainingData, silent
from modeling.ml.neural import corpus, loop, masked_language, precision
from modeling.ml.neural.inputs import Input, Tokens
from modeling.ml.neural.regressor import Regressor
from modeling.ml.neural.settings import TransformerSettings
from modeling.ml.neural.windowed import WindowedNetwork
from modeling.ml.shapley import Credit
from modeling.ml.wording import _

ADAPTATION_TOKENS = 254
ENCODER, HEAD = "encoder", "head.safetensors"

transformers.logging.set_verbosity_error()  # It warns of every pretraining head that fine-tuning leaves behind.
transformers.logging.disable_progress_bar()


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
        self.notes.append(_("Fine-tuned from %s.") % (self.options.encoder or self.default_encoder))
        if self.settings.adapt:
            self._adapt(folder, corpus.domain(data, self.settings.domain_corpus), progress)
        return [self._group(self.network.encoder)]

    def _tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        if not len(texts):
            return []
        encoded = self.tokenizer(
            list(texts),
            add_special_tokens=False,
            truncation=False,
            padding=False,
            return_attention_mask=False,
            return_token_type_ids=False,
        )
        return [np.array(tokens, np.int32) for tokens in encoded["input_ids"]]

    def _credit(self, words: Sequence[str]) -> Credit:
        """The size of each score's gradient at the word's tokens, found window by window to bound the memory."""
        by_word = self._tokenize([f" {word}" for word in words])
        windows = Input.of(np.concatenate(by_word)).windows(self.network.window)
        cases = list(product(range(self.network.dimensions), windows))

        def sensitivity(rows: list[int]) -> list[NDArray[np.float32]]:
            dimensions, inputs = zip(*(cases[row] for row in rows), strict=True)
            with precision.mixed(self.device):
                found = self.network.sensitivity(inputs, dimensions)
            return [row[: len(window)] for row, window in zip(found.cpu().numpy(), inputs, strict=True)]

        by_case = self._in_batches(sensitivity, [len(window) for _, window in cases], silent)
        credit = np.zeros((len(words), self.network.dimensions))
        word_of_token = np.arange(len(words)).repeat([len(tokens) for tokens in by_word])
        np.maximum.at(credit, word_of_token, np.concatenate(by_case).reshape(self.network.dimensions, -1).T)
        return credit

    def _fetch(self, progress: Progress) -> Path:
        try:
            return hub.fetch(self.options.encoder or self.default_encoder, progress)
        except ModelError as error:
            if self.options.encoder:
                raise
            advice = _("To use another, set the option encoder to its name or folder.")
            raise ModelError(f"{error} {advice}") from error

    def _open(self, folder: Path, dimensions: int) -> None:
        encoder = _pretrained_model(transformers.AutoModel, folder)
        self.tokenizer = _pretrained(transformers.AutoTokenizer, folder)
        # Without its files, transformers makes up a tokenizer that knows no word.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise ModelError(_("The encoder in %s has no tokenizer files.") % folder)
        self.network = WindowedNetwork(encoder, self.tokenizer, dimensions).to(self.device).eval()

    def _group(self, model: Any) -> loop.Group:
        model.get_input_embeddings().requires_grad_(not self.settings.freeze_embeddings)
        return loop.Group([weight for weight in model.parameters() if weight.requires_grad], self.settings.rate)

    def _adapt(self, folder: Path, texts: list[str], progress: Progress) -> None:
        network = self.network
        chunks = corpus.chunks(texts, self._tokenize, min(ADAPTATION_TOKENS, network.window), progress)
        if self.tokenizer.mask_token_id is None or not chunks:
            raise ModelError(
                _("Adaptation needs some text and an encoder with a mask token. Turn the setting adapt off.")
            )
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
        self.notes.append(_("Adapted as a masked language model on %s domain texts.") % len(texts))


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
        raise ModelError(
            _("The encoder in %(folder)s cannot be loaded: %(reason)s") % {"folder": folder, "reason": reason}
        ) from error
