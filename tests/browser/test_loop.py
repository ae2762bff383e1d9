"""The whole loop as a new user meets it: a fresh install, real workers and the real encoder."""

import csv
import re
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests.install import Install

DEMO = Path(__file__).parents[2] / "labeling" / "demo" / "biographies.csv"
PASSWORD = "un-caballo-correcto"
TRAINING = 600_000  # Milliseconds, with the download of the encoder.


def write_biographies(path):
    with DEMO.open(encoding="utf-8") as file:
        rows = list({row["name"]: row for row in csv.DictReader(file)}.values())
    chosen = [row for row in rows if row["F"]][:70] + [row for row in rows if not row["F"]][:20]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(chosen)
    return path


def test_import_score_review_retrain_and_explain(new_page, tmp_path):
    install = Install(tmp_path)
    with install.serving() as announced:
        page = new_page(base_url=install.url)
        page.goto(announced["setup_link"])
        page.get_by_label("Username").fill("marta")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("button", name="Load the demo")).to_be_visible()

        page.goto("/p/default/settings/")
        page.get_by_label("Retrain after").fill("0")
        page.get_by_role("button", name="Save").click()

        page.get_by_role("link", name="Score", exact=True).click()
        page.get_by_role("link", name="Import a file").click()
        page.get_by_label("Files").set_input_files(write_biographies(tmp_path / "boards.csv"))
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("button", name=re.compile("^Import")).click()
        expect(page.locator("#pulse")).to_contain_text(re.compile(r"^\s*(69|70)/"))

        page.get_by_role("link", name="Score", exact=True).click()
        expect(page.locator("#desk")).to_have_attribute("aria-busy", "false")
        first = page.locator("#heading").inner_text()
        for key in ["7", "0", "0", "x", "z", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator("#heading")).not_to_have_text(first)

        page.goto("/p/default/batches/")
        page.get_by_label("Samples", exact=True).fill("5")
        page.get_by_role("button", name="Generate").click()
        page.get_by_role("link", name="Review this batch").click()
        expect(page.locator(".part")).to_have_count(2)
        page.wait_for_load_state()
        for key in ["y", "y", "Enter"]:
            page.keyboard.press(key)
        expect(page.get_by_text("4 to review")).to_be_visible()

        page.get_by_role("link", name="Models").click()
        page.get_by_role("button", name="Retrain now").click()
        expect(page.get_by_text("Confusion matrices")).to_be_visible(timeout=TRAINING)
        expect(page.get_by_text("1 · reviewed")).to_be_visible()

        page.get_by_role("link", name="Score", exact=True).click()
        expect(page.locator(".force")).to_have_count(6, timeout=TRAINING)
        scores = [float(score) for score in page.locator(".force > b").all_inner_texts()]
        page.locator(".force > button").nth(scores.index(max(scores))).click()
        page.locator(".chosen .wide .up polygon").first.hover()
        expect(page.locator(".words .lit").first).to_be_visible()
        card = page.request.get(
            f"/api/v1/projects/default/biographies/{page.locator('#desk').get_attribute('data-card')}/"
        )
        assert page.locator(".words").text_content() == card.json()["text"]

        loaded = {part.path for web in install.processes("web") for part in web.memory_maps()}
        assert not [path for path in loaded if "libtorch" in path]
        started = install.processes()
    assert len(started) >= 4
    assert not psutil.wait_procs(started, timeout=10)[1] or all(
        process.status() == "zombie" for process in started if process.is_running()
    )
    assert "Traceback" not in install.log.read_text()
