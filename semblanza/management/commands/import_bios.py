from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from jobs.errors import Refusal
from labeling.intake import imports
from labeling.intake.entries import Options
from labeling.intake.report import Outcome, describe
from labeling.models import Project
from semblanza.management.base import ProjectCommand, progress_bar

NOTES_SHOWN = 20
TOTALS = {
    "added": "rows added",
    "updated": "rows updated",
    "present": "rows already there",
    "kept": "rows left as they were",
    "empty": "rows without a biography",
    "refused": "refused",
    "labels_added": "labels added",
    "labels_updated": "labels updated",
    "repaired": "texts repaired",
    "moved": "texts moved towards train",
}


class Command(ProjectCommand):
    help = "Imports biographies and any scores, scores alone by id, a table of companies, or CNMV reports."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a table, PDF, zip or folder of PDFs")
        parser.add_argument("--annotator", default="", metavar="NAME", help="for rows that name none (imported)")
        parser.add_argument("--sheet", default="", metavar="NAME", help="of a workbook that has several")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="HEADER=ROLE",
            help="what a column holds: text, name, company, year, a dimension's key, ignore...; may be repeated",
        )
        parser.add_argument("--skip-refused", action="store_true", help="import the other rows if some are refused")
        parser.add_argument("--preview", action="store_true", help="report what would happen, and import nothing")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        if not all("=" in choice for choice in options["column"]):
            raise Refusal("--column takes HEADER=ROLE, as in --column Trayectoria=text.")
        columns = dict(choice.rsplit("=", 1) for choice in options["column"])
        chosen = Options(options["annotator"], options["sheet"], columns, options["skip_refused"])
        paths = _by_name(options["files"])
        with progress_bar() as watch:
            done = imports.import_here(project, paths, chosen, preview=options["preview"], watch=watch)
        details = {name: done.report[name] for name in ("notes", "rows", "documents")}
        return {"import": None if options["preview"] else done.pk, **done.counts, **details}

    def describe(self, result: dict[str, Any]) -> str:
        totals = [f"{result[name]:,} {title}" for name, title in TOTALS.items() if result[name] or name == "added"]
        heading = f"Import {result['import']}" if result["import"] else "Nothing was imported. It would give"
        notes = [describe(note) for note in result["notes"] if note["outcome"] != Outcome.UPDATED]
        if len(notes) > NOTES_SHOWN:
            notes[NOTES_SHOWN:] = ["For the other notes, use --json or the import's page."]
        return "\n".join([f"{heading}: {', '.join(totals)}.", *notes])


def _by_name(paths: list[Path]) -> dict[str, Path]:
    """A folder stands for the PDFs in it."""
    found: dict[str, Path] = {}
    for path in paths:
        if path.is_dir():
            reports = sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() == ".pdf" and file.is_file())
            if not reports:
                raise Refusal(f"{path} has no PDF in it.")
            files = {str(file.relative_to(path)): file for file in reports}
        else:
            path.stat()  # Says so if it is missing.
            files = {path.name: path}
        found |= {str(file) if name in found else name: file for name, file in files.items()}
    return found
