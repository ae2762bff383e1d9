import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augmentation.concatenation import OPERATORS, draw_pairs, join, logit_sum, union

scores = st.floats(0, 1)


@given(scores, scores, st.sampled_from(list(OPERATORS.values())))
def test_operators_commute_and_stay_on_the_scale(a, b, operator):
    assert operator(a, b) == pytest.approx(operator(b, a))
    assert 0 <= operator(a, b) <= 1 + 1e-12


@given(scores, scores)
def test_union_has_0_as_its_neutral_score_and_loses_no_strong_one(a, b):
    assert union(a, 0) == a
    assert union(a, b) >= max(a, b) - 1e-12


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_logit_sum_is_the_paper_s_equation(a, b):
    assert logit_sum(a, b) == pytest.approx(1 / (1 + math.exp(-math.log(a / (1 - a)) - math.log(b / (1 - b)))))


def test_logit_sum_is_defined_where_the_equation_is_0_over_0():
    assert logit_sum(1, 0) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("first", "joined"),
    [
        ("Abogado", "Abogado.\nFin."),
        ("Abogado. \n", "Abogado.\nFin."),
        ("¿Quién?", "¿Quién?\nFin."),
        ("«Libro.»", "«Libro.»\nFin."),
        ("(IE)", "(IE).\nFin."),
    ],
)
def test_terminator_is_added_only_where_missing(first, joined):
    assert join(first, "Fin") == joined


@given(st.lists(st.integers(0, 4), max_size=12), st.integers(0, 80), st.integers(0, 5))
def test_pairs_are_seeded_distinct_and_of_different_directors(groups, count, seed):
    pairs = draw_pairs(groups, count, seed)
    possible = sum(a != b for a in groups for b in groups) // 2
    assert pairs == draw_pairs(groups, count, seed)
    assert len({frozenset(pair) for pair in pairs}) == len(pairs) == min(count, possible)
    assert all(groups[a] != groups[b] for a, b in pairs)
    assert len(draw_pairs(groups, 80, seed, taken=pairs)) == possible - len(pairs)
