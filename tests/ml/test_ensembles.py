import shutil
from dataclasses import replace

import numpy as np
import pytest

from modeling.ml import registry, stacking
from modeling.ml.ensembles import oracle
from modeling.ml.interface import Examples, ModelError, Options, Runtime, silent
from modeling.ml.metrics import band
from tests.ml.cases import DATA, TEST, options


def votes(*scores):
    return np.array(scores, np.float32).reshape(-1, 1, 1)


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    folder = tmp_path_factory.mktemp("members")
    for seed in range(2):
        model = registry.create(options("awd-lstm", "", steps=2, seed=seed, adapt=False), Runtime(folder, "cpu"))
        model.fit(DATA)
        registry.save(model, folder / str(seed))
    return [folder / "0", folder / "1"]


@pytest.mark.parametrize(
    ("name", "scores", "expected"),
    [
        ("average", (0.1, 0.2, 0.9), 0.4),
        ("median", (0.1, 0.9, 0.2), 0.2),
        ("majority", (0.1, 0.8, 1.0), 0.9),
        ("majority", (0.9, 0.1, 0.4), 0.9),
        ("majority", (0.4, 0.9, 0.0, 0.2, 0.7), 0.8),
    ],
)
def test_votes_are_combined_as_in_the_paper(runtime, name, scores, expected):
    assert registry.create(Options(name), runtime).combine(votes(*scores)).item() == pytest.approx(expected)


@pytest.mark.parametrize("count", range(2, 12))
def test_majority_at_the_edge_of_a_band_stays_in_it(runtime, count):
    assert band(registry.create(Options("majority"), runtime).combine(votes(*[0.7] * count))).item() == 3


def test_oracle_takes_the_nearest_member_for_each_score():
    assert oracle([[[0.1, 0.1]], [[0.6, 0.6]]], [[0.0, 1.0]]) == pytest.approx(np.array([[0.1, 0.6]]))


def test_stacking_learns_which_member_to_trust_for_each_dimension():
    labels, noise = np.random.default_rng(0).random((2, 160, 2), np.float32)
    scores = np.stack([np.where([True, False], labels, noise), np.where([False, True], labels, noise)])
    weights = stacking.fit(scores[:, :80], labels[:80], None, 0, silent)
    error = np.abs(stacking.predict(weights, scores[:, 80:]) - labels[80:]).mean()
    assert error < np.abs(scores.mean(axis=0) - labels).mean() / 4


def test_stacking_fits_on_validation_labels_and_says_so(members, runtime):
    low = replace(DATA.validation, scores=np.zeros_like(DATA.validation.scores))
    model = registry.create(Options("stacking"), runtime)
    model.fit(replace(DATA, validation=low, members=members))
    assert model.predict(DATA.train.texts).max() < 0.1
    assert "optimistic" in model.notes[-1]


def test_stacking_refuses_too_few_validation_labels(members, runtime):
    few = Examples(DATA.validation.texts[:19], DATA.validation.scores[:19])
    with pytest.raises(ModelError, match="at least 20; there are 19"):
        registry.create(Options("stacking"), runtime).fit(replace(DATA, validation=few, members=members))


def test_one_member_is_no_ensemble(members, runtime):
    with pytest.raises(ModelError, match="at least two"):
        registry.create(Options("average"), runtime).fit(replace(DATA, members=members[:1]))


def test_members_of_other_dimensions_are_refused(members, runtime):
    narrow = replace(DATA.train, scores=DATA.train.scores[:, :1])
    with pytest.raises(ModelError, match="dimensions"):
        registry.create(Options("average"), runtime).fit(replace(DATA, train=narrow, members=members))


def test_saved_ensemble_outlives_its_members_and_keeps_their_order(members, runtime, tmp_path):
    copies = [shutil.copytree(member, tmp_path / "copies" / member.name) for member in reversed(members)]
    model = registry.create(Options("majority"), runtime)
    model.fit(replace(DATA, members=copies))
    registry.save(model, tmp_path / "ensemble")
    shutil.rmtree(tmp_path / "copies")
    assert registry.load(tmp_path / "ensemble", runtime).votes(TEST.texts) == pytest.approx(model.votes(TEST.texts))
