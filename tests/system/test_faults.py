"""Real processes are killed and starved. No confirmed label may be lost, and no job stuck or done twice."""

import resource
import sys
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest
import requests

from tests.install import answers, wait_for
from tests.services import Postgres, Redis
from tests.system.conftest import SCORES, write_corpus

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="limits a running process")


@contextmanager
def running(install):
    install.command("import_bios", write_corpus(install.folder / "bios.csv", 60, 3000))
    install.manager = install.api("maria", "manager")
    with install.serving("--no-workers"):
        install.manager.patch("", json={"retrain_every": 0})
    with install.serving():
        yield install


@pytest.fixture(scope="module")
def laptop(new_install):
    with running(new_install()) as install:
        yield install


@contextmanager
def expert_saving(install, name):
    """Yields the ids whose saves were confirmed, and checks afterwards that each of them is there."""
    api, confirmed, stop = install.api(name), [], threading.Event()

    def save():
        while not stop.wait(0.02):
            with suppress(requests.RequestException):
                card = api.post("next/")
                if (
                    card.status_code == 200
                    and api.put(f"biographies/{card.json()['id']}/label/", json={"scores": SCORES}).ok
                ):
                    confirmed.append(card.json()["id"])

    def goes_on():
        before = len(confirmed)
        wait_for(lambda: len(confirmed) >= before + 5)

    thread = threading.Thread(target=save)
    thread.start()
    try:
        goes_on()
        yield goes_on
        goes_on()
    finally:
        stop.set()
        thread.join()
    assert len(set(confirmed)) == len(confirmed)
    assert all(api.get(f"biographies/{pk}/label/").json()["scores"] == SCORES for pk in confirmed)


def kill(install, *words):
    for process in wait_for(lambda: install.processes(*words)):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def start_training(api):
    """Returns its job's id once it is under way."""
    job = api.post("runs/", json={}).json()["job"]
    wait_for(lambda: api.get(f"jobs/{job}/").json()["phase"], every=0.02)
    return job


def version_count(api):
    return sum(run["version"] is not None for run in api.get("runs/").json()["results"])


def explanation(api, pk):
    return wait_for(lambda: api.get(f"biographies/{pk}/explanation/").json().get("dimensions"))


def test_web_process_killed_during_saves(laptop):
    with expert_saving(laptop, "elena") as goes_on:
        for _ in range(2):
            kill(laptop, "web")
            goes_on()


def test_worker_killed_during_training_makes_one_whole_version(laptop):
    api, before = laptop.manager, version_count(laptop.manager)
    job = start_training(api)
    kill(laptop, "worker", "training")
    assert api.get(f"jobs/{job}/").json()["state"] == "running"
    assert api.finished(job)["state"] == "done"
    assert version_count(api) == before + 1


def test_worker_killed_during_an_explanation(laptop):
    api = laptop.manager
    if not version_count(api):
        api.finished(start_training(api))
    trial = api.post("trials/", json={"text": " ".join(f"palabra{number}" for number in range(1200))}).json()["id"]
    wait_for(lambda: api.get(f"jobs/{trial}/").json()["state"] == "running", every=0.005)
    kill(laptop, "worker", "short")
    assert len(wait_for(lambda: api.get(f"trials/{trial}/").json().get("dimensions"))["L"]["spans"]) == 1200


@linux_only
def test_full_disk_refuses_saves_and_loses_none(laptop):
    with expert_saving(laptop, "carlos"):
        limited = laptop.processes("web")
        for process in limited:
            process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        refused = laptop.manager.put("biographies/3000/label/", json={"scores": SCORES})
        for process in limited:
            process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (503, True)


@linux_only
def test_worker_out_of_memory_ends_its_job_one_way_or_the_other(laptop):
    api, before = laptop.manager, version_count(laptop.manager)
    job = start_training(api)
    worker = laptop.processes("worker", "training")[0]
    worker.rlimit(resource.RLIMIT_DATA, (2**26, 2**26))
    ended = api.finished(job)
    with suppress(psutil.NoSuchProcess):
        worker.kill()
    # Which library fails first varies from run to run, so the wording of the cause is tested in test_training.py.
    assert ended["state"] == "done" or (ended["state"] == "failed" and ended["error"])
    assert version_count(api) == before + (ended["state"] == "done")


def test_backup_while_an_expert_saves(laptop, new_install):
    with expert_saving(laptop, "nuria"):
        before = laptop.manager.get("queue/").json()["scored"]
        laptop.command("backup", "live.zip")
    assert new_install().command("restore", laptop.folder / "live.zip")["labels"] >= before


def test_nothing_outlives_a_killed_supervisor_and_its_port_is_not_shared(new_install):
    install = new_install()
    with install.serving("--no-workers"):
        assert "--port" in install.attempt("serve", "--port", install.port).stderr
        install.server.kill()
        wait_for(lambda: not answers(f"{install.url}/healthz"))


def test_redis_restarted_empty_and_postgresql_restarted(new_install):
    with (
        Postgres() as postgres,
        Redis() as redis,
        running(new_install(DATABASE_URL=postgres.url, REDIS_URL=redis.url)) as team,
    ):
        api = team.manager
        with expert_saving(team, "elena") as goes_on:
            redis.crash()
            job = api.post("runs/", json={}).json()["job"]
            goes_on()
            redis.start()
            wait_for(lambda: api.get(f"jobs/{job}/").json()["phase"], every=0.02)
            postgres.crash()
            postgres.start()
        assert api.finished(job)["state"] == "done"
        assert (version_count(api), len(explanation(api, 1))) == (1, 6)


def test_worker_killed_during_an_import_imports_everything_once(laptop):
    api, before = laptop.manager, laptop.manager.get("queue/").json()["texts"]
    with write_corpus(laptop.folder / "more.csv", 0, 20000, seed=1).open("rb") as file:
        job = api.post("imports/", files={"file": file}).json()["job"]["id"]
    wait_for(lambda: api.get(f"jobs/{job}/").json()["state"] == "running", every=0.005)
    kill(laptop, "worker", "short")
    assert api.get(f"jobs/{job}/").json()["state"] == "running"
    assert api.get("queue/").json()["texts"] in (before, before + 20000)
    assert api.finished(job)["state"] == "done"
    assert api.get("queue/").json()["texts"] == before + 20000
