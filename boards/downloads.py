"""Sends a table as a file, for the page and the API."""

import json
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO

from django.http import FileResponse, Http404, QueryDict
from django.utils import translation
from django.utils.text import slugify
from django.utils.translation import gettext as _

from boards import releases, tables
from boards.forms import SelectionForm
from boards.models import Release
from jobs.errors import Refusal
from labeling import blindness, exports, parameters
from labeling.models import Membership
from modeling import predictions, scoring, versions

# Their libraries would double the web process's memory for good, or keep it busy while experts save.
WRITTEN_APART = {"xlsx", "parquet", "dta"}


class Unscored(Exception):
    """The active model has texts left to score, and a worker has been asked to."""


@dataclass(frozen=True)
class FileOptions:
    ending: str
    dialect: str
    codebook: bool

    @classmethod
    def asked(cls, ending: str, query: QueryDict) -> "FileOptions":
        if ending not in exports.FORMATS:
            raise Http404
        if (dialect := query.get("dialect") or "standard") not in exports.DIALECTS:
            raise Refusal(_("The dialect must be one of these: %(names)s.") % {"names": ", ".join(exports.DIALECTS)})
        return cls(ending, dialect, parameters.is_set(query, "codebook"))


def live(member: Membership, name: str, ending: str, query: QueryDict) -> FileResponse:
    if name not in tables.EXPORTS:
        raise Http404
    options = FileOptions.asked(ending, query)
    project, export, version = member.project, tables.EXPORTS[name], versions.active(member.project)
    request = tables.Request(project, blindness.hidden_from(member), SelectionForm(project, query).selection())
    if export.needs_predictions and version and not options.codebook and predictions.missing(version).exists():
        scoring.start_rescoring(project)
        raise Unscored
    return _send(export.table(request), f"{project.slug}-{name}", options)


def frozen(member: Membership, release: Release, name: str, ending: str, query: QueryDict) -> FileResponse:
    table = releases.table(release, name, blindness.hidden_from(member))
    return _send(table, f"{slugify(release.name)}-{name}", FileOptions.asked(ending, query))


def _send(table: exports.Table, stem: str, options: FileOptions) -> FileResponse:
    ending = options.ending
    if options.codebook:
        table, stem = exports.codebook(table), f"{stem}.codebook"
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    if ending in WRITTEN_APART:
        _write_apart(table, file, ending)
    else:
        exports.write(table, file, ending, options.dialect)
    file.seek(0)
    response = FileResponse(file, as_attachment=True, filename=f"{stem}.{ending}", content_type=exports.FORMATS[ending])
    response.block_size = 2**18
    return response


def _write_apart(table: exports.Table, file: IO[bytes], ending: str) -> None:
    head = [
        table.name,
        [astuple(column) for column in table.columns],
        list(table.notes),
        ending,
        translation.get_language(),
    ]
    with tempfile.TemporaryFile("w+") as lines:
        lines.writelines(json.dumps(row) + "\n" for rows in ([head], table.rows) for row in rows)
        lines.seek(0)
        command = [sys.executable, "-m", "boards.converter"]
        ended = subprocess.run(
            command, stdin=lines, stdout=file, stderr=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]
        )
    if ended.returncode:
        raise Refusal(ended.stderr.strip().rpartition("\n")[2])
