import json
from dataclasses import replace

import numpy as np
import pytest

from modeling.ml import advice, registry
from modeling.ml.interface import Examples, ModelError, Options, Sample, TrainingData
from tests.ml.cases import DATA, NOTHING


def numbered(count, groups=None):
    texts = [str(number) for number in range(count)]
    return TrainingData(Examples(texts, np.zeros((count, 2), np.float32), groups), NOTHING)


@pytest.fixture
def fits(monkeypatch):
    """What each model learned from and was asked. Its error is one over the fourth root of its labels."""
    models = []

    class Recorder:
        def __init__(self, options, runtime):
            models.append(self)

        def fit(self, data, progress):
            self.data = data

        def predict(self, texts):
            self.asked = texts
            return np.full((len(texts), 2), len(self.data.train.texts) ** -0.25, np.float32)

    monkeypatch.setattr(registry, "create", Recorder)
    return models


def test_each_text_is_scored_once_by_a_model_that_never_saw_its_director(fits, runtime):
    data = numbered(30, [number // 3 for number in range(30)])
    advice.out_of_fold(data, Options(), runtime)
    assert sorted(text for model in fits for text in model.asked) == sorted(data.train.texts)
    for model in fits:
        assert not {int(text) // 3 for text in model.asked} & {int(text) // 3 for text in model.data.train.texts}


def test_sample_is_dropped_when_a_parent_is_held_out(fits, runtime):
    samples = [Sample("concatenation", (first, first + 1), [0, 0], f"{first} {first + 1}") for first in range(19)]
    advice.out_of_fold(replace(numbered(20), samples=samples), Options(), runtime)
    for model in fits:
        allowed = [sample.text for sample in samples if not set(sample.text.split()) & set(model.asked)]
        parents = [[model.data.train.texts[parent] for parent in sample.parents] for sample in model.data.samples]
        assert list(map(" ".join, parents)) == allowed


def test_one_director_is_too_few_to_cross_validate(runtime):
    with pytest.raises(ModelError, match="two directors"):
        advice.out_of_fold(numbered(3, [7, 7, 7]), Options(), runtime)


def test_corrupted_labels_are_the_most_suspect(encoder, runtime):
    labels = DATA.train.scores.copy()
    labels[3, 0], labels[70, 1] = 1 - labels[3, 0], 1 - labels[70, 1]
    data, steps = replace(DATA, train=replace(DATA.train, scores=labels)), []
    expected = advice.out_of_fold(data, Options(encoder=str(encoder), steps=40), runtime, steps.append)
    assert {3, 70} <= set(np.argsort(-advice.suspicion(labels, expected))[:4])
    done = [step.done / step.total for step in steps if step.phase == "training"]
    assert done == sorted(done)
    assert done[-1] == 1


def test_forecast_continues_the_curve(fits, runtime):
    curve = json.loads(json.dumps(advice.learning_curve(numbered(300), Options(), runtime)))
    assert [point["labels"] for point in curve["points"]] == [50, 100, 200]
    assert curve["forecast"]["labels"] == 400
    assert curve["forecast"]["mae"] == pytest.approx(400**-0.25, rel=1e-3)


def test_curve_of_very_few_labels_is_still_finite(fits, runtime):
    json.dumps(advice.learning_curve(numbered(2), Options(), runtime), allow_nan=False)
