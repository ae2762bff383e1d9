"""The `semblanza` command, and manage.py."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "semblanza.settings")
    # PyTorch's threads spin while they wait for each other, which wastes the cores once two processes share them.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    execute_from_command_line()
