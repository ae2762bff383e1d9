from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labeling.models import Label, Project, Text
from semblanza import backups
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Loads a backup into an empty install, on SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="replace existing data, after backing it up")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        kept = backups.restore(options["file"], replace=options["replace"])
        counts = {"projects": Project.objects.count(), "texts": Text.objects.count(), "labels": Label.objects.count()}
        return counts | {"replaced_data": kept and str(kept)}

    def describe(self, result: dict[str, Any]) -> str:
        kept = f" What was here before is in {result['replaced_data']}." if result["replaced_data"] else ""
        return f"Restored {result['projects']} projects, {result['texts']} texts and {result['labels']} labels.{kept}"
