import shutil
from dataclasses import replace

import pytest
import torch
from transformers import RobertaConfig, RobertaModel

from modeling.ml import hub, registry
from modeling.ml.interface import ModelError, Options, silent
from modeling.ml.neural import loop
from modeling.ml.neural.inputs import Input, embed, pad
from tests.ml.cases import DATA, TEST, Cancelled, cancel_at, options


def fit(encoder, runtime, data=DATA, progress=silent, name="bert", steps=6, **settings):
    model = registry.create(options(name, encoder, steps, **settings), runtime)
    model.fit(data, progress)
    return model


def test_mix_weighs_embeddings_and_pads_the_shorter_text_with_zeros():
    table = torch.nn.Embedding.from_pretrained(torch.tensor([[100.0], [4.0], [8.0]]))
    tokens, weights, mask = pad([Input.of([1, 1], [2], share=0.25), Input.of([2])], 2, torch.device("cpu"))
    assert embed(tokens, weights, table)[..., 0].tolist() == [[7.0, 1.0], [8.0, 0.0]]
    assert mask.tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize(("length", "sizes"), [(0, [0]), (510, [510]), (511, [256, 255]), (1200, [400, 400, 400])])
def test_windows_are_even_and_lose_no_token(length, sizes):
    windows = Input.of(range(length)).windows(510)
    assert [len(window) for window in windows] == sizes
    assert [token for window in windows for token in window.tokens[:, 0].tolist()] == list(range(length))


def test_roberta_architecture_adapts_and_reads_texts_longer_than_its_positions(encoder, runtime, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "roberta")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    RobertaModel(RobertaConfig(vocab_size=300, max_position_embeddings=34, **sizes)).save_pretrained(folder)
    model = fit(folder, runtime, name="roberta", adapt=True, adapt_epochs=1)
    assert model.predict(["juez " * length for length in range(28, 64)]).shape == (36, 2)


def test_adaptation_lowers_the_language_loss_and_reaches_the_encoder(encoder, runtime):
    steps, data = [], replace(DATA, unscored=["Catedratica de la universidad."])
    adapted = fit(encoder, runtime, data, steps.append, adapt=True, adapt_epochs=12)
    losses = [step.loss for step in steps if step.phase == "adapting" and step.loss]
    assert losses[-1] < losses[0] - 0.3
    assert adapted.predict(TEST.texts) != pytest.approx(fit(encoder, runtime).predict(TEST.texts), abs=1e-3)
    assert f"on {len(set(DATA.train.texts)) + 1} domain texts" in adapted.notes[1]


@pytest.mark.parametrize("frozen", [False, True])
def test_word_embeddings_are_tuned_unless_frozen(encoder, runtime, frozen):
    first, second = (fit(encoder, runtime, steps=steps, freeze_embeddings=frozen).network.encoder for steps in (1, 2))
    assert first.get_input_embeddings().weight.equal(second.get_input_embeddings().weight) == frozen


@pytest.mark.parametrize("name", ["bert", "awd-lstm"])
def test_killed_training_resumes_past_its_language_phase_and_cleans_up(encoder, runtime, tmp_path, monkeypatch, name):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    resumable, steps = replace(runtime, checkpoints=tmp_path / "checkpoints"), []
    with pytest.raises(Cancelled):
        fit(encoder, resumable, progress=cancel_at("training", 4), name=name, adapt=True)
    resumed = fit(encoder, resumable, progress=steps.append, name=name, adapt=True)
    expected = fit(encoder, runtime, name=name, adapt=True).predict(TEST.texts)
    assert resumed.predict(TEST.texts) == pytest.approx(expected, abs=1e-6)
    worked = {(step.phase, step.done) for step in steps if step.loss is None and step.phase != "encoding"}
    assert worked == {("training", 4), ("training", 5), ("training", 6)}
    assert not list(resumable.checkpoints.iterdir())


def test_checkpoint_of_other_labels_is_not_resumed(encoder, runtime, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    resumable = replace(runtime, checkpoints=tmp_path / "checkpoints")
    relabelled = replace(DATA, train=replace(DATA.train, scores=1 - DATA.train.scores))
    with pytest.raises(Cancelled):
        fit(encoder, resumable, relabelled, cancel_at("training", 4))
    assert fit(encoder, resumable).predict(TEST.texts) == pytest.approx(fit(encoder, runtime).predict(TEST.texts))


def test_saved_model_does_not_need_its_encoder(encoder, runtime, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "copy")
    registry.save(fit(copy, runtime), tmp_path / "model")
    shutil.rmtree(copy)
    assert registry.load(tmp_path / "model", runtime).predict(["juez"]).shape == (1, 2)


def test_default_encoder_that_cannot_be_downloaded_names_the_option(runtime, monkeypatch):
    def fail(name, progress):
        raise ModelError(f"The encoder {name} could not be downloaded.")

    monkeypatch.setattr(hub, "fetch", fail)
    with pytest.raises(ModelError, match=r"xlm-roberta-base .* set the option encoder"):
        registry.create(Options("roberta"), runtime).fit(DATA)


@pytest.mark.parametrize("damaged", ["model.safetensors", "config.json", "tokenizer.json"])
def test_damaged_encoder_is_explained(encoder, runtime, tmp_path, damaged):
    copy = shutil.copytree(encoder, tmp_path / "copy")
    (copy / damaged).write_text("damaged")
    with pytest.raises(ModelError, match="cannot be loaded"):
        fit(copy, runtime)


def test_encoder_without_a_tokenizer_is_refused(encoder, runtime, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "copy", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(ModelError, match="tokenizer"):
        fit(copy, runtime)


@pytest.mark.parametrize("given", [{"epochs": 0}, {"batch": 1.5}, {"rate": "fast"}, {"adapt": "no"}])
def test_impossible_setting_is_refused_by_name(runtime, given):
    with pytest.raises(ModelError, match=f"The setting {next(iter(given))} must be"):
        registry.create(Options("bert", settings=given), runtime)


def test_guess_for_an_explanation_reaches_every_window(encoder, runtime):
    words = ["abogada", *["madrid"] * 600, "banco"]
    credit = fit(encoder, runtime)._credit(words)
    assert credit.shape == (602, 2)
    assert (credit > 0).all()
