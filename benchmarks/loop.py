"""The loop as a user runs it, from an empty data folder: commands with their start-up, then a server's workers.

./run benchmark loop CORPUS.csv
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import synthetic
from benchmarks.timing import seconds
from tests.install import Api, Install, wait_for

NEW_LABELS = 20


def timed(install: Install, *arguments: object) -> dict:
    result: dict = {}
    taken = seconds(lambda: result.update(install.command(*arguments)))
    print(f"{taken:6.1f} s ", *(word.name if isinstance(word, Path) else str(word)[:30] for word in arguments))
    return result


def report(trained: dict) -> None:
    test = trained["test"]
    each = ", ".join(f"{key} {row['r']:.3f}" for key, row in test["dimensions"].items())
    print(f"          {test['count']} test rows: MAE {test['mae']:.4f}, hit rate {test['hit_rate']:.1%}, r {each}")


def wait_until_idle(api: Api) -> None:
    def idle() -> bool:
        status = api.get("status/").json()
        return not status["running"] and not any(queue["waiting"] for queue in status["queues"])

    wait_for(idle, 3600, every=0.5)


def retrain_by_scoring(api: Api) -> None:
    """Saves the model's own suggestions, since only the time is of interest."""
    before = len(api.get("runs/").json()["results"])
    for _label in range(NEW_LABELS):
        card = api.post("next/").json()
        scores = card["suggestion"]["scores"] if card["suggestion"] else dict.fromkeys(synthetic.KEYS, 0)
        api.put(
            f"biographies/{card['id']}/label/", json={"scores": {key: round(score, 1) for key, score in scores.items()}}
        )
    taken = seconds(
        lambda: wait_for(lambda: any(run["version"] for run in api.get("runs/").json()["results"][before:]), every=0.25)
    )
    print(f"{taken:6.1f} s  from the {NEW_LABELS}th new label to the next version")
    taken += seconds(lambda: wait_until_idle(api))
    print(f"{taken:6.1f} s  until every worker is idle again")


def explain_on_demand(api: Api) -> None:
    def fetch(pk: int) -> None:
        wait_for(lambda: api.get(f"biographies/{pk}/explanation/").status_code == 200, every=0.03)

    rows = api.get("biographies/", params={"status": "scored", "limit": 1000}).json()["results"][::25]
    times = [seconds(lambda row=row: fetch(row["id"])) for row in rows]
    print(f"{statistics.median(times):6.2f} s  median of {len(times)} explanations by API (most {max(times):.2f})")


def peak_memory(install: Install, *words: str) -> None:
    peaks = [
        Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        for process in install.processes(*words)
    ]
    print(f"{max(map(int, peaks)) / 1024:6.0f} MB peak memory of {' '.join(words)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rescore", type=int, default=0, metavar="N", help="also score N new texts, then rescore them")
    arguments = parser.parse_args()
    corpus = arguments.corpus.resolve()
    with tempfile.TemporaryDirectory() as folder:
        install = Install(folder)
        timed(install, "import_bios", corpus)
        report(timed(install, "train"))
        timed(install, "explain", "--text", "Abogada del Estado y profesora de Derecho Mercantil.")
        timed(install, "score", synthetic.write(corpus, Path(folder) / "ten.csv", 10), "--out", "scored.csv")
        timed(install, "export", "labels", "--out", "labels.csv")
        api = install.api("manager", "manager")
        with install.serving():
            wait_until_idle(api)
            retrain_by_scoring(api)
            explain_on_demand(api)
            for words in (["web"], ["worker", "short"], ["worker", "training"]):
                peak_memory(install, *words)
        timed(install, "train")
        if arguments.rescore:
            timed(
                install, "import_bios", synthetic.write(corpus, Path(folder) / "new.csv", arguments.rescore, scored=0)
            )
            timed(install, "export", "scores", "--out", "scores.csv")
            with install.serving():
                wait_until_idle(api)
                spare = next(run for run in api.get("runs/").json()["results"] if not run["active"])
                taken = seconds(lambda: (api.post(f"runs/{spare['id']}/activate/"), wait_until_idle(api)))
                print(f"{taken:6.1f} s  from an activation to {api.get('queue/').json()['texts']} texts rescored")


if __name__ == "__main__":
    main()
