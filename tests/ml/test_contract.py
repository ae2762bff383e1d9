"""What every model in the registry must do. Where PyTorch sees a GPU, they train on it."""

from dataclasses import replace

import numpy as np
import pytest

from augmentation.methods import generate
from modeling.ml import registry
from modeling.ml.interface import Examples, ModelError, Runtime, Sample, silent
from tests.ml.cases import DATA, NOTHING, TEST, Cancelled, options

TRAINABLE = [name for name in registry.MODELS if name not in registry.ENSEMBLES]
every_model = pytest.mark.parametrize("name", registry.MODELS)
every_trainable_model = pytest.mark.parametrize("name", TRAINABLE)


class Workshop:
    """Trains each model once for the whole suite, and others on request."""

    def __init__(self, folder, encoder):
        self.folder, self.encoder, self.runtime = folder, encoder, Runtime(folder / "cache")
        self.models = {}

    def fit(self, name, data=DATA, progress=silent, **choices):
        if name in registry.ENSEMBLES:
            data = replace(data, members=[self.saved(member) for member in ("fast", "bert", "awd-lstm")])
        model = registry.create(options(name, self.encoder, **choices), self.runtime)
        model.fit(data, progress)
        return model

    def trained(self, name):
        if name not in self.models:
            self.models[name] = self.fit(name)
            registry.save(self.models[name], self.folder / name)
        return self.models[name]

    def saved(self, name):
        self.trained(name)
        return self.folder / name


@pytest.fixture(scope="module")
def workshop(tmp_path_factory, encoder):
    return Workshop(tmp_path_factory.mktemp("models"), encoder)


@every_model
def test_model_learns_an_evident_rule(workshop, name):
    guessing = np.abs(TEST.scores - TEST.scores.mean(axis=0)).mean()
    error = np.abs(workshop.trained(name).predict(TEST.texts) - TEST.scores).mean()
    assert error < guessing / 2


@every_model
def test_any_text_gets_a_score_from_0_to_1_for_each_dimension(workshop, name):
    texts = ["", " \n", "Juez", "Ibáñez 🙂 弁護士 [SEP]", "x" * 3000]
    scores = workshop.trained(name).predict(texts)
    assert (scores.shape, scores.dtype) == ((5, 2), np.float32)
    assert ((scores >= 0) & (scores <= 1)).all()


@every_model
def test_no_texts_get_no_scores(workshop, name):
    assert workshop.trained(name).predict([]).shape == (0, 2)


@every_model
def test_scores_do_not_depend_on_the_other_texts(workshop, name):
    model, texts = workshop.trained(name), ["juez.", "fue socio en la bolsa de madrid. " * 9, "juez.", "banco."]
    alone = np.concatenate([model.predict([text]) for text in texts])
    assert model.predict(texts) == pytest.approx(alone, abs=1e-3)


@every_trainable_model
def test_end_of_a_long_text_is_read(workshop, name):
    opening = "trabajo en madrid desde un ano. " * 90  # 630 tokens.
    train = Examples([opening + "fue socio. " * 9, opening + "abogada juez. " * 9], np.eye(2, dtype=np.float32))
    model = workshop.fit(name, replace(DATA, train=train, validation=NOTHING), steps=20)
    plain, lawyer = model.predict(train.texts)
    assert plain[0] > lawyer[0] + 0.002


@every_model
def test_assessment_holds_the_predicted_scores(workshop, name):
    model = workshop.trained(name)
    assessment = model.assess(TEST.texts)
    assert assessment.scores == pytest.approx(model.predict(TEST.texts), abs=1e-5)
    if assessment.low is not None:
        assert ((assessment.low <= assessment.scores) & (assessment.scores <= assessment.high)).all()


@every_model
@pytest.mark.parametrize("text", ["", "juez", "🙂 Fue  abogada.\nTrabajo en Madrid"])
def test_explanation_sums_to_the_prediction(workshop, name, text):
    model = workshop.trained(name)
    explanation = model.explain(text)
    assert explanation.values.shape == (len(explanation.spans), 2)
    assert explanation.base + explanation.values.sum(axis=0) == pytest.approx(explanation.prediction, abs=1e-6)
    assert explanation.prediction == pytest.approx(model.predict([text])[0], abs=1e-3)


@every_model
def test_explanation_credits_the_word_that_matters(workshop, name):
    text = "trabajo en madrid abogada banco."
    explanation = workshop.trained(name).explain(text)
    strongest = [text[slice(*explanation.spans[word])].strip(".") for word in explanation.values.argmax(axis=0)]
    assert strongest == ["abogada", "banco"]


@every_model
def test_saved_model_scores_the_same_on_a_cpu(workshop, name, runtime):
    model, loaded = workshop.trained(name), registry.load(workshop.saved(name), runtime)
    assert loaded.predict(TEST.texts) == pytest.approx(model.predict(TEST.texts), abs=1e-3)
    assert (loaded.options, loaded.notes) == (model.options, model.notes)


@every_model
def test_saved_model_holds_no_pickles(workshop, name):
    suffixes = {path.suffix for path in workshop.saved(name).rglob("*") if path.is_file()}
    assert suffixes <= {".json", ".safetensors", ".txt"}


@every_model
def test_progress_can_cancel_training_and_scoring(workshop, name):
    def cancel(step):
        raise Cancelled

    with pytest.raises(Cancelled):
        workshop.fit(name, progress=cancel)
    with pytest.raises(Cancelled):
        workshop.trained(name).predict(TEST.texts, cancel)


@every_trainable_model
def test_seed_decides_the_model(workshop, name):
    first, again, other = (workshop.fit(name, steps=4, seed=seed).predict(TEST.texts) for seed in (1, 1, 2))
    assert again == pytest.approx(first, abs=1e-5)
    assert other != pytest.approx(first, abs=1e-5)


@every_trainable_model
def test_training_takes_the_steps_asked_for_and_reports_its_loss(workshop, name):
    steps = []
    workshop.fit(name, progress=steps.append, steps=7)
    last = [step for step in steps if step.phase == "training" and step.loss is not None][-1]
    assert (last.done, last.total) == (7, 7)


@every_trainable_model
@pytest.mark.parametrize("method", ["ca", "lsr", "wmix", "paraphrase"])
def test_every_kind_of_sample_is_learned_from(workshop, name, method):
    generated = generate(method, DATA.train.texts, DATA.train.scores, None, 200, 0, lambda text, seed: f"fue {text}")

    def mean_score(label):
        samples = [replace(Sample(**vars(sample)), scores=[label, label]) for sample in generated]
        data = replace(DATA, samples=samples, validation=NOTHING)
        return workshop.fit(name, data, steps=10).predict(TEST.texts).mean()

    assert mean_score(1.0) > mean_score(0.0) + 0.02


@every_trainable_model
def test_one_label_with_one_dimension_and_no_validation_is_enough(workshop, name):
    train = Examples(["Abogada del Estado."], np.array([[0.8]], np.float32))
    data = replace(DATA, train=train, validation=Examples([], np.zeros((0, 1), np.float32)))
    assert np.isfinite(workshop.fit(name, data, steps=3).predict(["Juez."])).all()


@every_trainable_model
def test_training_without_labels_is_refused(workshop, name):
    with pytest.raises(ModelError):
        workshop.fit(name, replace(DATA, train=NOTHING))
