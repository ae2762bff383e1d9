"""The time that the fast model takes to train and to score, beside multilingual BERT in stock transformers.

python -m benchmarks.inference spanish_bios.csv                 # times a few BERT steps and extrapolates
python -m benchmarks.inference spanish_bios.csv --fine-tune     # fine-tunes BERT to the end: up to an hour
"""

import math
import resource
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import TypeVar

import numpy as np
import torch

from benchmarks import corpora
from benchmarks.corpora import Corpus
from modeling.ml import hub
from modeling.ml.fast import encoder
from modeling.ml.fast.arithmetic import working_type
from modeling.ml.fast.model import FastModel
from modeling.ml.interface import Examples, Options, Scores

Result = TypeVar("Result")

BERT = "google-bert/bert-base-multilingual-cased"
BATCH, EPOCHS, RATE = 8, 6, 5e-5
NEW_LABELS = 20
RESCORED = 6564
BERT_SCORED = 64
RSS_UNITS_A_MB = 1024**2 if sys.platform == "darwin" else 1024


class Bert(torch.nn.Module):
    """Mean pooling and a linear head, with frozen word embeddings and 512 tokens."""

    def __init__(self, dimensions: int) -> None:
        from transformers import AutoModel, AutoTokenizer, logging  # Late: not in the fast model's memory figure.

        super().__init__()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(hub.fetch(BERT))
        self.encoder = AutoModel.from_pretrained(hub.fetch(BERT))
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, dimensions)

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        inputs = self.tokenizer(list(texts), padding=True, truncation=True, max_length=512, return_tensors="pt")
        mask = inputs["attention_mask"][..., None]
        return self.head((self.encoder(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)).float()

    @torch.no_grad()
    def predict(self, texts: Sequence[str]) -> Scores:
        self.eval()
        scores = np.zeros((len(texts), self.head.out_features), np.float32)
        for rows in _batches(texts):
            scores[rows] = self([texts[row] for row in rows]).sigmoid()
        return scores

    def fine_tune(self, train: Examples, steps: int | None) -> None:
        """With `steps`, only that many batches, evenly spread from the shortest texts to the longest."""
        self.train()
        batches, generator = _batches(train.texts), np.random.default_rng(0)
        order = np.concatenate([generator.permutation(len(batches)) for _ in range(EPOCHS)])
        if steps:
            order = ((np.arange(steps) + 0.5) * len(batches) / steps).astype(int)
        optimiser = torch.optim.AdamW([weights for weights in self.parameters() if weights.requires_grad], fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, RATE, total_steps=EPOCHS * len(batches), pct_start=0.1
        )
        for rows in (batches[number] for number in order):
            with torch.autocast("cpu", enabled=working_type(torch.device("cpu")) == torch.bfloat16):
                logits = self([train.texts[row] for row in rows])
            torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(train.scores[rows])).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()


def _batches(texts: Sequence[str]) -> list[np.ndarray]:
    """By length, which spares BERT most of its padding."""
    return np.array_split(np.argsort([len(text) for text in texts]), math.ceil(len(texts) / BATCH))


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def time_fast(corpus: Corpus, quick: bool) -> dict[str, float]:
    data = corpus.data()
    earlier = replace(data, train=corpora.take(data.train, range(len(data.train.texts) - NEW_LABELS)))
    encoder.load.cache_clear()
    with corpora.empty_cache() as runtime:
        first, model = timed(lambda: corpora.fit(data, runtime, quick=quick))
        scoring, scores = timed(lambda: model.predict(corpus.test.texts))
        everything = [*corpus.train.texts, *corpus.test.texts, *corpus.unscored]
        model.predict(everything)
        rescoring, _ = timed(lambda: model.assess(list(islice(cycle(everything), RESCORED))))
    with corpora.empty_cache() as runtime:
        model.runtime = runtime
        model.predict([*earlier.train.texts, *earlier.validation.texts])
        again, _ = timed(lambda: corpora.fit(data, runtime, quick=quick))
    return {
        "Training from nothing, s": first,
        "Test MAE": float(np.abs(scores - corpus.test.scores).mean()),
        f"Retraining after {NEW_LABELS} new labels, s": again,
        "New biographies scored a second": len(corpus.test.texts) / scoring,
        f"Rescoring {RESCORED:,} encoded biographies, s": rescoring,
        "Peak memory so far, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / RSS_UNITS_A_MB,
    }


def time_bert(corpus: Corpus, steps: int | None) -> dict[str, float]:
    """With `steps`, the training time is extrapolated from that many."""
    torch.manual_seed(0)
    bert, train = Bert(len(corpus.keys)), corpus.data().train
    by_length = sorted(corpus.test.texts, key=len)
    sample = [by_length[int((rank + 0.5) * len(by_length) / BERT_SCORED)] for rank in range(BERT_SCORED)]
    bert.predict(sample[:2])
    row = {"New biographies scored a second": len(sample) / timed(lambda: bert.predict(sample))[0]}
    if steps:
        bert.fine_tune(corpora.take(train, range(2 * BATCH)), 1)  # Keeps start-up costs out of what is multiplied.
    total = EPOCHS * len(_batches(train.texts))
    row["Training from nothing, s"] = timed(lambda: bert.fine_tune(train, steps))[0] * total / (steps or total)
    if not steps:
        row["Test MAE"] = float(np.abs(bert.predict(corpus.test.texts) - corpus.test.scores).mean())
    return row


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--steps", type=int, default=12, help="how many of BERT's training steps to time")
    parser.add_argument("--fine-tune", action="store_true", help="train BERT to the end, and report its error")
    arguments = parser.parse_args()
    corpus = corpora.load(arguments.corpus)
    print(
        f"{len(corpus.train.texts)} labels, {torch.get_num_threads()} threads. Imports and downloads are not timed.\n"
    )
    with corpora.empty_cache() as runtime:
        FastModel(Options(steps=1), runtime).fit(corpus.learning_from([0]))
    columns = [time_fast(corpus, quick=True), time_fast(corpus, quick=False)]
    columns.append(time_bert(corpus, None if arguments.fine_tune else arguments.steps))
    rows = [[name, *(f"{column[name]:.5g}" if name in column else "" for column in columns)] for name in columns[0]]
    corpora.print_table(["", "fast, quick", "fast", "BERT"], *rows)
    if not arguments.fine_tune:
        print(f"BERT's training time is extrapolated from {arguments.steps} steps to {EPOCHS} epochs.")


if __name__ == "__main__":
    main()
