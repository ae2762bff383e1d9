"""What all commands share: a ready data folder, --project, --json, progress and clear failures."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError
from rich.console import Console
from rich.progress import Progress

from jobs.errors import Refusal
from jobs.running import Watcher
from labeling.models import Project
from semblanza import installation


class ProjectCommand(BaseCommand):
    requires_system_checks: list[str] = []  # They import every page, which slows each start.

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--project", default=installation.DEFAULT_PROJECT, metavar="SLUG")
        parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
        return parser

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        """Does the work and returns what --json prints."""
        raise NotImplementedError

    def describe(self, result: dict[str, Any]) -> str:
        """The result for a person to read."""
        return json.dumps(result, ensure_ascii=False, indent=2)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            installation.prepare()
            result = self.run(find_project(options["project"]), options)
        except (Refusal, OperationalError) as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        self.report(result, options)

    def report(self, result: dict[str, Any], options: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(result, ensure_ascii=False) if options["json"] else self.describe(result))
        self.stdout.flush()


def find_project(slug: str) -> Project:
    try:
        return Project.objects.get(slug=slug)
    except Project.DoesNotExist:
        known = ", ".join(Project.objects.values_list("slug", flat=True))
        raise Refusal(f"There is no project {slug!r}. The projects are: {known}.") from None


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    """On standard error. Where that is no terminal, a line for each phase."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task("", total=None)
        announced = set()

        def watch(phase: str, done: int, total: int) -> None:
            bars.update(bar, description=phase, completed=done, total=total or None)
            if not console.is_terminal and phase not in announced:
                announced.add(phase)
                console.print(f"{phase}...", markup=False, highlight=False)

        yield watch
