"""Small data with an evident rule, and options under which every model learns it in moments."""

from itertools import product

import numpy as np

from modeling.ml.interface import Examples, Options, TrainingData

LAW, FINANCE = ("abogada", "juez", "notario"), ("banco", "bolsa", "fondos")
FILLERS = ("trabajo en madrid", "desde un ano trabajo en la empresa de madrid", "", "fue socio en la empresa", "fue")
SMALL = {
    "bert": {"rate": 5e-3, "batch": 64, "checks": 4},
    "roberta": {"rate": 5e-3, "batch": 64, "checks": 4},
    "awd-lstm": {"embedding": 32, "hidden": 16, "layers": 1, "rate": 0.02, "adapt_epochs": 1, "checks": 4},
}


def examples(fillers):
    """Two dimensions, each high when the text has one of its words."""
    rows = list(product(fillers, (*LAW, "", "consejo"), (*FINANCE, "", "general")))
    texts = [" ".join(filter(None, row)) + "." for row in rows]
    scores = np.array([[0.9 if law else 0.1, 0.9 if finance else 0.1] for _, law, finance in rows], np.float32)
    return Examples(texts, scores, list(range(len(rows))))


DATA = TrainingData(examples(FILLERS), examples(["socio en la empresa de madrid"]))
TEST = examples(["fue en madrid"])
NOTHING = Examples([], np.zeros((0, 2), np.float32))


def options(model, encoder, steps=120, seed=0, **settings):
    return Options(model, seed, str(encoder), steps=steps, settings=SMALL.get(model, {}) | settings)


class Cancelled(Exception):
    pass


def cancel_at(phase, done=0):
    def progress(step):
        if step.phase == phase and step.done >= done:
            raise Cancelled

    return progress
