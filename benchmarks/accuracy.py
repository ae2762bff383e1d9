"""The fast model's accuracy, the coverage of its intervals, and how often it calls a text unfamiliar.

    python -m benchmarks.accuracy spanish_bios.csv --other us_directors.csv
    python -m benchmarks.accuracy spanish_bios.csv --labels 150
    python -m benchmarks.accuracy spanish_bios.csv --folds 4

Judge a change with --folds, which cross-validates on the training rows. The test rows are only for reporting.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline, make_union

from benchmarks import corpora
from benchmarks.corpora import Corpus
from modeling.ml import metrics
from modeling.ml.interface import Assessment, TrainingData

OTHER_TEXTS = 300


def splits(corpus: Corpus, folds: int | None) -> Iterator[Corpus]:
    if not folds:
        yield corpus
        return
    for kept, held in GroupKFold(folds, shuffle=True, random_state=0).split(
        corpus.train.texts, None, corpus.train.groups
    ):
        yield replace(corpus, train=corpora.take(corpus.train, kept), test=corpora.take(corpus.train, held))


def tf_idf(data: TrainingData, texts: list[str]) -> Assessment:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, min_df=2)
    model = make_pipeline(make_union(words, characters), Ridge(0.3)).fit(data.train.texts, data.train.scores)
    return Assessment(model.predict(texts).clip(0, 1))


def figures(corpus: Corpus, assessment: Assessment) -> dict[str, float]:
    labels = corpus.test.scores
    result = metrics.evaluate(labels, assessment.scores)
    row = {"MAE": result["mae"], "RMSE": result["rmse"], "Hit rate": result["hit_rate"]}
    row |= {f"r {key}": dimension["r"] for key, dimension in zip(corpus.keys, result["dimensions"], strict=True)}
    if assessment.low is not None and assessment.high is not None and assessment.unfamiliar is not None:
        covered = (assessment.low - 1e-6 <= labels) & (labels <= assessment.high + 1e-6)
        row["Coverage"], row["Coverage above 0"] = covered.mean(), covered[labels > 0].mean()
        row["Width"], row["Unfamiliar"] = (assessment.high - assessment.low).mean(), assessment.unfamiliar.mean()
    return row


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--labels", type=int, help="use only this many training rows, validation included")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--folds", type=int, help="cross-validate, and leave the test rows alone")
    parser.add_argument("--other", type=Path, nargs="*", default=[], help="CSV files of texts that should look strange")
    arguments = parser.parse_args()
    others = {path.stem: pd.read_csv(path).filter(["bio", "text"]).iloc[:OTHER_TEXTS, 0] for path in arguments.other}
    rows = []
    with corpora.empty_cache() as runtime:
        for corpus in splits(corpora.load(arguments.corpus), arguments.folds):
            for seed in range(arguments.seeds):
                data, texts = corpus.data(seed, arguments.labels), list(corpus.test.texts)
                rows.append({"Model": "TF-IDF, ridge"} | figures(corpus, tf_idf(data, texts)))
                for name, quick in (("fast, quick", True), ("fast", False)):
                    model = corpora.fit(data, runtime, quick=quick, seed=seed)
                    rows.append({"Model": name} | figures(corpus, model.assess(texts)))
                    for other, strange in others.items():
                        marked = np.asarray(model.assess(list(strange)).unfamiliar)
                        rows[-1][f"Unfamiliar in {other}"] = float(marked.mean())
    runs = pd.DataFrame(rows).groupby("Model", sort=False)
    means = runs.mean().assign(**{"Lowest MAE": runs.MAE.min(), "Highest MAE": runs.MAE.max()})
    cells = [[name, *("" if np.isnan(value) else f"{value:.4f}" for value in means[name])] for name in means]
    corpora.print_table(["", *means.index], *cells)


if __name__ == "__main__":
    main()
