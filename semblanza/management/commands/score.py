from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from jobs.errors import Refusal
from labeling import exports
from labeling.intake import reading
from labeling.models import Project
from modeling import predictions, store, versions
from modeling.background import model_errors, relay
from semblanza.management import arguments
from semblanza.management.base import ProjectCommand, progress_bar

PREFIX = "pred_"


class Command(ProjectCommand):
    help = "Scores a file without importing it. The output has its columns, the predictions and the model's version."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True)
        parser.add_argument(
            "--text-column", action="append", default=[], metavar="HEADER", help="repeat it to join two"
        )
        parser.add_argument("--sheet", default="")
        parser.add_argument("--dialect", choices=list(exports.DIALECTS), default="standard")
        arguments.add_version(parser)

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        out, version = options["out"], versions.require(project, options["model_version"])
        exports.format_of(out)
        if out.exists() and out.samefile(options["file"]):
            raise Refusal("The output would overwrite the file to score. Choose another name.")
        table = reading.read_table(options["file"], options["sheet"])
        texts = reading.texts_of(table, *options["text_column"])
        distinct = list(dict.fromkeys(filter(None, texts)))
        with progress_bar() as watch, model_errors():
            scores = dict(
                zip(distinct, predictions.plain(store.load(version).predict(distinct, relay(watch))), strict=True)
            )
        added = [
            *exports.score_columns(project, PREFIX),
            exports.Column("model_version", "integer", "Of the predictions"),
        ]
        # A file that was scored before gets new predictions in place of the old.
        kept = [
            position for position, label in enumerate(table.labels) if label not in {column.name for column in added}
        ]
        columns = [exports.Column(table.labels[position], "text", "As in the scored file") for position in kept]
        blank = [None] * len(added)
        rows = (
            [*(row[position] for position in kept), *([*scores[text], version.number] if text else blank)]
            for row, text in zip(table.rows, texts, strict=True)
        )
        scored = exports.Table("scores", columns + added, rows, [f"The {PREFIX} columns are by model {version.title}."])
        count = exports.write(scored, out, dialect=options["dialect"])
        return {"out": str(out), "rows": count, "without_text": texts.count(""), "version": version.number}

    def describe(self, result: dict[str, Any]) -> str:
        empty = f" {result['without_text']} of them have no text, and so no scores." if result["without_text"] else ""
        return f"Wrote {result['rows']} rows to {result['out']}, scored by model version {result['version']}.{empty}"
