"""What users stored with any release must open whole. Beside each backup are the exports that it gave then."""

from pathlib import Path

import pandas as pd
import pytest

from tests.install import Install

FORMATS = sorted((Path(__file__).parent / "installs").glob("format-*"))
EXPORTS = {"labels": [], "final": [], "samples": [], "scores": [], "attributions": [], "sep": ["--release", "First"]}


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_stored_install_opens_whole(stored, tmp_path):
    install = Install(tmp_path)
    install.command("restore", stored / "backup.zip")
    for table, options in EXPORTS.items():
        install.command("export", table, "--out", "table.csv", "--project", "demo", *options)
        then = pd.read_csv(stored / f"{table}.csv")
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table.csv")[then.columns], then)

    install.command("score", stored / "final.csv", "--out", "rescored.csv", "--project", "demo")
    then, now = (
        pd.read_csv(path).set_index("id").filter(like="pred_")
        for path in (stored / "scores.csv", tmp_path / "rescored.csv")
    )
    # Processors differ in the precision that the encoder works in.
    assert (now - then.loc[now.index]).abs().to_numpy().mean() < 0.005
