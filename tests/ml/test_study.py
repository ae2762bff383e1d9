import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from modeling.ml import bootstrap, study, tables
from modeling.ml.comparison import compare_models
from modeling.ml.interface import ModelError, Options, Sample
from modeling.ml.metrics import MEASURES, evaluate
from modeling.ml.study import Arm
from tests.ml.cases import DATA, TEST, Cancelled, cancel_at, options

LABELS = np.random.default_rng(0).integers(0, 11, (60, 2)) / 10
NOISE = np.random.default_rng(1).normal(0, 0.1, LABELS.shape)
COPIES = [Sample("copy", (0,), DATA.train.scores[0].tolist(), DATA.train.texts[0])] * 200


def outcome(error, loss=0.5, generated=100):
    curve = [{"step": 10, "loss": loss, "validation_loss": None}]
    test = (LABELS + error).tolist()
    return {
        "test": test,
        "validation": LABELS.tolist(),
        "curve": curve,
        "steps": 10,
        "generated": generated,
        "notes": [],
    }


def test_web_process_can_import_the_study_without_torch():
    code = "import sys, modeling.ml.study; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0


def test_arm_without_augmentation_comes_once_a_seed():
    settings = [("none", 0), ("ca", 10), ("ca", 20), ("lsr", 10), ("lsr", 20)]
    expected = [Arm(*setting, seed) for seed in (0, 1) for setting in settings]
    assert study.arms(["ca", "none", "lsr", "ca"], [20, 0, 10], 2) == expected
    assert study.arms(["ca", "lsr"], [10, 20], [0, 1]) == expected


@pytest.mark.parametrize("name", ["fast", "bert", "awd-lstm"])
def test_samples_do_not_lengthen_an_arm(encoder, runtime, monkeypatch, name):
    monkeypatch.setattr(study, "FAST_STEPS", 20)
    chosen = options(name, encoder, steps=None, epochs=1)
    plain, augmented = (study.run_arm(chosen, replace(DATA, samples=s), TEST.texts, runtime) for s in ([], COPIES))
    assert plain["curve"][-1]["step"] == augmented["curve"][-1]["step"] == plain["steps"]
    assert np.shape(json.loads(json.dumps(augmented))["test"]) == TEST.scores.shape


def test_ensemble_arm_trains_its_members_first(encoder, runtime):
    chosen = options("average", encoder, steps=3, members=["bert", "bert"])
    result = study.run_arm(chosen, DATA, TEST.texts, runtime)
    first, second = (np.array(member["test"]) for member in result["members"])
    assert first != pytest.approx(second)
    assert result["test"] == pytest.approx((first + second) / 2, abs=1e-6)
    assert not list(runtime.cache.iterdir())


def test_member_takes_the_shared_settings_and_then_its_own():
    settings = {"members": "bert,awd-lstm,bert", "epochs": 2, "rate": 0.1, "bert.rate": 0.2, "bert.encoder": "beto"}
    found = study.members(Options("median", seed=1, settings=settings))
    assert [(member.seed, member.encoder, member.settings) for member in found] == [
        (1, "beto", {"epochs": 2, "rate": 0.2}),
        (1, "", {"epochs": 2, "rate": 0.1}),
        (1001, "beto", {"epochs": 2, "rate": 0.2}),
    ]


def test_comparison_of_members_repeats_the_arm_s_own_ensemble(encoder, runtime):
    chosen = options("stacking", encoder, steps=3, seed=4, members=["bert", "bert"])
    result = json.loads(json.dumps(study.run_arm(chosen, DATA, TEST.texts, runtime)))
    rows = {row["model"]: row for row in study.compare_members({4: result}, DATA.validation, TEST.scores)}
    assert list(rows) == ["bert", "bert (2)", "average", "median", "majority", "stacking", "lower bound"]
    assert rows["stacking"]["mae"] == pytest.approx(evaluate(TEST.scores, result["test"])["mae"], abs=1e-7)
    assert rows["stacking"]["mae"] != pytest.approx(rows["average"]["mae"], abs=1e-5)


def test_killed_ensemble_arm_keeps_its_finished_members(encoder, runtime, tmp_path):
    chosen = options("median", encoder, steps=3, members=["bert", "awd-lstm"], embedding=8, hidden=8)
    resumable, steps = replace(runtime, checkpoints=tmp_path / "checkpoints"), []
    with pytest.raises(Cancelled):
        study.run_arm(chosen, DATA, TEST.texts, resumable, cancel_at("adapting"))
    result = study.run_arm(chosen, DATA, TEST.texts, resumable, steps.append)
    assert sum(step.phase == "training" and step.done == 3 and step.loss is not None for step in steps) == 1
    assert result == study.run_arm(chosen, DATA, TEST.texts, runtime)


@pytest.mark.parametrize("members", [["fast"], ["fast", "average"], ["fast", "gpt"], "fast"])
def test_ensemble_arm_needs_trainable_members(runtime, members):
    with pytest.raises(ModelError, match="members"):
        study.run_arm(options("average", "", members=members), DATA, TEST.texts, runtime)


def test_seeds_are_measured_alone_and_then_averaged():
    [row] = study.summarise(study.arms([], [], 2), [outcome(0.1, loss=0.2), outcome(-0.3, loss=0.4)], LABELS)
    assert (row["augment"], row["samples"], row["seeds"], row["differences"]) == ("none", 0, 2, None)
    assert (row["mae"], row["dimensions"][1]["rmse"], row["r"]) == pytest.approx((0.2, 0.2, 1))
    assert row["curve"] == [{"step": 10, "loss": pytest.approx(0.3), "validation_loss": None}]
    assert np.sum(row["dimensions"][0]["confusion"]) == len(LABELS)


def test_each_replicate_is_the_evaluation_of_a_resample():
    replicates = bootstrap.replicate(LABELS, [LABELS + NOISE])
    rows = np.repeat(np.arange(60), bootstrap.resamples(60)[7])
    expected = evaluate(LABELS[rows], (LABELS + NOISE)[rows])
    assert replicates["mae"].shape == (300, 3)
    assert [replicates[measure][7, -1] for measure in MEASURES] == pytest.approx([expected[key] for key in MEASURES])


def test_interval_is_about_two_standard_errors_each_way():
    [row] = study.summarise([Arm("none", 0, 0)], [outcome(NOISE)], LABELS)
    margin = 1.96 * np.abs(NOISE).mean(axis=1).std() / np.sqrt(len(NOISE))
    assert row["intervals"]["mae"] == pytest.approx([row["mae"] - margin, row["mae"] + margin], abs=margin / 4)


def test_pairing_shows_a_gain_that_overlapping_intervals_hide():
    plain, better = study.summarise(study.arms(["ca"], [100], 1), [outcome(NOISE), outcome(0.98 * NOISE)], LABELS)
    assert better["intervals"]["rmse"][1] > plain["intervals"]["rmse"][0]
    assert better["differences"]["rmse"]["value"] == pytest.approx(-0.02 * plain["rmse"])
    assert better["differences"]["rmse"]["interval"][1] < 0


def test_unfinished_study_compares_only_the_same_seeds():
    _, row = study.summarise(study.arms(["ca"], [100], 2), [outcome(0.2), outcome(0.1), outcome(0.9), None], LABELS)
    assert (row["seeds"], row["differences"]["mae"]["value"]) == (1, pytest.approx(-0.1))


def test_study_can_be_summarised_on_validation_labels():
    assert study.summarise([Arm("none", 0, 0)], [outcome(0.2)], LABELS, "validation")[0]["mae"] == 0


def test_dimension_that_nobody_has_gives_no_correlation_and_valid_json():
    rows = study.summarise(study.arms(["ca"], [100], 1), [outcome(0.2), outcome(0.1)], LABELS * [1, 0])
    assert (rows[1]["dimensions"][1]["r"], rows[1]["dimensions"][1]["intervals"]["r"]) == (None, None)
    assert tables.by_dimension(rows, ["F", "L"])[3] == ["", "r", "1.000", "n/a", "1.000"]
    json.dumps(rows, allow_nan=False)


def test_table_has_four_measures_for_the_baseline_and_each_method_at_one_count():
    outcomes = [outcome(0.2), outcome(0.3), outcome(0.0, generated=150)]
    rows = study.summarise(study.arms(["ca"], [100, 200], 1), outcomes, LABELS)
    cells = tables.by_dimension(tables.at_count(rows, 200), ["F", "L"])
    assert cells[:2] == [["Augmentation", "Metric", "F", "L", "Mean"], ["None", "MAE", "0.200", "0.200", "0.200"]]
    assert [row[:3] for row in cells[5:]] == [
        ["CA (+150 inputs)", "MAE", "0.000"],
        ["", "RMSE", "0.000"],
        ["", "r", "1.000"],
        ["", "Hit rate", "100.0%"],
    ]


def test_table_of_intervals_has_a_line_a_row():
    rows = study.summarise(study.arms(["ca"], [100], 1), [outcome(0.2), outcome(0.1)], LABELS)
    plain, joined = (
        dict(zip(tables.with_intervals(rows)[0], line, strict=True)) for line in tables.with_intervals(rows)[1:]
    )
    assert (plain["Augmentation"], plain["MAE, 95% interval"], plain["MAE difference"]) == (
        "None",
        "[0.200, 0.200]",
        "",
    )
    assert (joined["RMSE difference"], joined["RMSE difference, 95% interval"]) == ("-0.1000", "[-0.1000, -0.1000]")


def test_latex_escapes_what_a_user_typed():
    latex = tables.to_latex([["M&A", r"\input{x}", "R_D"], ["", "[a]", "90%"]])
    assert latex.splitlines()[:4] == [
        r"\begin{tabular}{llr}",
        r"\hline",
        r"M\&A & \textbackslash{}input\{x\} & R\_D \\",
        r" & {[}a{]} & 90\% \\",
    ]


def test_model_comparison_ends_with_the_lower_bound_as_a_reference():
    predictions = {"bert": LABELS + np.array([0.1, 0.3]), "fast": LABELS + np.array([0.3, 0.1]), "other": LABELS}
    rows = compare_models({name: [scores] for name, scores in predictions.items()}, LABELS, members=["bert", "fast"])
    assert [row["mae"] for row in rows] == pytest.approx([0.2, 0.2, 0, 0.1])
    assert [row["reference"] for row in rows] == [False, False, False, True]
