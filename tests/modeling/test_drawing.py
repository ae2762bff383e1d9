import csv
import re
from itertools import combinations
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from labeling.dimensions import Dimension
from modeling.drawing import svg
from modeling.drawing.charts import Chart, Series
from modeling.drawing.force_plot import FONT, Explained

LEGAL = Dimension("L", "Legal", "", "green")
WORDS = ["Abogada", "del", "Estado.", "😀", "<script>", "=1+1", "a&b", "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", "ñ"]


def explained(text, values, base=0.1):
    spans = [word.span() for word in re.finditer(r"\S+", text)]
    shap = {"spans": spans, "base": [base], "prediction": [base + sum(values)], "values": [values]}
    return Explained.of(text, [LEGAL], shap)


@st.composite
def explanations(draw):
    pairs = draw(st.lists(st.tuples(st.sampled_from(WORDS), st.floats(-0.3, 0.3)), min_size=1, max_size=60))
    return explained(
        draw(st.sampled_from([" ", "  ", "\n"])).join(word for word, _ in pairs), [value for _, value in pairs]
    )


@given(explanations())
def test_highlights_leave_the_text_exactly_as_it_is(explanation):
    assert "".join(ElementTree.fromstring(f"<p>{explanation.highlighted()}</p>").itertext()) == explanation.text


@given(explanations())
def test_pieces_lead_from_the_base_value_to_the_prediction(explanation):
    [force] = explanation.forces
    assert force.base + sum(piece.value for piece in force.pieces) == pytest.approx(force.prediction, abs=2e-6)


@given(explanations(), st.sampled_from(["wide", "narrow"]))
def test_labels_stay_inside_the_plot_and_off_each_other(explanation, size):
    plot = explanation.rows[0][size]
    labels = [
        (text.get("y"), float(text.get("x")), svg.text_width(text.text or "", FONT) / 2)
        for text in ElementTree.fromstring(plot.drawing()).iter("text")
    ]
    assert all(half - 0.1 <= x <= plot.width - half + 0.1 for _y, x, half in labels)
    assert all(a[0] != b[0] or abs(a[1] - b[1]) >= a[2] + b[2] for a, b in combinations(labels, 2))


def test_phrase_steps_over_a_short_word_but_not_over_a_full_stop():
    [force] = explained("Abogada del Estado. Socia", [0.4, 0, 0.2, 0.1]).forces
    assert [piece.label for piece in force.pieces] == ["Abogada del Estado", "Socia"]


def test_downloaded_words_are_never_formulas():
    rows = list(csv.reader(unquote(explained("=1+1", [-0.05]).csv_address.partition(",")[2]).splitlines()))
    assert not rows[2][0].startswith("=")
    assert rows[2][3] == "-0.05"


def test_chart_has_the_locale_s_decimals_in_its_labels_only():
    chart = Chart(
        "<t>", [Series("a", [(2004, 0.25), (2010, 0.5)]), Series("b", [(2004, 0.25), (2010, 0.5)])], "Año", "SEP"
    )
    with translation.override("es"):
        texts = {text.text: float(text.get("y", 0)) for text in ElementTree.fromstring(chart.drawing).iter("text")}
    assert {"0,5", "2004", "Año", "SEP"} <= texts.keys()
    assert abs(texts["a"] - texts["b"]) >= FONT


@given(st.floats(-1000, 1000), st.floats(0, 1000).map(lambda span: round(span, 4)))
def test_ticks_cover_the_data(low, span):
    low = round(low, 4)
    ticks = svg.ticks(low, low + span)
    assert ticks[0] <= low + 1e-6 <= low + span + 1e-6 <= ticks[-1] + 2e-6
    assert 2 <= len(ticks) <= 8
