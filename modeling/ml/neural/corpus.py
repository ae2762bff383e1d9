"""The text that a language model learns from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from modeling.ml.interface import ModelError, Progress, Step, TrainingData
from modeling.ml.neural.inputs import Tokens
from modeling.ml.wording import _

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 500
LINES_AT_ONCE = 1000


def lines(path: str) -> Iterator[str]:
    """Read lazily, because a general corpus may be hundreds of megabytes."""
    empty = True
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            for line in filter(None, map(str.strip, file)):
                empty = False
                yield line
    except OSError as error:
        raise ModelError(
            _("The corpus %(path)s cannot be read: %(cause)s.") % {"path": path, "cause": error.strerror}
        ) from error
    except UnicodeDecodeError as error:
        raise ModelError(_("The corpus %s is not UTF-8 text.") % path) from error
    if empty:
        raise ModelError(_("The corpus %s is empty.") % path)


def domain(data: TrainingData, path: str) -> list[str]:
    """The training split's texts, scored or not, and the user's corpus. A text repeated yearly counts once."""
    return sorted(set(chain(data.train.texts, data.unscored, lines(path) if path else ())))


def chunks(
    texts: Iterable[str], tokenize: Callable[[list[str]], list[Tokens]], size: int, progress: Progress
) -> list[Tokens]:
    """The texts end to end, cut every `size` tokens."""
    remaining, stream = iter(texts), [np.zeros(0, np.int32)]
    done = 0
    while some := list(islice(remaining, LINES_AT_ONCE)):
        stream.append(np.concatenate(tokenize(some)))
        done += len(some)
        progress(Step("encoding", done, done + LINES_AT_ONCE))
    tokens = np.concatenate(stream)
    # A last chunk of one token has nothing to predict.
    return [tokens[start : start + size] for start in range(0, len(tokens) - 1, size)]


def hold_out(rows: Sequence[Tokens]) -> tuple[list[Tokens], list[Tokens]]:
    """Rows to learn from, and a few to measure on."""
    count = min(int(len(rows) * HELD_OUT_SHARE), MOST_HELD_OUT)
    order = np.random.default_rng(0).permutation(len(rows))
    return [rows[position] for position in order[count:]], [rows[position] for position in order[:count]]
