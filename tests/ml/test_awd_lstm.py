from dataclasses import replace

import numpy as np
import pytest
import torch

from modeling.ml import registry
from modeling.ml.awd_lstm.network import Encoder, LanguageModel, WeightDroppedLayer, locked_dropout
from modeling.ml.interface import ModelError, silent
from tests.ml.cases import DATA, TEST, Cancelled, cancel_at, options


def fit(runtime, data=DATA, progress=silent, **settings):
    model = registry.create(options("awd-lstm", "", steps=3, layers=3, **settings), runtime)
    model.fit(data, progress)
    return model


@pytest.fixture
def general(tmp_path):
    path = tmp_path / "encyclopedia.txt"
    path.write_text("El volcán entró en erupción.\n\nLa abogada fue juez.\n" * 60, encoding="utf-8")
    return {"general_corpus": str(path), "general_epochs": 2}


def test_dropconnect_drops_hidden_weights_and_only_in_training():
    torch.manual_seed(0)
    layer, states = WeightDroppedLayer(4, 20), torch.randn(2, 5, 4)
    layer(states).sum().backward()
    assert (layer.hidden_weights.grad == 0).float().mean().item() == pytest.approx(0.25, abs=0.05)
    assert layer.input_weights.grad.all()
    assert layer.eval()(states).equal(layer(states))


def test_locked_dropout_drops_the_same_features_at_every_position():
    torch.manual_seed(0)
    dropped = locked_dropout(torch.ones(2, 5, 30), 0.5, training=True)
    assert (dropped == dropped[:, :1]).all()
    assert not dropped[0].equal(dropped[1])


def test_embedding_dropout_drops_a_whole_word_everywhere():
    torch.manual_seed(0)
    zeros = Encoder(500, 4, 4, 1).look_up(torch.arange(500).repeat(2, 1)) == 0
    assert zeros.any()
    assert (zeros == zeros[:1, :, :1]).all()


def test_language_model_sees_neither_later_tokens_nor_padding():
    model, tokens = LanguageModel(Encoder(9, 4, 4, 2)).eval(), np.arange(6, dtype=np.int32)
    losses = model([tokens[:3], tokens]).tolist()
    assert len(losses) == 2 + 5
    assert losses[:2] == pytest.approx(losses[2:4])


def test_without_a_general_corpus_it_says_what_it_learned_from(runtime):
    model = fit(runtime, replace(DATA, unscored=["Quijote quijote quijote."]))
    assert "No general corpus was given" in model.notes[0]
    assert "▁quijote" in model.tokenizer.get_vocab()


def test_general_corpus_is_learned_before_the_domain(runtime, general):
    steps = []
    model = fit(runtime, progress=steps.append, **general)
    assert [step.phase for step in steps if step.loss and step.done == step.total] == ["adapting"] * 2 + ["training"]
    assert "encyclopedia.txt" in model.notes[0]
    assert "the project's training biographies" in model.notes[1]
    assert "▁volcan" in model.tokenizer.get_vocab()


def test_general_language_model_is_trained_once_for_all_runs(runtime, general, monkeypatch):
    first = fit(runtime, adapt=False, **general).predict(TEST.texts)
    monkeypatch.setattr(LanguageModel, "forward", None)
    assert fit(runtime, adapt=False, **general).predict(TEST.texts) == pytest.approx(first)


def test_reading_a_corpus_can_be_cancelled(runtime, general):
    with pytest.raises(Cancelled):
        fit(runtime, progress=cancel_at("encoding"), **general)


@pytest.mark.parametrize(
    ("content", "message"), [(None, "cannot be read"), (b" \n", "is empty"), ("Ibáñez".encode("cp1252"), "not UTF-8")]
)
def test_unusable_corpus_is_explained(runtime, tmp_path, content, message):
    path = tmp_path / "corpus.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(ModelError, match=message):
        fit(runtime, general_corpus=str(path))
