"""A real install in a folder of its own, driven as a user would: for the end-to-end tests and the benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
OWN_SETTINGS = ("SEMBLANZA_", "DJANGO_", "DATABASE_URL", "REDIS_URL")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120, every=0.1):
    """Returns the condition's first true value. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s in vain")
        time.sleep(every)
    return value


def answers(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


class Api(requests.Session):
    """Takes addresses relative to `base`."""

    def __init__(self, base, token):
        super().__init__()
        self.base, self.trust_env = base, False
        self.headers["Authorization"] = f"Token {token}"

    def request(self, method, url, **arguments):
        return super().request(method, url if "://" in url else self.base + url, timeout=600, **arguments)

    def finished(self, job_id):
        def closed():
            job = self.get(f"jobs/{job_id}/").json()
            return job["state"] not in ("queued", "running") and job

        return wait_for(closed, 600)


class Install:
    def __init__(self, folder, program=MANAGE, **environment):
        self.folder, self.program, self.port, self.server = Path(folder), program, free_port(), None
        self.folder.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)}
        self.environment = (
            inherited | {"SEMBLANZA_DATA": str(self.folder / "data")} | {k: str(v) for k, v in environment.items()}
        )
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"

    def attempt(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def command(self, *arguments):
        """Returns what it prints with --json."""
        ended = self.attempt(*arguments, "--json")
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    def api(self, name, role="expert", project="default"):
        token = self.command("add_user", name, "--role", role, "--project", project)["token"]
        return Api(f"{self.url}/api/v1/projects/{project}/", token)

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.program, *map(str, arguments)]
            return subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )

    @contextmanager
    def serving(self, *arguments):
        """Yields what `serve` announces: "url" and "setup_link"."""
        self.server = self.spawn("serve", "--port", self.port, "--json", *arguments)
        try:
            announcement = self.server.stdout.readline()
            assert announcement, self.log.read_text()
            wait_for(lambda: answers(f"{self.url}/healthz"))
            yield json.loads(announcement)
        finally:
            self.server.send_signal(signal.SIGINT)
            self.server.communicate(timeout=30)

    def processes(self, *words):
        """What the server started with these words in its command, and their own children."""
        found = []
        for child in psutil.Process(self.server.pid).children():
            with suppress(psutil.Error):
                found += [child, *child.children(recursive=True)] if set(words) <= set(child.cmdline()) else []
        return found
