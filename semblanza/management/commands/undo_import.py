from typing import Any

from django.core.management.base import CommandParser

from jobs import kinds
from jobs.errors import Refusal
from labeling.intake import undoing
from labeling.models import Import, Project
from semblanza.management.base import ProjectCommand, progress_bar


class Command(ProjectCommand):
    help = "Takes an import back. Biographies that experts have scored since stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", type=int, help="as import_bios printed it")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        done = project.imports.filter(state=Import.State.DONE).defer("report", "journal")
        if not (source := done.filter(pk=options["number"]).first()):
            latest = ", ".join(f"{other.pk} ({other.title})" for other in done.order_by("-pk")[:10])
            raise Refusal(f"There is no import {options['number']} to undo. The latest are: {latest or 'none'}.")
        with progress_bar() as watch:
            return kinds.run_here(undoing.start(project, source, here=True), watch)

    def describe(self, result: dict[str, Any]) -> str:
        return f"Removed {result['removed']:,} biographies. {result['spared']:,} stay, as experts have worked on them."
