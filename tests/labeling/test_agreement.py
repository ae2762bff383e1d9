import krippendorff
import numpy as np
import pandas as pd
import pytest

from labeling import agreement


def ratings(seed, raters):
    generator = np.random.default_rng(seed)
    return np.clip(generator.random(40) + generator.normal(0, 0.15, (raters, 40)), 0, 1).round(1)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_that_of_the_krippendorff_package_also_with_gaps(seed):
    table = ratings(seed, 4)
    table[2:][np.random.default_rng(seed).random((2, 40)) < 0.5] = np.nan
    units = [column[~np.isnan(column)] for column in table.T]
    assert agreement.interval_alpha(units) == pytest.approx(krippendorff.alpha(table, level_of_measurement="interval"))


@pytest.mark.parametrize("raters", [2, 3])
def test_icc_is_that_of_pingouin(raters):
    import pingouin

    table = ratings(raters, raters)
    long = pd.DataFrame(
        [(text, rater, score) for (rater, text), score in np.ndenumerate(table)], columns=["t", "r", "s"]
    )
    assert agreement.icc(table.T.tolist()) == pytest.approx(pingouin.intraclass_corr(long, "t", "r", "s")["ICC"][0])


def test_report_has_differences_and_bias_and_no_alpha_without_variation(manager, expert, colleague, add_biography):
    add_biography(scored={expert: [8, 0, 0, 0, 0, 0], colleague: [6, 0, 0, 0, 0, 0]})
    add_biography(scored={expert: [2, 0, 0, 0, 0, 0], colleague: [1, 0, 0, 0, 0, 0]})
    add_biography(scored={expert: [9] * 6})
    report = agreement.report(manager)
    assert report["texts"] == 2
    assert report["dimensions"]["F"]["difference"] == pytest.approx(0.15)
    assert report["dimensions"]["L"] == {"alpha": None, "icc": None, "difference": 0}
    assert {row["name"]: row["bias"]["F"] for row in report["experts"]} == pytest.approx(
        {"elena": 0.15, "carlos": -0.15}
    )
