"""Save-and-next through the API beside Label Studio, and from key to next biography in Chromium.

./run benchmark desk CORPUS.csv --label-studio ENVIRONMENT/bin/label-studio
"""

import argparse
import shutil
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright
from requests import Response

from benchmarks import peers, synthetic
from benchmarks.timing import seconds, spread
from tests.install import Api, Install

TEXTS, ROUNDS, TURN = 6564, 150, 25
SCORES = dict(zip(synthetic.KEYS, [0.7, 0.2, 0, 0, 0, 1], strict=True))
KEY_TO_FRAME = """() => new Promise((resolve) => {
    const began = performance.now();
    const drawn = () => requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - began) / 1000)));
    new MutationObserver(drawn).observe(document.getElementById("desk"), { attributeFilter: ["data-card"] });
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


def our_round(api: Api) -> Callable[[], None]:
    card = api.post("next/").json()

    def save_and_next() -> None:
        nonlocal card
        card = api.put(f"biographies/{card['id']}/label/?next=1", json={"scores": SCORES}).json()["next"]

    return save_and_next


def their_round(api: Api, corpus: Path) -> Callable[[], None]:
    project = peers.label_studio_project(api, synthetic.KEYS)
    with corpus.open("rb") as file:
        api.post(f"projects/{project}/import", files={"file": file}).raise_for_status()
    result = [
        {"from_name": key, "to_name": "text", "type": "number", "value": {"number": score}}
        for key, score in SCORES.items()
    ]

    def next_and_save() -> None:
        task = api.get(f"projects/{project}/next").json()
        api.post(f"tasks/{task['id']}/annotations/", json={"result": result}).raise_for_status()

    return next_and_save


def hang_up(api: Api, response: Response, **options: object) -> None:
    assert response.content  # Read before its connection goes.
    api.close()


def compare(contenders: dict[str, tuple[Api, Callable[[], None]]]) -> None:
    """They take turns, so that a slow moment of the machine falls on both. Each keeps its better way to connect."""
    best = dict.fromkeys(contenders, float("inf"))
    for connection in ("kept alive", "fresh"):
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _turn in range(ROUNDS // TURN):
            for name, (api, one_round) in contenders.items():
                api.hooks["response"] = [partial(hang_up, api)] if connection == "fresh" else []
                times[name] += [seconds(one_round) for _round in range(TURN)]
        for name, measured in times.items():
            best[name] = min(best[name], statistics.median(measured))
            print(f"{name}, connection {connection}: {spread(measured)}")
    if len(best) > 1:
        print(
            f"Semblanza is {best['Label Studio'] / best['Semblanza']:.1f} times as fast, by the better median of each."
        )


def in_browser(install: Install) -> None:
    link = install.command("add_user", "reader", "--role", "expert")["link"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        page.goto(install.url + link[link.index("/join/") :])
        for field in page.locator("[type=password]").all():
            field.fill("un-caballo-correcto")
        page.keyboard.press("Enter")
        times = []
        for _round in range(40):
            page.wait_for_selector("#desk[data-card][aria-busy=false]")
            page.keyboard.press("z")
            page.wait_for_timeout(1000)
            times.append(page.evaluate(KEY_TO_FRAME))
    print(f"In Chromium, from Enter to the next biography drawn: {spread(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--label-studio", type=Path, required=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, peers.semblanza(Path(name) / "ours") as (install, ours):
        corpus = synthetic.write(arguments.corpus, Path(name) / "corpus.csv", TEXTS, scored=0)
        install.command("import_bios", corpus)
        with peers.label_studio(arguments.label_studio, Path(name) / "theirs") as theirs:
            contenders = {"Semblanza": (ours, our_round(ours)), "Label Studio": (theirs, their_round(theirs, corpus))}
            compare(contenders)
            in_browser(install)
            print("With a model whose workers rescore the corpus, explain ahead and retrain meanwhile:")
            install.command("train", "--quick")
            ours.patch("", json={"retrain_every": 20})
            print(f"Semblanza: {spread([seconds(contenders['Semblanza'][1]) for _round in range(ROUNDS)])}")
            in_browser(install)


if __name__ == "__main__":
    main()
