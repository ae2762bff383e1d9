"""The tables of a study or a comparison, as CSV and LaTeX files."""

import csv
from collections.abc import Sequence

from django.http import Http404, HttpResponse

from labeling.exports.formulas import guard
from modeling.ml import tables
from modeling.ml.comparison import Row
from modeling.models import Study
from modeling.studies import CAVEAT

TYPES = {"csv": "text/csv; charset=utf-8", "tex": "application/x-tex"}
OF_MODELS = ("models", "models-by-dimension")
OF_A_STUDY = ("table-1", "results", *OF_MODELS)


def of_study(study: Study, name: str, samples: int, ending: str) -> HttpResponse:
    keys = study.project.keys
    if name == "table-1":
        table = tables.by_dimension(tables.at_count(study.results, samples), keys)
    elif name == "results":
        table = tables.with_intervals(study.results)
    else:
        return of_models(study.comparison, keys, name, ending, f"study-{study.pk}-{name}")
    return _file(table, CAVEAT, f"study-{study.pk}-{name}", ending)


def of_models(rows: Sequence[Row], keys: Sequence[str], name: str, ending: str, file_name: str) -> HttpResponse:
    if not rows or name not in OF_MODELS:
        raise Http404
    note = "Measured on the test labels. A lower bound reads them, and is no model."
    if unreviewed := [row["model"] for row in rows if row.get("unreviewed_samples")]:
        note += f" Trained with samples that were not reviewed: {', '.join(unreviewed)}."
    table = tables.with_intervals(rows) if name == "models" else tables.by_dimension(rows, keys)
    return _file(table, note, file_name, ending)


def _file(table: tables.Table, note: str, name: str, ending: str) -> HttpResponse:
    if ending not in TYPES:
        raise Http404
    headers = {"Content-Disposition": f'attachment; filename="{name}.{ending}"'}
    response = HttpResponse(content_type=TYPES[ending], headers=headers)
    if ending == "tex":
        response.write(f"% {note}\n{tables.to_latex(table)}")
    else:
        header, *lines = table
        csv.writer(response).writerows(
            [[*map(guard, header), "Note"], *([*line, note if line[0] else ""] for line in lines)]
        )
    return response
