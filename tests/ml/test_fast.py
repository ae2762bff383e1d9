import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from modeling.ml import hub, registry
from modeling.ml.fast import model as fast
from modeling.ml.fast.encoder import Encoder
from modeling.ml.fast.training import Example
from modeling.ml.fast.trust import Trust
from modeling.ml.interface import Examples, ModelError, Options, Runtime, Sample, silent
from tests.ml.cases import DATA, NOTHING, TEST


def fit(encoder, runtime, data=DATA, steps=15, progress=silent):
    model = fast.FastModel(Options(encoder=str(encoder), quick=True, steps=steps), runtime)
    model.fit(data, progress)
    return model


def same_heads(one, other):
    return all(map(torch.equal, one.heads.parameters(), other.heads.parameters()))


@pytest.fixture(scope="module")
def model(encoder, tmp_path_factory):
    return fit(encoder, Runtime(tmp_path_factory.mktemp("cache"), "cpu"), steps=100)


@pytest.fixture
def encoded(monkeypatch):
    """The pieces that reach the encoder."""
    pieces, encode = [], Encoder._encode

    def watched(self, some, *rest, **options):
        pieces.extend(some)
        return encode(self, some, *rest, **options)

    monkeypatch.setattr(Encoder, "_encode", watched)
    return pieces


def test_model_is_the_same_whatever_the_cache_holds(encoder, runtime, tmp_path, model):
    cold = fit(encoder, runtime)
    partly_warm = Runtime(tmp_path / "other", "cpu")
    registry.save(model, tmp_path / "saved")
    registry.load(tmp_path / "saved", partly_warm).predict(DATA.train.texts[::-3])
    assert same_heads(cold, fit(encoder, runtime))
    assert same_heads(cold, fit(encoder, partly_warm))


def test_validation_is_reported_on_but_never_learned_from(encoder, runtime):
    steps = []
    assert same_heads(
        fit(encoder, runtime, progress=steps.append), fit(encoder, runtime, replace(DATA, validation=NOTHING))
    )
    assert any(step.validation_loss for step in steps)


def test_retraining_encodes_only_what_is_new(encoder, runtime, encoded):
    fit(encoder, runtime)
    encoded.clear()
    joined = Sample("concatenation", (0, 1), [0.9, 0.9], "\n".join(DATA.train.texts[:2]))
    reworded = Sample("paraphrase", (0,), [0.9, 0.9], "Es nuevo.")
    fit(encoder, runtime, replace(DATA, samples=[joined, reworded]))
    assert encoded == [("Es", "nuevo.")]


def test_versions_share_one_encoder_and_save_none_of_it(model, runtime, tmp_path):
    registry.save(model, tmp_path / "saved")
    assert registry.load(tmp_path / "saved", runtime).encoder() is model.encoder()
    assert {name.split(".")[0] for name in load_file(tmp_path / "saved" / fast.WEIGHTS)} == {"heads", "trust"}


def test_model_refuses_an_encoder_that_has_changed(model, encoder, runtime, tmp_path):
    changed = shutil.copytree(encoder, tmp_path / "changed")
    weights = {name: value + 0.01 for name, value in load_file(encoder / hub.WEIGHTS).items()}
    save_file(weights, changed / hub.WEIGHTS)
    model.save(tmp_path)
    with pytest.raises(ModelError, match="has changed"):
        fast.FastModel.load(tmp_path, Options(encoder=str(changed)), runtime).predict(["Juez."])


def test_spare_encoder_stands_in_for_the_default_only(encoder, runtime, tmp_path, monkeypatch):
    def fetch(name, progress):
        if name != fast.SPARE_ENCODER:
            raise hub.NotOffered(name)
        return encoder

    monkeypatch.setattr(hub, "fetch", fetch)
    registry.save(fit("", runtime, steps=2), tmp_path / "saved")
    loaded = registry.load(tmp_path / "saved", runtime)
    assert fast.SPARE_ENCODER in loaded.notes[0]
    assert loaded.predict(["Juez."]).shape == (1, 2)
    with pytest.raises(ModelError):
        fit("someone/chosen", runtime)


def test_guideline_teaches_a_word_that_no_label_has(encoder, runtime):
    few = Examples(["abogada.", "banco.", "madrid.", "empresa."], np.array([[1, 0], [0, 1], [0, 0], [0, 0]], "f"))
    data = replace(DATA, train=few, validation=NOTHING, guidelines=["notario.", "bolsa."])
    scores = fit(encoder, runtime, data, steps=60).predict(["notario.", "bolsa."])
    assert scores == pytest.approx(np.eye(2), abs=0.2)


def test_mix_pads_its_shorter_parent_with_zeros():
    mix = Example([torch.ones(1, 1)], [0], [torch.full((2, 1), 4.0), torch.full((1, 1), 8.0)], share=0.75)
    assert [piece.flatten().tolist() for piece in mix.states()] == [[1.75, 1], [2]]


def test_texts_without_tokens_can_be_trained_on(encoder, runtime):
    data = replace(DATA, train=Examples(["", "\u200b"], np.eye(2, dtype="f")), validation=NOTHING)
    assert np.isfinite(fit(encoder, runtime, data, steps=3).assess(["", "juez"]).high).all()


def test_calibration_widens_the_intervals_of_an_overconfident_model():
    generator = torch.Generator().manual_seed(0)
    centres = torch.rand(1000, 3, generator=generator)
    labels = ((centres + 0.2 * torch.randn(1000, 3, generator=generator)).clamp(0, 1) * 10).round() / 10
    chances = ((centres[..., None] - torch.linspace(0.05, 0.95, 10)) * 40).sigmoid()
    trust = Trust(1)

    def coverage():
        low, high = trust.interval(chances[500:])
        return ((low <= labels[500:]) & (labels[500:] <= high)).float().mean()

    assert coverage() < 0.7
    trust.calibrate(chances[:500], labels[:500])
    assert 0.87 < coverage() < 0.94


def test_text_unlike_the_training_data_is_marked(model):
    assert model.assess(["zzkw qqyx 7731 ???", ""]).unfamiliar.all()
    assert model.assess(DATA.train.texts).unfamiliar.mean() < 0.05


def test_explaining_writes_nothing_to_the_cache(model, runtime, tmp_path):
    model.save(tmp_path)
    fast.FastModel.load(tmp_path, model.options, runtime).explain("Abogada del Estado. Un asunto privado.")
    assert not runtime.cache.exists()


def test_explanation_does_not_encode_a_piece_twice(model, encoded):
    model.explain(" ".join(text.capitalize() for text in TEST.texts[:4]))
    assert len(encoded) == len(set(encoded)) > 4


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["abogada", "Banco.", " ", "  ", "\n", "Ibáñez", "👩‍⚖️", "\u200b", "¿?"])).map("".join))
@example("juez")
@example("... — !!")
@example("lone \ud83d surrogate")
@example("Fue  abogada en Madrid y en la bolsa. " * 350)
def test_attributions_sum_to_the_score_that_is_predicted(model, text):
    explanation = model.explain(text)
    total = explanation.base + explanation.values.sum(axis=0)
    assert total == pytest.approx(model.predict([text])[0], abs=1e-5)
    assert explanation.base == pytest.approx(model.predict([""])[0], abs=1e-5)
