"""Label Studio, started from an environment of its own (`pip install label-studio`), and Semblanza beside it."""

import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.install import Api, Install, answers, free_port, wait_for

NO_OUTSIDE_CALLS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


@contextmanager
def label_studio(program: Path, folder: Path) -> Iterator[Api]:
    """`program` is its `label-studio` executable. Addresses are relative to /api/."""
    port, token = free_port(), secrets.token_hex(20)
    folder.mkdir(parents=True, exist_ok=True)
    command = [
        program,
        "start",
        "--no-browser",
        "--internal-host",
        "127.0.0.1",
        "--port",
        str(port),
        "--data-dir",
        folder,
    ]
    command += [
        "--username",
        "peer@example.org",
        "--password",
        token,
        "--enable-legacy-api-token",
        "--user-token",
        token,
    ]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | NO_OUTSIDE_CALLS, cwd=folder, stdout=log, stderr=log)
    try:
        wait_for(lambda: answers(f"http://127.0.0.1:{port}/health"), 600, every=0.5)
        yield Api(f"http://127.0.0.1:{port}/api/", token)
    finally:
        server.terminate()
        server.wait()


def label_studio_project(api: Api, keys: list[str]) -> int:
    """With a text, from the column `bio`, and a number from 0 to 1 for each key."""
    numbers = "".join(f'<Number name="{key}" toName="text" min="0" max="1" step="0.1" slider="true"/>' for key in keys)
    made = api.post(
        "projects/", json={"title": "Peer", "label_config": f'<View><Text name="text" value="$bio"/>{numbers}</View>'}
    )
    made.raise_for_status()
    return made.json()["id"]


@contextmanager
def semblanza(folder: Path, **environment: str) -> Iterator[tuple[Install, Api]]:
    """Serving with its workers, and a manager's API. It does not retrain by itself, as the peer trains nothing."""
    install = Install(folder, **environment)
    api = install.api("manager", "manager")
    with install.serving():
        api.patch("", json={"retrain_every": 0}).raise_for_status()
        wait_for(lambda: sum(bool(worker["device"]) for worker in api.get("status/").json()["workers"]) == 2)
        yield install, api
