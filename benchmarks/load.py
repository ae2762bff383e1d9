"""Many experts, each saving once a second, while models train one after another.

./run benchmark load CORPUS.csv --experts 20
./run benchmark load CORPUS.csv --experts 100 --postgres
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import requests

from benchmarks import synthetic
from benchmarks.timing import spread
from tests.install import Api, Install
from tests.services import Postgres, Redis

SCORES = dict.fromkeys(synthetic.KEYS, 0.3)
ADD_EXPERTS = """
import json
from labeling import credentials, people
from labeling.models import Project
tokens = []
for number in range({}):
    tokens.append(credentials.new_token(people.admit(Project.objects.get(), f"e{{number}}", "expert").user, "load"))
print(json.dumps(tokens))
"""
LABELLED = "from labeling.models import Label; print(Label.objects.filter(imported=False).count())"


def expert(api: Api, rounds: int) -> tuple[list[int], list[float], int]:
    """A time runs from when the save was due, so a slow answer is not hidden by making the next save late."""
    saved, times, errors, start = [], [], 0, time.monotonic() + 2 + random.random()
    card = api.post("next/").json()
    for second in range(rounds):
        time.sleep(max(0, start + second - time.monotonic()))
        try:
            answer = api.put(f"biographies/{card['id']}/label/?next=1", json={"scores": SCORES})
            answer.raise_for_status()
        except requests.RequestException:
            errors += 1
            continue
        times.append(time.monotonic() - start - second)
        saved.append(card["id"])
        card = answer.json()["next"]
    return saved, times, errors


def team_services(stack: ExitStack) -> dict[str, str]:
    return {
        "DATABASE_URL": stack.enter_context(Postgres(durable=True)).url,
        "REDIS_URL": stack.enter_context(Redis()).url,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--experts", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--postgres", action="store_true", help="with Redis and two web processes, as in Compose")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        install = Install(folder, **(team_services(stack) if arguments.postgres else {}))
        rows = arguments.experts * (arguments.seconds + 5) + 1500
        install.command("import_bios", synthetic.write(arguments.corpus.resolve(), folder / "corpus.csv", rows))
        tokens = json.loads(install.attempt("shell", "-v0", "-c", ADD_EXPERTS.format(arguments.experts)).stdout)
        manager = install.api("manager", "manager")
        stack.enter_context(install.serving("--processes", 2 if arguments.postgres else 1))
        with ThreadPoolExecutor(arguments.experts) as pool:
            futures, busy = [pool.submit(expert, Api(manager.base, token), arguments.seconds) for token in tokens], []
            while not all(future.done() for future in futures):
                time.sleep(5)
                busy.append({job["title"] for job in manager.get("status/").json()["running"]})
        saved, times, errors = zip(*(future.result() for future in futures), strict=True)
        served = Counter(pk for ids in saved for pk in ids)
        stored = int(install.attempt("shell", "-v0", "-c", LABELLED).stdout)
    print(
        f"{served.total()} saves confirmed, {stored} stored, {sum(errors)} errors, "
        f"{served.total() - len(served)} texts served twice"
    )
    print(spread([taken for each in times for taken in each]))
    print(f"A model was training at {sum('Training the model' in jobs for jobs in busy)} of {len(busy)} looks.")


if __name__ == "__main__":
    main()
