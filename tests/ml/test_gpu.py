"""What only a GPU can show. The contract suite trains on it too."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import BertConfig

from modeling.ml import registry
from modeling.ml.interface import Examples, Runtime, silent
from modeling.ml.neural import loop, precision, replay, windowed
from tests.ml.cases import DATA, NOTHING, TEST, Cancelled, cancel_at, options

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
both_kinds = pytest.mark.parametrize("name", ["bert", "awd-lstm"])

# Several shapes of batch, so that graphs take turns in the memory that they share.
UNEVEN = replace(
    DATA,
    train=Examples(
        [text + " en madrid" * (row % 4 * 20) for row, text in enumerate(DATA.train.texts)], DATA.train.scores
    ),
)


@pytest.fixture
def fit(encoder, tmp_path):
    def fit(name="bert", data=UNEVEN, progress=silent, steps=40, **settings):
        runtime = Runtime(tmp_path / "cache", "cuda", tmp_path / "checkpoints")
        model = registry.create(options(name, encoder, steps, **{"batch": 8} | settings), runtime)
        model.fit(data, progress)
        return model

    return fit


@pytest.fixture
def single_precision(monkeypatch):
    monkeypatch.setattr(precision, "half", lambda device: None)


@both_kinds
def test_replayed_steps_train_the_same_model_as_plain_ones(fit, monkeypatch, single_precision, name):
    replays, original = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: replays.append(id(graph)) or original(graph))
    replayed = fit(name).predict(TEST.texts)
    assert len(replays) > 20
    assert len(set(replays)) > 2
    monkeypatch.setattr(loop, "Replay", lambda work, device, enabled: replay.Replay(work, device, False))
    assert replayed == pytest.approx(fit(name).predict(TEST.texts), abs=2e-3)


@both_kinds
def test_replayed_explanation_is_the_plain_one(fit, name):
    model, text = fit(name), " ".join(TEST.texts[:8])
    *_, replayed = (model.explain(text).values for _ in range(3))
    assert any(model._replay.recordings.values())
    model._replay.enabled = False
    assert replayed == pytest.approx(model.explain(text).values, abs=1e-4)


@both_kinds
def test_killed_run_resumes(fit, monkeypatch, single_precision, name):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(Cancelled):
        fit(name, progress=cancel_at("training", 20))
    steps = []
    resumed = fit(name, progress=steps.append).predict(TEST.texts)
    assert min(step.done for step in steps if step.phase == "training" and step.loss is None) >= 20
    assert resumed == pytest.approx(fit(name).predict(TEST.texts), abs=2e-3)


@both_kinds
def test_float16_of_older_cards_learns_too(fit, monkeypatch, name):
    monkeypatch.setattr(precision, "half", lambda device: torch.float16)
    scores = fit(name, DATA, steps=200, batch=32).predict(TEST.texts)
    assert np.abs(scores - TEST.scores).mean() < 0.15


def test_batch_shrinks_when_the_card_is_really_full(fit, monkeypatch, encoder):
    sizes, lay_out = [], windowed.WindowedNetwork.lay_out
    monkeypatch.setattr(
        windowed.WindowedNetwork, "lay_out", lambda self, inputs: sizes.append(len(inputs)) or lay_out(self, inputs)
    )
    long = Examples(["juez " * 500] * 2048, np.full((2048, 2), 0.5, np.float32))
    one_layer = 2048 * 512 * BertConfig.from_pretrained(encoder).hidden_size * 4
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 6 * one_layer
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties().total_memory)
    try:
        model = fit(data=replace(DATA, train=long, validation=NOTHING), steps=3, batch=2048)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert sizes[0] == 2048 > sizes[-1]
    assert np.isfinite(model.predict(["juez"])).all()
