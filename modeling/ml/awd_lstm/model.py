"""AWD-LSTM, trained the ULMFiT way: general language, domain language, then the scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from modeling.ml.awd_lstm import vocabulary
from modeling.ml.awd_lstm.network import Encoder, LanguageModel, PooledNetwork
from modeling.ml.interface import ModelError, Options, Progress, Runtime, TrainingData
from modeling.ml.neural import checkpoint, corpus, loop
from modeling.ml.neural.inputs import Tokens
from modeling.ml.neural.regressor import Regressor
from modeling.ml.neural.settings import LstmSettings
from modeling.ml.wording import _

VOCABULARY, WEIGHTS = "vocabulary.json", "weights.safetensors"
GENERAL_MODELS = "general-language-models"
CHUNK = 70  # Tokens that the language model looks back over.
STEPS_BETWEEN_CHECKS, MOST_CHECKS = 200, 50
SCRATCH_RATE, TUNING_RATE, LANGUAGE_CLIP = 30.0, 10.0, 0.25
RATE_DECAY = 2.6  # Each layer learns this much more slowly than the one above it.
THAW_EVERY = 0.05  # The share of the steps after which one more layer is unfrozen.


class AwdLstm(Regressor):
    settings: LstmSettings
    network: PooledNetwork

    def __init__(self, options: Options, runtime: Runtime) -> None:
        super().__init__(options, runtime)
        self.settings = LstmSettings.read(options.settings)

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / VOCABULARY))
        save_file(self.network.state_dict(), folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path, options: Options, runtime: Runtime) -> Self:
        model, weights = cls(options, runtime), load_file(folder / WEIGHTS)
        model.tokenizer = Tokenizer.from_file(str(folder / VOCABULARY))
        model._build(len(weights["head.output.bias"]))
        model.network.load_state_dict(weights)
        return model

    def _prepare(self, data: TrainingData, progress: Progress) -> list[loop.Group]:
        general, domain = self.settings.general_corpus, corpus.domain(data, self.settings.domain_corpus)
        # Learned from the general corpus alone, so that its language model owes nothing to the project.
        texts = corpus.lines(general) if general else domain
        self.tokenizer = vocabulary.learn(texts, self.settings.vocabulary, progress)
        self._build(data.train.scores.shape[1])
        language = LanguageModel(self.network.encoder).to(self.device)
        if general:
            self._learn_general_language(language, progress)
        if self.settings.adapt:
            chunks = corpus.chunks(domain, self._tokenize, CHUNK + 1, progress)
            rate = TUNING_RATE if general else SCRATCH_RATE
            self._train(self._phase(language, chunks, self.settings.adapt_epochs, rate), progress, domain)
        self.notes += self._provenance(len(domain))
        return self._groups()

    def _tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return vocabulary.encode(self.tokenizer, texts)

    def _build(self, dimensions: int) -> None:
        sizes = self.settings
        encoder = Encoder(self.tokenizer.get_vocab_size(), sizes.embedding, sizes.hidden, sizes.layers)
        self.network = PooledNetwork(encoder, dimensions).to(self.device).eval()

    def _learn_general_language(self, language: LanguageModel, progress: Progress) -> None:
        """This phase can take days, so its checkpoint stays in the cache for every later run and study arm."""
        chunks = corpus.chunks(corpus.lines(self.settings.general_corpus), self._tokenize, CHUNK + 1, progress)
        phase = self._phase(language, chunks, self.settings.general_epochs, SCRATCH_RATE)
        shapes = [weight.shape for weight in language.parameters()]
        name = checkpoint.name(np.concatenate(chunks), shapes, phase.steps, phase.batch, phase.seed)
        loop.train(phase, progress, self.runtime.cache / GENERAL_MODELS / name)

    def _phase(self, language: LanguageModel, chunks: list[Tokens], epochs: int, rate: float) -> loop.Phase:
        def task(rows: list[Tokens]) -> loop.Task:
            return loop.Task([len(row) for row in rows], lambda some: language([rows[row] for row in some]))

        if not chunks:
            raise ModelError(_("There is no text for the language model to learn from."))
        train, validation = map(task, corpus.hold_out(chunks))
        steps = self.settings.steps(len(train.lengths), epochs)
        return loop.Phase(
            "adapting",
            language,
            [loop.Group(list(language.parameters()), rate)],
            train,
            validation,
            steps=steps,
            batch=self.settings.batch,
            seed=self.options.seed,
            # Checked more often, the noise of early steps would start the averaging too soon.
            checks=max(epochs, min(steps // STEPS_BETWEEN_CHECKS, MOST_CHECKS)),
            optimiser="nt-asgd",
            clip=LANGUAGE_CLIP,
        )

    def _groups(self) -> list[loop.Group]:
        """From the top down, each layer is unfrozen later and learns more slowly. Embeddings go with the first."""
        encoder = self.network.encoder
        parts = [list(layer.parameters()) for layer in reversed(encoder.layers)]
        parts[-1].append(encoder.table)
        return [
            loop.Group(part, self.settings.rate / RATE_DECAY**depth, thaw=(depth + 1) * THAW_EVERY)
            for depth, part in enumerate(parts)
        ]

    def _provenance(self, domain_texts: int) -> list[str]:
        general, extra = (Path(path).name for path in (self.settings.general_corpus, self.settings.domain_corpus))
        notes = [_("Its language model learned from %s.") % general if general else _("No general corpus was given.")]
        if self.settings.adapt:
            notes.append(
                _("Its language model learned from the project's training biographies (%s texts).") % domain_texts
            )
            if extra:
                notes.append(_("Those texts include %s.") % extra)
        elif not general:
            notes.append(_("Adaptation was off, so it learned from the labels alone."))
        return notes
