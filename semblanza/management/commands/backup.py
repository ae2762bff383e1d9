from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labeling.models import Project
from semblanza import backups
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Writes every project, person and model to one file. Experts can go on working meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        backups.write(options["file"])
        return {"file": str(options["file"]), "bytes": options["file"].stat().st_size}

    def describe(self, result: dict[str, Any]) -> str:
        return f"Wrote {result['file']} ({result['bytes'] / 1e6:.1f} MB)."
