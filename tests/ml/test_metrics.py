import json

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from modeling.ml import metrics


def test_measures_agree_with_scikit_learn():
    generator = np.random.default_rng(0)
    labels = generator.integers(0, 11, (50, 3)) / 10
    predictions = (labels + generator.normal(0, 0.2, labels.shape)).clip(0, 1)
    result = metrics.evaluate(labels, predictions)
    assert result["count"] == 50
    assert result["mae"] == pytest.approx(mean_absolute_error(labels, predictions))
    assert result["rmse"] == pytest.approx(root_mean_squared_error(labels, predictions))
    assert result["r2"] == pytest.approx(r2_score(labels, predictions))


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_label_on_an_edge_belongs_to_the_band_above(precision):
    tenths = (np.arange(11) / 10).astype(precision)
    assert metrics.band(tenths).tolist() == [0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 3]


def test_predictions_are_not_rounded_for_the_hit_rate():
    assert metrics.evaluate([[0.7], [0.3]], [[0.69], [0.49]])["hit_rate"] == 0.5


def test_confusion_has_a_row_for_each_band_of_the_label():
    confusion = metrics.evaluate([[0.0], [0.0], [1.0]], [[0.1], [0.6], [0.4]])["dimensions"][0]["confusion"]
    assert confusion == [[1, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]]


def test_dimension_whose_labels_never_vary_has_no_correlation():
    result = metrics.evaluate([[0, 0.1], [0, 0.5], [0, 0.9]], [[0.1, 0.9], [0, 0.5], [0.2, 0.1]])
    assert (result["dimensions"][0]["r"], result["dimensions"][0]["r2"]) == (None, None)
    assert result["r"] == pytest.approx(-1)
    json.dumps(result, allow_nan=False)
