"""Run by downloads.py: reads a table as lines of JSON, and writes it to standard output in another format."""

import json
import sys

import django
from django.utils import translation


def main() -> None:
    django.setup()
    from jobs.errors import Refusal
    from labeling import exports

    name, columns, notes, ending, language = json.loads(sys.stdin.readline())
    table = exports.Table(name, [exports.Column(*column) for column in columns], map(json.loads, sys.stdin), notes)
    translation.activate(language)
    try:
        exports.write(table, sys.stdout.buffer, ending)
    except Refusal as refusal:
        sys.exit(str(refusal))


if __name__ == "__main__":
    main()
