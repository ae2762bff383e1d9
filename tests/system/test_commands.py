"""The public commands, on a new data folder and with no server."""

import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest

from tests.install import wait_for
from tests.services import Postgres
from tests.system.conftest import KEYS, write_corpus

TEXT = "Abogada 😀 del  Estado."


@pytest.fixture(scope="module")
def install(new_install):
    made = new_install()
    made.command("import_bios", write_corpus(made.folder / "bios.csv"), "--annotator", "ana")
    made.trained = made.command("train", "--quick", "--augment", "ca", "--samples", 20, "--seed", 3)
    return made


@pytest.fixture(scope="module")
def empty(new_install):
    return new_install()


def exported(install, table):
    install.command("export", table, "--out", f"{table}.csv")
    return pd.read_csv(install.folder / f"{table}.csv")


def test_train_score_and_explain_agree(install):
    assert (install.trained["active"], install.trained["unreviewed_samples"]) == (True, True)
    (install.folder / "new.csv").write_text(f"Código;Biografía\n007;{TEXT}\n008;\n", encoding="utf-8")
    install.command("score", "new.csv", "--out", "scored.csv")
    scored = pd.read_csv(install.folder / "scored.csv", dtype={"Código": str})
    assert list(scored.columns) == ["Código", "Biografía", *(f"pred_{key}" for key in KEYS), "model_version"]
    assert (scored["Código"][0], scored["pred_L"].isna().to_list()) == ("007", [False, True])
    legal = install.command("explain", "--text", TEXT)["dimensions"]["L"]
    assert [TEXT[span["start"] : span["end"]] for span in legal["spans"]] == TEXT.split()
    assert legal["base"] + sum(span["value"] for span in legal["spans"]) == pytest.approx(scored["pred_L"][0], abs=1e-5)


def test_exports_have_the_public_columns_and_sep_scores_what_is_missing(install):
    labels, sep = exported(install, "labels"), exported(install, "sep")
    assert list(labels.columns[:12]) == ["id", "name", "company", "year", "bio", "annotator", *KEYS]
    assert (len(labels), set(labels["annotator"])) == (60, {"ana"})
    assert (sep["directors"].sum(), sep["unscored"].sum(), sep["by_model"].sum()) == (100, 0, 40)


def test_experiment_has_a_row_an_arm(install):
    results = install.command("experiment", "--augment", "none,ca", "--samples", "0,30")["results"]
    assert [(row["augment"], row["samples"]) for row in results] == [("none", 0), ("ca", 30)]
    assert all(row["mae"] <= row["rmse"] < 0.05 for row in results), "each career's words give its scores away"


def test_experiment_is_estimated_and_then_left_to_the_workers(install):
    design = ["experiment", "--augment", "lsr", "--samples", "10", "--workers"]
    assert "No training worker" in install.attempt(*design).stderr
    manager = install.api("maria", "manager")
    with install.serving():
        wait_for(lambda: install.attempt(*design, "--estimate").returncode == 0)
        assert install.command(*design, "--estimate")["trainings"] == 2
        study = install.command(*design)
        assert (study["unfinished"], len(study["results"])) == (0, 2)
        assert manager.get(f"studies/{study['id']}/").json() == study
    with closing(sqlite3.connect(install.folder / "data" / "semblanza.sqlite3")) as database:
        [worker] = database.execute("SELECT worker FROM jobs_job WHERE kind LIKE '%train_arm' ORDER BY -id").fetchone()
    assert worker.startswith("training")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train"], "Score 10 more"),
        (["experiment", "--model", "bert", "--set", "epoch=1"], "no setting named 'epoch'"),
        (["explain", "--text", "Abogada"], "no model yet"),
        (["export", "labels", "--out", "labels.doc"], "must end in"),
        (["import_bios", "absent.csv"], "absent.csv"),
        (["train", "--project", "absent"], "no project 'absent'"),
        (["restore", "data/secret-key"], "not a Semblanza backup"),
    ],
)
def test_failure_is_one_clear_message(empty, arguments, message):
    ended = empty.attempt(*arguments, "--json")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert message in ended.stderr.splitlines()[-1]
    assert "Traceback" not in ended.stderr


def test_backup_goes_to_postgresql_and_back_with_its_model(install, new_install):
    install.command("backup", "all.zip")
    expected = exported(install, "labels")
    with Postgres() as postgres:
        team = new_install(DATABASE_URL=postgres.url)
        team.command("restore", install.folder / "all.zip")
        team.command("import_bios", write_corpus(team.folder / "more.csv", 0, 1, seed=1))
        team.command("backup", "team.zip")
    laptop = new_install()
    assert laptop.command("restore", team.folder / "team.zip")["texts"] == 101
    pd.testing.assert_frame_equal(exported(laptop, "labels"), expected)
    assert laptop.command("explain", "--text", TEXT) == install.command("explain", "--text", TEXT)

    assert "already has data" in laptop.attempt("restore", install.folder / "all.zip").stderr
    replaced = laptop.command("restore", install.folder / "all.zip", "--replace")
    assert replaced["texts"] == 100
    assert zipfile.is_zipfile(replaced["replaced_data"])


def test_database_is_backed_up_before_it_is_migrated(new_install):
    install = new_install()
    install.command("add_user", "ana", "--role", "expert")
    assert install.attempt("migrate", "axes", "zero").returncode == 0
    install.command("add_user", "luz", "--role", "expert")
    [copy] = (install.folder / "data" / "backups").glob("before-migration-*.zip")
    assert new_install().command("restore", copy)["projects"] == 1


def test_deploy_check_is_clean_behind_https(new_install):
    ended = new_install(SEMBLANZA_URL="https://semblanza.example.org").attempt(
        "check", "--deploy", "--fail-level", "WARNING"
    )
    assert ended.returncode == 0, ended.stderr
