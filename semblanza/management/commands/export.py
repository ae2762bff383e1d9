from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.http import QueryDict

from boards import releases, tables
from boards.forms import SelectionForm
from jobs.errors import Refusal
from labeling import exports
from labeling.models import DirectorType, Gender, Project
from modeling import predictions, versions
from modeling.background import model_errors
from semblanza.management.base import ProjectCommand, progress_bar


class Command(ProjectCommand):
    help = "Writes a table, in the format that the file's ending names: csv, xlsx, jsonl, parquet or dta."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("table", choices=list(tables.EXPORTS))
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument("--dialect", choices=list(exports.DIALECTS), default="standard", help="of CSV")
        parser.add_argument("--release", metavar="NAME", help="the table as this release froze it")
        parser.add_argument("--source", choices=["model"], help="the model's scores even where experts have given any")
        parser.add_argument(
            "--type", choices=DirectorType.values, action="append", help="for sep; repeat it for several"
        )
        parser.add_argument("--gender", choices=Gender.values, help="for sep")
        parser.add_argument("--sector", help="for sep")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        exports.format_of(options["out"])
        filters = QueryDict(mutable=True)
        for name in ("source", "type", "gender", "sector"):
            if value := options[name]:
                filters.setlist(name, value if isinstance(value, list) else [value])
        if options["release"]:
            release = project.releases.filter(name=options["release"]).first()
            if release is None:
                known = ", ".join(project.releases.values_list("name", flat=True)) or "none"
                raise Refusal(f"There is no release named {options['release']!r}. The releases are: {known}.")
            if filters or not release.tables.filter(name=options["table"]).exists():
                raise Refusal(f"Name one of the release's tables ({', '.join(releases.FROZEN)}), without filters.")
            table, version = releases.table(release, options["table"], ()), release.version
        else:
            export, version = tables.EXPORTS[options["table"]], versions.active(project)
            request = tables.Request(project, selection=SelectionForm(project, filters).selection())
            if export.needs_predictions and version:
                with progress_bar() as watch, model_errors():
                    predictions.complete(version, watch)
            table = export.table(request)
        rows = exports.write(table, options["out"], dialect=options["dialect"])
        return {
            "out": str(options["out"]),
            "rows": rows,
            "model_version": version and version.number,
            "notes": list(table.notes),
        }

    def describe(self, result: dict[str, Any]) -> str:
        return " ".join([f"Wrote {result['rows']} rows to {result['out']}.", *result["notes"]])
