"""Keeps the web server and the workers running for as long as `serve` does, and no longer."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

logger = logging.getLogger(__name__)

WATCHED = "SEMBLANZA_WATCHED"
SECONDS_BETWEEN_STARTS = 2
SECONDS_TO_STOP = 2  # A training that takes longer is killed, and begins again at the next start.


class Child:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.command, self.environment = command, environment
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        search_path = os.pathsep.join(filter(None, [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "semblanza", *self.command],
            env=os.environ | self.environment | {WATCHED: "1", "PYTHONPATH": search_path},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            process_group=0,  # Ctrl-C reaches only the supervisor, and a child's own children can be found.
        )

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() - self.started_at > SECONDS_BETWEEN_STARTS:
            logger.warning(
                "'%s' ended with status %s. Starting it again.", " ".join(self.command[:2]), self.process.returncode
            )
            self.kill()
            self.start()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def run(
    commands: list[list[str]], environment: dict[str, str], address: tuple[str, int], when_ready: Callable[[], None]
) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_frame: stopping.set())
    children = [Child(command, environment) for command in commands]
    ready = False
    try:
        while not stopping.wait(0.5 if ready else 0.05):
            for child in children:
                child.revive()
            if not ready and (ready := _answers(address)):
                when_ready()
    finally:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + SECONDS_TO_STOP
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(deadline - time.monotonic())
            child.kill()


def end_with_parent() -> None:
    """In a child. Its standard input closes when the supervisor is gone, however that came about."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(WATCHED, None):
        threading.Thread(target=watch, daemon=True).start()


def _answers(address: tuple[str, int]) -> bool:
    with suppress(OSError), socket.create_connection(address, timeout=1):
        return True
    return False
