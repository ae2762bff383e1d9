from collections import Counter
from dataclasses import fields

import numpy as np
import pytest

from augmentation.methods import METHODS, Generated, UnusableAnswer, generate
from modeling.ml.interface import Sample

TEXTS = ["Abogada", "Auditor.", "Ministra", "Profesor"]
SCORES = np.array([[0.8, 0.0], [0.0, 0.5], [0.5, 0.5], [1.0, 0.0]])
GENERATING = [method for method in METHODS if method != "none"]


def draw(method, count, seed=0, groups=None):
    return generate(method, TEXTS, SCORES, groups, count, seed, lambda text, seed: f"{text} ({seed})")


def test_generated_example_has_the_fields_that_models_train_on():
    assert [(f.name, f.default) for f in fields(Generated)] == [(f.name, f.default) for f in fields(Sample)]


def test_none_generates_nothing():
    assert draw("none", 5) == []


@pytest.mark.parametrize(("method", "expected"), [("ca", [0.8, 0.5]), ("ca-logit", [0.0388, 0.01])])
def test_concatenation_joins_texts_and_combines_scores(method, expected):
    [sample] = [sample for sample in draw(method, 6) if set(sample.parents) == {0, 1}]
    assert sample.text == ("Abogada.\nAuditor." if sample.parents == (0, 1) else "Auditor.\nAbogada.")
    assert sample.scores == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", ["ca", "wmix"])
def test_pairs_never_repeat_or_come_from_one_director(method):
    pairs = sorted(sorted(sample.parents) for sample in draw(method, 100, groups=[7, 7, 8, 9]))
    assert pairs == [[0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]


def test_lsr_copies_every_text_equally_often_with_a_tenth_of_uniform_noise():
    samples = draw("lsr", 2000)
    noise = np.array([(sample.scores - 0.9 * SCORES[sample.parents[0]]) / 0.1 for sample in samples])
    assert Counter(sample.text for sample in samples) == dict.fromkeys(TEXTS, 500)
    assert np.quantile(noise, [0, 0.25, 0.5, 1]) == pytest.approx([0, 0.25, 0.5, 1], abs=0.03)


def test_wmix_weighs_scores_by_a_uniform_share():
    scores = np.random.default_rng(0).random((60, 2))
    samples = generate("wmix", ["text"] * 60, scores, None, 1500, 0)
    for sample in samples[:20]:
        first, second = scores[list(sample.parents)]
        assert sample.scores == pytest.approx(sample.share * first + (1 - sample.share) * second)
    assert np.quantile([sample.share for sample in samples], [0.1, 0.5, 0.9]) == pytest.approx(
        [0.1, 0.5, 0.9], abs=0.04
    )


def test_paraphrases_keep_their_parents_scores_and_differ_from_each_other():
    samples = draw("paraphrase", 8)
    assert len({sample.text for sample in samples}) == 8
    for sample in samples:
        assert sample.text.startswith(TEXTS[sample.parents[0]])
        assert sample.scores == SCORES[sample.parents[0]].tolist()


def test_unusable_paraphrase_is_skipped_unless_all_are():
    def all_but_the_lawyer(text, seed):
        if text == "Abogada":
            raise UnusableAnswer
        return text

    assert len(generate("paraphrase", TEXTS, SCORES, None, 100, 0, all_but_the_lawyer)) == 75
    with pytest.raises(UnusableAnswer):
        generate("paraphrase", TEXTS[:1], SCORES[:1], None, 3, 0, all_but_the_lawyer)


@pytest.mark.parametrize("method", GENERATING)
def test_seed_decides_the_samples_and_more_samples_extend_fewer(method):
    assert draw(method, 5)[:3] == draw(method, 3)
    assert draw(method, 5, seed=1) != draw(method, 5)


@pytest.mark.parametrize("method", GENERATING)
def test_no_texts_give_no_samples(method):
    assert generate(method, [], [], [], 5, 0) == []


@pytest.mark.parametrize(
    ("method", "count", "message"), [("eda", 1, "Choose from"), ("ca", -1, "negative"), ("paraphrase", 1, "server")]
)
def test_impossible_request_is_refused(method, count, message):
    with pytest.raises(ValueError, match=message):
        generate(method, TEXTS, SCORES, None, count, 0)
