"""Simulates the model's advice: the order of the queue, the list of labels to recheck, and the forecast.

    python -m benchmarks.advice spanish_bios.csv queue --labels 50,100,200,300,600 --figure curves.svg
    python -m benchmarks.advice spanish_bios.csv recheck
    python -m benchmarks.advice spanish_bios.csv forecast --labels 200,400

The figure needs matplotlib.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import corpora
from benchmarks.corpora import Corpus
from modeling.ml import advice, ranking
from modeling.ml.interface import Examples, Model, Options, Runtime, Scores

CORRUPTED_SHARE = 0.05
LISTED_SHARE = 0.1
SLIP = 0.5


def error_on_test(model: Model, corpus: Corpus) -> float:
    return float(np.abs(model.predict(corpus.test.texts) - corpus.test.scores).mean())


def by_queue(model: Model, waiting: Examples, scored: Examples) -> NDArray[np.float64]:
    return ranking.priorities(model, waiting.texts, scored).astype(np.float64)


def by_oracle(model: Model, waiting: Examples, scored: Examples) -> NDArray[np.float64]:
    """Reads the hidden labels, and takes the texts that the model gets most wrong: what doubt can only guess at."""
    return np.abs(model.predict(waiting.texts) - waiting.scores).sum(axis=1, dtype=np.float64)


STRATEGIES = {"The queue": by_queue, "An oracle": by_oracle}
CURVES = ["Random order", *STRATEGIES]


def simulate_queue(corpus: Corpus, runtime: Runtime, sizes: list[int], seed: int) -> list[list[float]]:
    """The test error at each size, in random order and in each strategy's. All start from the same random labels."""
    order = np.random.default_rng(seed).permutation(len(corpus.train.texts))
    models = [corpora.fit(corpus.learning_from(order[:size]), runtime, quick=True, seed=seed) for size in sizes]
    curves = [[error_on_test(model, corpus) for model in models]]
    for strategy in STRATEGIES.values():
        model, scored, errors = models[0], order[: sizes[0]], curves[0][:1]
        for size in sizes[1:]:
            waiting = order[~np.isin(order, scored)]
            priorities = strategy(model, corpora.take(corpus.train, waiting), corpora.take(corpus.train, scored))
            scored = np.concatenate([scored, waiting[np.argsort(-priorities, kind="stable")[: size - len(scored)]]])
            model = corpora.fit(corpus.learning_from(scored), runtime, quick=True, seed=seed)
            errors.append(error_on_test(model, corpus))
        curves.append(errors)
    return curves


def corrupt(scores: Scores, seed: int) -> tuple[Scores, NDArray[np.intp]]:
    """Half the slips move a slider by 0.5 or more; the rest swap two scores that are as far apart."""
    generator, labels, tenths = np.random.default_rng(seed), scores.copy(), np.arange(11) / 10
    rows = generator.choice(len(labels), round(CORRUPTED_SHARE * len(labels)), replace=False)
    for number, row in enumerate(rows):
        far_apart = np.argwhere(np.abs(labels[row][:, None] - labels[row]) > SLIP - 0.01)
        if number % 2 and len(far_apart):
            pair = generator.choice(far_apart)
            labels[row, pair] = labels[row, pair[::-1]]
        else:
            column = generator.integers(labels.shape[1])
            labels[row, column] = generator.choice(tenths[np.abs(tenths - labels[row, column]) > SLIP - 0.01])
    return labels, rows


def share_found(corpus: Corpus, runtime: Runtime, seed: int) -> float:
    labels, rows = corrupt(corpus.train.scores, seed)
    data = replace(corpus.learning_from([]), train=replace(corpus.train, scores=labels))
    suspicion = advice.suspicion(labels, advice.out_of_fold(data, Options(seed=seed), runtime))
    return float(np.isin(rows, np.argsort(-suspicion)[: round(LISTED_SHARE * len(labels))]).mean())


def gains(corpus: Corpus, runtime: Runtime, size: int, seed: int) -> tuple[float, float]:
    """What another hundred labels were forecast to take off the error, and what they took off on the test rows."""
    order = np.random.default_rng(seed).permutation(len(corpus.train.texts))
    now, later = (corpus.learning_from(order[:labels]) for labels in (size, size + advice.FORECAST_LABELS))
    before, after = (error_on_test(corpora.fit(data, runtime, quick=True, seed=seed), corpus) for data in (now, later))
    return advice.learning_curve(now, Options(seed=seed), runtime)["forecast"]["gain"], before - after


def draw(sizes: list[int], errors: NDArray[np.float64], title: str, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.6, 3.2), layout="constrained")
    axes = figure.subplots()
    for curves, name, style in zip(errors.swapaxes(0, 1), CURVES, ("--o", "-s", ":^"), strict=True):
        axes.plot(sizes, curves.mean(axis=0), style, label=name, markersize=4)
        axes.fill_between(sizes, curves.min(axis=0), curves.max(axis=0), alpha=0.15)
    axes.set(title=title, xlabel="Training labels", ylabel="Test MAE")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("question", choices=["queue", "recheck", "forecast"])
    parser.add_argument("--labels", default="50,100,200,300,600", help="numbers of labels, with commas between")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--figure", type=Path, help="an SVG file for the queue's curves")
    arguments = parser.parse_args()
    corpus, seeds = corpora.load(arguments.corpus), range(arguments.seeds)
    sizes = [int(size) for size in arguments.labels.split(",")]
    with corpora.empty_cache() as runtime:
        if arguments.question == "queue":
            errors = np.array([simulate_queue(corpus, runtime, sizes, seed) for seed in seeds])
            differences = errors[:, 1] - errors[:, 0]
            rows = [*errors.mean(axis=0), differences.mean(axis=0), differences.std(axis=0, ddof=1) / len(seeds) ** 0.5]
            names = [*CURVES, "The queue less random order", "Its standard error"]
            if arguments.figure:
                draw(sizes, errors, arguments.corpus.name, arguments.figure)
        elif arguments.question == "forecast":
            rows = [*np.mean([[gains(corpus, runtime, size, seed) for size in sizes] for seed in seeds], axis=0).T]
            names = ["Forecast gain", "Real gain"]
        else:
            found = [share_found(corpus, runtime, seed) for seed in seeds]
            print(f"The top tenth holds {np.mean(found):.1%} of the slips ({min(found):.1%} to {max(found):.1%}).")
            return
    cells = [[name, *(f"{value:.4f}" for value in row)] for name, row in zip(names, rows, strict=True)]
    corpora.print_table(["Labels", *map(str, sizes)], *cells)


if __name__ == "__main__":
    main()
