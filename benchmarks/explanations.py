"""The speed and faithfulness of the fast model's explanations, beside shap's stock text recipe on the same model.

python -m benchmarks.explanations spanish_bios.csv
"""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np
import shap
from numpy.typing import NDArray
from transformers import AutoTokenizer

from benchmarks import corpora
from modeling.ml import hub, pieces
from modeling.ml.fast import head
from modeling.ml.fast.model import FastModel
from modeling.ml.fast.reading import Coalitions, Reader
from modeling.ml.interface import Scores

Values = NDArray[np.float64]
Explain = Callable[[str], Values]

DELETED = (1, 2, 3, 5, 8)
SHORT_WORDS = 10
LONG_CHARACTERS = 4000


def stock_recipe(model: FastModel) -> Explain:
    """`shap.Explainer(predict, tokenizer)` with no cache. A word's value is the sum of its tokens'."""
    tokenizer = AutoTokenizer.from_pretrained(hub.fetch(model.encoder_name), model_max_length=LONG_CHARACTERS * 10)
    encoder = model.encoder()

    def predict(texts: Sequence[str]) -> Scores:
        layouts = [pieces.words(str(text)) for text in texts]
        every = [piece for layout in layouts for piece in layout]
        reader = Reader(model.heads)
        reader.read(dict(zip(every, encoder.encode(every), strict=True)))
        return head.median(reader.chances(layouts)).numpy()

    explainer = shap.Explainer(predict, tokenizer)

    def explain(text: str) -> Values:
        by_token = explainer([text], silent=True).values[0]
        starts = [start for piece in pieces.split(text) for start, _ in piece]
        token_ends = [end for _, end in tokenizer(text, return_offsets_mapping=True)["offset_mapping"]]
        values = np.zeros((len(starts), by_token.shape[1]))
        np.add.at(values, (np.searchsorted(starts, np.maximum.accumulate(token_ends)) - 1).clip(0), by_token)
        return values

    return explain


def exact_shapley(model: FastModel, text: str) -> Values:
    """By the definition, over every coalition of words."""
    count = sum(map(len, pieces.words(text)))
    numbers = np.arange(2**count)
    coalitions = (numbers[:, None] >> np.arange(count) & 1).astype(bool)
    scores = Coalitions(model.encoder(), model.heads, pieces.words(text))(coalitions)
    values = []
    for word in range(count):
        without = numbers[~coalitions[:, word]]
        weights = [1 / (count * math.comb(count - 1, size)) for size in coalitions[without].sum(axis=1)]
        values.append(weights @ (scores[without + 2**word] - scores[without]))
    return np.array(values)


def deletion(model: FastModel, text: str, values: Values) -> list[tuple[float, float]]:
    """For each dimension that the text raises: its score, and the mean share of it lost with the top words."""
    game = Coalitions(model.encoder(), model.heads, pieces.words(text))
    whole, base = game(np.array([[True] * len(values), [False] * len(values)]))
    results = []
    for dimension in np.flatnonzero(whole - base >= 0.05):
        rank = np.argsort(np.argsort(-values[:, dimension], kind="stable"))
        left = game(np.array([rank >= count for count in DELETED]))[:, dimension].mean()
        results.append((whole[dimension], (whole[dimension] - left) / whole[dimension]))
    return results


def timed(explain: Explain, texts: Sequence[str]) -> tuple[list[Values], Values]:
    values, seconds = [], []
    for text in texts:
        start = time.perf_counter()
        values.append(explain(text))
        seconds.append(time.perf_counter() - start)
    return values, np.array(seconds)


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--texts", type=int, default=16, help="how many test biographies to explain")
    parser.add_argument("--quick", action="store_true", help="explain the scoring loop's model")
    arguments = parser.parse_args()
    corpus = corpora.load(arguments.corpus)
    with corpora.empty_cache() as runtime:
        model = corpora.fit(corpus.data(), runtime, quick=arguments.quick)
        by_length = sorted(corpus.test.texts, key=len)
        texts = [by_length[int((rank + 0.5) * len(by_length) / arguments.texts)] for rank in range(arguments.texts)]
        openings = [" ".join(text.split()[:SHORT_WORDS]) for text in corpus.test.texts]
        short = [text for text, row in zip(openings, model.predict(openings), strict=True) if row.max() >= 0.3]
        short = list(dict.fromkeys(short))[: arguments.texts]
        long = "\n".join(reversed(by_length[: -len(by_length) // 10]))[:LONG_CHARACTERS]
    exact = np.concatenate([exact_shapley(model, text) for text in short])

    rows, times = [], []
    for name, explain in (("Semblanza", lambda text: model.explain(text).values), ("Stock shap", stock_recipe(model))):
        explain(short[0])  # The first call pays for imports and compilation.
        values, seconds = timed(explain, texts)
        times.append(seconds)
        scores, lost = np.concatenate(
            [np.reshape(deletion(model, *pair), (-1, 2)) for pair in zip(texts, values, strict=True)]
        ).T
        estimate = np.concatenate([explain(text) for text in short])
        rows.append(
            [
                name,
                f"{np.median(seconds):.3f} s",
                f"{timed(explain, [long])[1][0]:.2f} s",
                f"{lost[scores >= 0.5].mean():.1%} of {np.sum(scores >= 0.5)}",
                f"{lost[scores < 0.5].mean():.1%} of {np.sum(scores < 0.5)}",
                f"{np.corrcoef(exact.ravel(), estimate.ravel())[0, 1]:.3f}",
                f"{np.abs(exact - estimate).sum() / np.abs(exact).sum():.1%}",
            ]
        )
    header = ["Median", "4,000 characters", "Lost, strong scores", "Lost, weak scores", "r with exact", "Error"]
    corpora.print_table(["", *header], *rows)
    print(f"Median speed-up over {len(texts)} biographies: {np.median(times[1] / times[0]):.1f} times")


if __name__ == "__main__":
    main()
