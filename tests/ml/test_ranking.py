from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.ml import ranking
from modeling.ml.interface import Assessment, Examples

JUDGES = ["juez de lo penal en Madrid", "en Madrid, juez penal", "Madrid: penal, juez", "juez (penal) de Madrid"]


def served(texts, widths=None, scores=None, scored=()):
    scores = np.array(scores or [0] * len(texts), np.float32)[:, None]
    bounds = () if widths is None else (scores, scores + np.array(widths, np.float32)[:, None])
    model = SimpleNamespace(assess=lambda texts: Assessment(scores, *bounds))
    priorities = ranking.priorities(model, texts, Examples(list(scored), np.zeros((len(scored), 1), np.float32)))
    assert sorted(priorities) == list(range(1, len(texts) + 1))
    return np.argsort(-priorities).tolist()


def test_text_with_the_widest_interval_is_served_first():
    assert served(["uno", "dos", "tres"], [0.1, 0.8, 0.3]) == [1, 2, 0]


def test_model_without_intervals_serves_middling_scores_first():
    assert served(["uno", "dos", "tres"], scores=[0, 0.5, 1])[0] == 1


def test_repeat_of_a_scored_text_or_of_one_further_up_goes_last():
    judge, notary = "fue juez de lo penal en Madrid desde", "es notario de la villa de Bilbao desde"
    texts = [f"{judge} 1990", f"{notary} 2001", f"{notary} 2002", "dirige un banco"]
    assert served(texts, [0.9, 0.5, 0.6, 0.1], scored=[f"{judge} 1989"])[:2] == [2, 3]


def test_one_of_a_kind_is_enough_before_another_kind():
    first, second, *_ = served([*JUDGES, "dirige un banco"], [0.6] * 4 + [0.5])
    assert first < 4 == second


def test_kind_that_is_already_scored_waits():
    texts = [JUDGES[0], "dirige un banco"]
    assert (served(texts, [0.6, 0.5]), served(texts, [0.6, 0.5], scored=JUDGES[1:])) == ([0, 1], [1, 0])


def test_texts_beyond_the_plan_follow_by_their_doubt(monkeypatch):
    monkeypatch.setattr(ranking, "SHORTLIST", 2)
    assert served(["uno", "dos", "tres", "cuatro"], [0.1, 0.8, 0.3, 0.9])[2:] == [2, 0]


@settings(max_examples=30)
@given(st.lists(st.text(min_size=1).filter(str.strip), max_size=6), st.lists(st.text(min_size=1), max_size=3))
def test_any_texts_get_a_place_each(texts, scored):
    assert sorted(served(texts, [0] * len(texts), scored=scored)) == list(range(len(texts)))
