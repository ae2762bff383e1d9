"""A subword vocabulary learned from the corpus. With whole words, the 2025 paper lost rare titles and company names."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from modeling.ml.interface import Progress, Step
from modeling.ml.neural.corpus import LINES_AT_ONCE
from modeling.ml.neural.inputs import Tokens

SPECIAL = ["<start>", "<unknown>"]
START = 0


def learn(texts: Iterable[str], size: int, progress: Progress) -> Tokenizer:
    def reported() -> Iterator[str]:
        for done, text in enumerate(texts):
            if done % LINES_AT_ONCE == 0:
                progress(Step("encoding", done, done + LINES_AT_ONCE))
            yield text

    tokenizer = Tokenizer(models.BPE(unk_token=SPECIAL[1]))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True, strip_accents=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.BertPreTokenizer(), pre_tokenizers.Metaspace()])
    trainer = trainers.BpeTrainer(vocab_size=size, min_frequency=3, special_tokens=SPECIAL, show_progress=False)
    tokenizer.train_from_iterator(reported(), trainer)
    return tokenizer


def encode(tokenizer: Tokenizer, texts: Sequence[str]) -> list[Tokens]:
    """Every text begins with a start token, so even an empty one has something to read."""
    return [np.array([START, *encoding.ids], np.int32) for encoding in tokenizer.encode_batch(list(texts))]
