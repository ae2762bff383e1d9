"""Opens workbooks and PDFs in a process of their own, under a cap on memory and time.

A few kilobytes of either can ask their native libraries for more memory than the machine has.
"""

import contextlib
import json
import resource
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

MAX_BYTES = 1500 * 1024 * 1024
MAX_SECONDS = 120
DAMAGED = 3


class Damaged(Exception):
    """The library could not make sense of the file."""


class TooDemanding(Exception):
    """The file needs more memory or time than the caps allow."""


def call(function: str, path: Path, *arguments: Any) -> Any:
    """`function` is the import path of one that needs no Django. Its arguments and its result are JSON."""
    command = [sys.executable, "-m", __name__, function, json.dumps([str(path.resolve()), *arguments])]
    try:
        ended = subprocess.run(command, capture_output=True, timeout=MAX_SECONDS, cwd=Path(__file__).parents[2])
    except subprocess.TimeoutExpired:
        raise TooDemanding from None
    if ended.returncode:
        raise (Damaged if ended.returncode == DAMAGED else TooDemanding)(ended.stderr.decode(errors="replace"))
    return json.loads(ended.stdout)


def _serve(function: str, arguments: str) -> None:
    module, name = function.rsplit(".", 1)
    reader = getattr(import_module(module), name)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS does not take this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    try:
        result = reader(*json.loads(arguments))
    except MemoryError:
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        print(repr(error), file=sys.stderr)
        sys.exit(DAMAGED)
    sys.stdout.write(json.dumps(result))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
