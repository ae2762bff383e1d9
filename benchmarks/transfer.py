"""Import and export through the API beside Label Studio, and how both grow with ten times the biographies.

./run benchmark transfer CORPUS.csv --label-studio ENVIRONMENT/bin/label-studio
"""

import argparse
import csv
import io
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import peers, synthetic
from benchmarks.desk import our_round
from benchmarks.timing import seconds, spread
from tests.install import Api, wait_for

BIOGRAPHIES, REPEATS = 6564, 3
POLL = 0.04
STEPS = ["Import", "Export of a label each", "Alias search", "The file again with scores"]


def new_project(api: Api, slug: str) -> Api:
    projects = api.base.removesuffix("default/")
    api.post(projects, json={"slug": slug, "name": slug}).raise_for_status()
    inside = Api(f"{projects}{slug}/", api.headers["Authorization"].split()[1])
    inside.patch("", json={"retrain_every": 0}).raise_for_status()
    return inside


def our_import(api: Api, corpus: Path) -> None:
    """From the upload until a client sees that the rows are in."""
    with corpus.open("rb") as file:
        address = f"imports/{api.post('imports/', files={'file': file}).json()['id']}/"

    def is_done() -> bool:
        source = api.get(address).json()
        assert not source["job"]["error"], source["job"]["error"]
        return source["state"] == "done"

    wait_for(is_done, every=POLL)


def our_aliases(api: Api) -> None:
    wait_for(lambda: api.get("aliases/proposals/?limit=1").status_code == 200, every=POLL)


def their_import(api: Api, project: int, corpus: Path) -> None:
    with corpus.open("rb") as file:
        api.post(f"projects/{project}/import", files={"file": file}).raise_for_status()


def export(api: Api, address: str, rows: int) -> float:
    began = time.perf_counter()
    content = api.get(address).content
    took = time.perf_counter() - began
    assert sum(1 for _row in csv.DictReader(io.StringIO(content.decode()))) == rows
    return took


def ours(api: Api, texts: Path, scored: Path, rows: int) -> list[float]:
    imported = seconds(partial(our_import, api, texts))
    searched = seconds(partial(our_aliases, api))
    rescored = seconds(partial(our_import, api, scored))
    return [imported, export(api, "exports/labels.csv", rows), searched, rescored]


def theirs(api: Api, corpus: Path) -> list[float]:
    """Its export has no annotations in it, which is less work than ours."""
    project = peers.label_studio_project(api, synthetic.KEYS)
    return [
        seconds(partial(their_import, api, project, corpus)),
        export(api, f"projects/{project}/export?exportType=CSV&download_all_tasks=true", BIOGRAPHIES),
    ]


def saves_during(action: Callable[[], None], save: Callable[[], None]) -> list[float]:
    times = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(action)
        while not running.done():
            times.append(seconds(save))
            time.sleep(0.1)
        running.result()
    return times


def medians(runs: list[list[float]]) -> list[float]:
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--label-studio", type=Path, required=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, peers.semblanza(Path(name) / "ours") as (_install, api):

        def corpus(rows: int, scored: int, seed: int = 0) -> Path:
            return synthetic.write(arguments.corpus, Path(name) / f"{rows}-{scored}.csv", rows, scored, seed=seed)

        small, large = ([corpus(rows, 0), corpus(rows, rows)] for rows in (BIOGRAPHIES, 10 * BIOGRAPHIES))
        with peers.label_studio(arguments.label_studio, Path(name) / "theirs") as peer:
            turns = [
                (ours(new_project(api, f"small-{turn}"), small[0], small[1], BIOGRAPHIES), theirs(peer, small[0]))
                for turn in range(REPEATS)
            ]
        our_times, their_times = (medians(list(runs)) for runs in zip(*turns, strict=True))
        print(f"{BIOGRAPHIES:,} biographies, median of {REPEATS}:")
        for title, mine, other in zip(STEPS, our_times, their_times, strict=False):
            print(f"{title}: Semblanza {mine:.2f} s, Label Studio {other:.2f} s ({other / mine:.1f} times as long)")
        print(f"{10 * BIOGRAPHIES:,} biographies:")
        grown = ours(new_project(api, "large"), large[0], large[1], 10 * BIOGRAPHIES)
        for title, before, after in zip(STEPS, our_times, grown, strict=True):
            print(f"{title}: {after:.2f} s, {after / before:.1f} times the {before:.2f} s for a tenth")
        our_import(api, corpus(1000, 0, seed=1))
        times = saves_during(partial(our_import, api, large[0]), our_round(api))
        print(f"{len(times)} saves during such an import: {spread(times)}, longest {max(times):.2f} s")


if __name__ == "__main__":
    main()
