"""The `semblanza` command, and manage.py."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "semblanza.settings")
    execute_from_command_line()
