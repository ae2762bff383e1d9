"""PostgreSQL and Redis servers of a test's own, on the loopback address."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.install import free_port, wait_for
from tests.programs import program


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, password="semblanza", port=None, durable=False):
        self.programs, self.port, self.password = (
            Path(program("initdb")).resolve().parent,
            port or free_port(),
            password,
        )
        self.url, self.durable = f"postgres://semblanza:{password}@127.0.0.1:{self.port}/semblanza", durable

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="semblanza-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        (self.folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "semblanza",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
        )
        self.start()
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "semblanza", "semblanza")
        return self

    def __exit__(self, *failure):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}" + ("" if self.durable else " -c fsync=off")
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def _run(self, name, *arguments):
        environment = os.environ | {"PGPASSWORD": self.password}
        command = [self.programs / name, *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, env=environment, check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self, *configuration, port=None):
        self.port = port or free_port()
        self.command = [
            program("redis-server"),
            *configuration,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
        ]
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *failure):
        self.crash()

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=tempfile.gettempdir(), stdout=subprocess.DEVNULL)
        wait_for(lambda: listens(self.port))

    def crash(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
