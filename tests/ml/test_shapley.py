import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from modeling.ml import pieces, shapley
from modeling.ml.shapley import explain, explain_by_masking


def tangled(texts):
    """Depends on everything, spacing included, and is not additive."""
    return np.array([[np.sin(len(text)) ** 2, np.tanh(text.count("a") / 3)] for text in texts], np.float32)


def no_idea(words):
    return np.ones((len(words), 2))


def by_words(rule):
    return lambda texts: np.array([rule(text.split()) for text in texts], np.float32)


@settings(max_examples=40)
@given(st.text(max_size=60) | st.text("aB. \n", max_size=60))
@example("Ibáñez   Peña\r\n\tfue 👩‍⚖️ e\u0301l.  ")
@example("una")
@example("¡¿...?!")
@example("Abogada del Estado en Madrid. " * 434)
@example("x" * 13_000)
def test_words_cover_the_untouched_text_and_their_values_sum_to_its_score(text):
    explanation = explain_by_masking(tangled, text, no_idea)
    assert "".join(text[start:end] for start, end in explanation.spans) == "".join(text.split())
    assert explanation.prediction.tolist() == tangled([text])[0].tolist()
    assert explanation.base + explanation.values.sum(axis=0) == pytest.approx(explanation.prediction, abs=1e-9)


def test_spans_count_code_points():
    assert explain_by_masking(tangled, "🙂  Peña ya").spans == [(0, 1), (3, 7), (8, 10)]


def test_additive_model_gives_each_word_its_own_weight():
    predict = by_words(lambda words: [0.1 + 0.5 * words.count("juez") - 0.1 * words.count("no")])
    explanation = explain_by_masking(predict, "Fue juez en Madrid. Hoy no lo es.")
    assert explanation.base == pytest.approx([0.1])
    assert explanation.values[:, 0] == pytest.approx([0, 0.5, 0, 0, 0, -0.1, 0, 0], abs=1e-6)


def test_words_that_count_only_together_share_the_credit():
    predict = by_words(lambda words: ["director" in words and "banco" in words])
    assert explain_by_masking(predict, "director de un banco").values[:, 0] == pytest.approx([0.5, 0, 0, 0.5])


def test_credited_word_is_resolved_on_a_small_budget_but_earns_nothing_by_credit():
    layout, credit = pieces.split("ley " * 400), np.full((400, 1), 0.01)
    credit[[7, 30]] = 1

    def game(coalitions):
        """Every word counts a little, and the eighth a lot."""
        return (coalitions[:, 7:8] + np.sqrt(coalitions.mean(axis=1, keepdims=True))).astype(np.float32)

    assert explain(game, layout, credit).values[[7, 30], 0] == pytest.approx([1, 0], abs=0.02)


def test_a_guess_saves_most_evaluations():
    def evaluations(*guess):
        asked = []
        explain_by_masking(lambda texts: asked.extend(texts) or tangled(texts), "la ley de banca " * 25, *guess)
        return len(asked)

    assert evaluations(no_idea) < evaluations() / 4


def test_values_are_those_of_the_unaltered_partition_explainer(monkeypatch):
    text = "Abogada del Estado en Madrid. Fue ministra\ny ahora da clases"
    ours = explain_by_masking(tangled, text, no_idea).values
    unaltered = shapley._explainer_class().__base__
    monkeypatch.setattr(shapley, "_explainer_class", lambda: unaltered)
    assert ours == pytest.approx(explain_by_masking(tangled, text, no_idea).values)


def test_explanation_neither_uses_nor_disturbs_the_global_random_state():
    def explain_after(seed):
        np.random.seed(seed)
        values = explain_by_masking(by_words(lambda words: [len(words) ** 2, 0]), "a " * 32, no_idea).values
        assert np.random.random() == np.random.RandomState(seed).random()
        return values.tolist()

    assert explain_after(1) == explain_after(2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Es juez. Fue notario", ["Es juez.", "Fue notario"]),
        ("Juez\nnotario", ["Juez", "notario"]),
        ("D. Luis dirige Acme, S.A. Madrid", ["D. Luis dirige Acme, S.A. Madrid"]),
        ("Mrs. Lee left in 1999. She teaches", ["Mrs. Lee left in 1999.", "She teaches"]),
    ],
)
def test_pieces_are_sentences_or_lines(text, expected):
    assert [" ".join(piece) for piece in pieces.words(text)] == expected


def test_long_sentence_is_cut_into_even_pieces():
    assert [len(piece) for piece in pieces.split("ley " * 90)] == [30, 30, 30]
