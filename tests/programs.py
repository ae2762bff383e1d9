"""System programs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

PACKAGES = {
    "chromium": "chromium",
    "redis-server": "redis-server",
    "initdb": "postgresql",
    "nginx": "nginx-light",
    "openssl": "openssl",
    "xgettext": "gettext",
    "git": "git",
}


def program(name):
    """Its path. Without it the test is skipped, except in CI, where nothing may be."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"{name} is not installed. On Debian or Ubuntu: sudo apt-get install {PACKAGES[name]}")
