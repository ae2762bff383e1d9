"""Every page, the main endpoints and the commands, in a small project and in a large one.

./run benchmark pages CORPUS.csv [--sizes 40 65640] [--keep FOLDER | --postgres]

The model is trained on the corpus's first rows. Its predictions for the rest are random numbers, since encoding
65,640 different texts takes far longer than the rest of this and changes nothing about a page's speed.
"""

import argparse
import re
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

import requests

from benchmarks import synthetic
from benchmarks.load import team_services
from benchmarks.timing import seconds
from tests.install import Install

PAGE, ENDPOINT = "/p/default/{}", "/api/v1/projects/default/{}"
PAGES = [
    *("score/", "pulse/", "review/", "batches/", "batches/1/", "biographies/", "biographies/?q=abogado+madrid"),
    *("biographies/?q=zzzz", "biographies/?status=flagged", "biographies/?status=scored&year=2010"),
    *("biographies/?dimension=L&low=1", "biographies/?expert=imported", "biographies/1/", "biographies/1/explanation/"),
    *("biographies/1/earlier/", "biographies/1/similar/", "flags/", "recheck/", "directors/", "directors/?q=ba"),
    *("directors/1/", "companies/", "companies/1/", "market/", "market/?gender=female&source=model", "releases/"),
    *("models/", "models/runs/1/", "models/rescoring/", "lessons/", "try/", "learning-curve/", "studies/", "imports/"),
    *("cleaning/", "aliases/", "exports/", "people/", "agreement/", "disagreements/", "audit/", "settings/", "status/"),
]
ENDPOINTS = ["biographies/", "biographies/1/explanation/", "directors/", "market/", "samples/", "queue/"]
COLD = ["companies/1/", "market/", "directors/1/"]
COMMANDS = [
    *(
        "add_user ana --role viewer",
        "explain --text Abogada",
        "export labels --out labels.csv",
        "export sep --out sep.csv",
    ),
    *(
        "export scores --out scores.csv",
        "export scores --out scores.dta",
        "export scores --out scores.xlsx",
        "backup all.zip",
    ),
]
FILL = """
import random
from labeling.models import Prediction, Text
texts = Text.objects.filter(predictions=None).values_list("pk", flat=True)
rows = [Prediction(text_id=pk, version=1, scores=[round(random.random(), 6) for _ in range(6)]) for pk in texts]
Prediction.objects.bulk_create(rows)
"""
RUN_WAITING = """
from jobs import kinds
from jobs.models import Job
for job in Job.objects.filter(state="queued"):
    kinds.run_here(job) if job.kind.endswith((".generate", ".explain")) else kinds.cancel(job)
"""


def fill(install: Install, corpus: Path, rows: int) -> None:
    install.command("import_bios", synthetic.write(corpus, install.folder / "first.csv", 40, scored=36))
    install.command("train", "--quick")
    if rows > 40:
        install.command(
            "import_bios", synthetic.write(corpus, install.folder / "rest.csv", rows - 40, scored=rows // 6, seed=1)
        )
    install.attempt("shell", "-c", f"exec({FILL!r}, {{}})").check_returncode()
    api = install.api("manager", "manager")
    with install.serving("--no-workers"):
        api.post("batches/", json={"count": 3000})
        api.get("biographies/1/explanation/")
    install.attempt("shell", "-c", RUN_WAITING).check_returncode()


def measure(install: Install) -> dict[str, tuple[float, float]]:
    """Each address's first answer, and the median of the later ones.

    A cold address has a server started for it alone, which has answered nothing but /healthz.
    """
    link, session = install.command("add_user", "manager", "--role", "manager")["link"], requests.Session()

    def answers(path: str) -> list[float]:
        return [seconds(lambda: session.get(install.url + path).raise_for_status()) for _ in range(6)]

    with install.serving("--no-workers"):
        link = install.url + link[link.index("/join/") :]
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', session.get(link).text)[1]
        session.post(
            link,
            {"csrfmiddlewaretoken": token, **dict.fromkeys(("new_password1", "new_password2"), "un-caballo-correcto")},
        )
        times = {path: answers(path) for path in [*map(PAGE.format, PAGES), *map(ENDPOINT.format, ENDPOINTS)]}
    for path in [*map(PAGE.format, COLD), *map(ENDPOINT.format, COLD)]:
        with install.serving("--no-workers"):
            times[f"{path} (cold)"] = answers(path)
    times |= {line: [seconds(lambda line=line: install.command(*line.split())) for _ in range(2)] for line in COMMANDS}
    return {path: (first, statistics.median(rest)) for path, (first, *rest) in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[40, 65640])
    storage = parser.add_mutually_exclusive_group()
    storage.add_argument("--keep", type=Path, help="a folder that keeps the projects for the next run")
    storage.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    results = []
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
            services = team_services(stack) if arguments.postgres else {}
            install = Install((arguments.keep or Path(scratch)).resolve() / str(size), **services)
            if not (install.folder / "data").exists():
                fill(install, arguments.corpus.resolve(), size)
            results.append(measure(install))
    print(f"{'ms, first and median':62}" + "".join(f"{size:>16,}" for size in arguments.sizes))
    for path in results[0]:
        print(
            f"{path:62}"
            + "".join("{:9.0f}{:7.0f}".format(*(part * 1000 for part in result[path])) for result in results)
        )


if __name__ == "__main__":
    main()
