"""Every table that can be exported. Each says where its scores come from, and which model version."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import FilteredRelation, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from augmentation import review
from augmentation.models import Sample
from boards import panel, sep
from labeling.exports import Column, Table, score_columns
from labeling.exports import labels as label_tables
from labeling.exports.labels import CONTEXT, IDENTITY
from labeling.models import DirectorType, Gender, Project
from modeling import versions

PLACES = 6


@dataclass(frozen=True)
class Request:
    project: Project
    hidden: Collection[int] = ()  # The texts that are blind for whoever asks.
    selection: sep.Selection = field(default_factory=sep.Selection)


def scores(request: Request) -> Table:
    project, version = request.project, request.project.active_version
    columns = [
        *label_tables.identity_columns(),
        *score_columns(project),
        Column("source", "text", _("expert, model or none: where the scores before it come from")),
        *score_columns(project, "pred_"),
        _version_column(),
        Column("unfamiliar", "boolean", _("Whether the text is unlike the model's training texts")),
        *label_tables.context_columns(),
        Column("director_id", "integer", _("The same for every spelling of a director's name")),
        Column("spelling", "text", _("The director's name as the imported file wrote it")),
    ]
    active = FilteredRelation("text__predictions", condition=Q(text__predictions__version=version or 0))
    found = label_tables.biographies(project).exclude(text__in=request.hidden).annotate(active=active)
    values = found.values_list(
        "text__final", "active__scores", "active__unfamiliar", *IDENTITY, *CONTEXT, "director", "spelling"
    )
    blank, labelled = [None] * len(project.keys), "demo label" if project.is_demo else "expert"

    def rows() -> Iterator[list[Any]]:
        for final, predicted, unfamiliar, *rest in values.iterator():
            final = None if request.selection.model_only else final
            source = labelled if final else "model" if predicted else "none"
            model = [*(predicted or blank), version if predicted else None, unfamiliar]
            yield [*rest[: len(IDENTITY)], *(final or predicted or blank), source, *model, *rest[len(IDENTITY) :]]

    return Table("scores", columns, rows(), _notes(project))


def sep_table(request: Request) -> Table:
    project, everything = request.project, panel.load(request.project)
    columns = [
        Column("company", "text", _("Company")),
        Column("nif", "text", _("The company's tax id")),
        Column("year", "integer", _("Year")),
        Column("directors", "integer", _("The selected directors on the board, scored or not")),
        Column("unscored", "integer", _("How many of them have no score, and are left out of the means")),
        *score_columns(project),
        Column("by_expert", "integer", _("How many directors' scores are an expert's")),
        Column("by_model", "integer", _("How many directors' scores are the model's")),
        _version_column(),
        Column("sector", "text", _("The company's sector")),
        Column("isin", "text", _("The company's ISIN")),
    ]
    found = sep.boards(everything, request.selection)
    parts = (
        found.company,
        found.year,
        found.directors,
        found.unscored,
        found.sep.round(PLACES),
        found.by_expert,
        found.by_model,
    )
    rows, companies = [], project.companies.in_bulk()
    for pk, year, directors, unscored, profile, *sources in zip(*(part.tolist() for part in parts), strict=True):
        company, means = companies[pk], profile if unscored < directors else [None] * len(profile)
        rows.append(
            [
                company.name,
                company.nif,
                year,
                directors,
                unscored,
                *means,
                *sources,
                project.active_version,
                company.sector,
                company.isin,
            ]
        )
    rows.sort(key=lambda row: row[:3])
    return Table("sep", columns, rows, [*_notes(project), describe_selection(project, request.selection)])


def samples(request: Request) -> Table:
    project = request.project
    columns = [
        Column("id", "integer", _("The sample's number")),
        Column("text", "text", _("The generated text")),
        *score_columns(project),
        Column("source", "text", _("generated from the parents' labels, or corrected by an expert")),
        Column("method", "text", _("ca, ca-logit or paraphrase")),
        Column("status", "text", _("approved, accepted (with its batch, after an audit) or rejected")),
        Column("coherent", "boolean", _("Whether the reviewer found the text coherent")),
        Column("scores_fit", "boolean", _("Whether the reviewer found that the generated scores fit")),
        Column("reason", "text", _("Why it was rejected")),
        Column("note", "text", _("The reviewer's note")),
        Column("reviewer", "text", _("Who reviewed or accepted it")),
    ]
    reviewed = (
        review.samples(project).exclude(status=Sample.Status.PENDING).exclude(review.descends_from(request.hidden))
    )
    rows = (
        [
            *(row.pk, row.text, *row.scores, "corrected" if row.corrections else "generated", row.batch.method),
            *(row.status, row.coherent, row.scores_fit, row.reason, row.note, row.reviewer and row.reviewer.username),
        ]
        for row in review.with_parents(reviewed).select_related("reviewer").order_by("pk").iterator()
    )
    return Table("samples", columns, rows)


def attributions(request: Request) -> Table:
    project, version = request.project, versions.require(request.project)
    columns = [
        Column("id", "text", _("The first biography with this text")),
        Column("word", "text", _("The word, or (base) for the score of an empty text")),
        Column("start", "integer", _("Where the word starts, in code points from 0")),
        Column("end", "integer", _("Where it ends")),
        *(
            Column(row.key, "number", _("SHAP value for %(dimension)s") % {"dimension": row.shown_name})
            for row in project.dimensions
        ),
        _version_column(),
    ]
    explained = version.explanations.exclude(text__in=request.hidden).order_by("text")

    def rows() -> Iterator[list[Any]]:
        ids = dict(reversed(file_ids(project, text__in=explained.values("text"))))
        for text_id, content, shap in explained.values_list("text", "text__content", "shap").iterator(100):
            yield [ids.get(text_id), "(base)", None, None, *shap["base"], version.number]
            for (start, end), *values in zip(shap["spans"], *shap["values"], strict=True):
                yield [ids.get(text_id), content[start:end], start, end, *values, version.number]

    note = _("Of the texts that have been explained. The rows of one id add up to the model's prediction.")
    return Table("attributions", columns, rows(), [*_notes(project), note])


def file_ids(project: Project, **conditions: Any) -> list[tuple[int, str]]:
    """For the biographies that meet the conditions, their text's id and the `id` that exports give them."""
    found: QuerySet[Any] = label_tables.biographies(project).filter(**conditions)
    return list(found.values_list("text", "file_id"))


def describe_selection(project: Project, selection: sep.Selection) -> str:
    company = project.companies.filter(pk=selection.company or 0).first()
    kinds = [
        *(DirectorType(name).label for name in selection.types),
        selection.gender and Gender(selection.gender).label,
    ]
    parts = [*map(str, kinds), selection.sector, company.name if company else ""]
    source = _("The model's only") if selection.model_only else _("Labels, else the model's")
    return _("Directors: %(who)s. Scores: %(source)s.") % {"who": ", ".join(filter(None, parts)), "source": source}


def _version_column() -> Column:
    return Column("model_version", "integer", _("The version that gave the model's scores"))


def _notes(project: Project) -> list[str]:
    version = versions.active(project)
    notes = [_("Model %(title)s.") % {"title": version.title} if version else _("There is no model yet")]
    if version and version.uses_unreviewed_samples:
        notes.append(_("It was trained with generated samples that nobody reviewed."))
    if project.is_demo:
        notes.append(_("Demo data: the people are fictional and the imported scores are model-labelled."))
    return notes


@dataclass(frozen=True)
class Export:
    title: StrOrPromise
    description: StrOrPromise
    table: Callable[[Request], Table]
    needs_predictions: bool = False


EXPORTS = {
    "labels": Export(
        gettext_lazy("Each expert's labels"),
        gettext_lazy("One row for each biography and expert. Importing it elsewhere keeps the authors."),
        lambda request: label_tables.labels(request.project, request.hidden),
    ),
    "final": Export(
        gettext_lazy("Final labels"),
        gettext_lazy("One row for each scored biography: the ruling, or else the experts' mean."),
        lambda request: label_tables.final_labels(request.project, request.hidden),
    ),
    "scores": Export(
        gettext_lazy("Scores of the whole corpus"),
        gettext_lazy(
            "One row for each biography, with the experts' score where there is one and the model's beside it."
        ),
        scores,
        needs_predictions=True,
    ),
    "sep": Export(
        gettext_lazy("SEP panel"),
        gettext_lazy("One row for each company and year: the mean score of its independent directors."),
        sep_table,
        needs_predictions=True,
    ),
    "samples": Export(
        gettext_lazy("Reviewed samples"), gettext_lazy("Generated texts with their scores and reviews."), samples
    ),
    "attributions": Export(
        gettext_lazy("Attributions"),
        gettext_lazy("The SHAP value of each word of the texts explained so far."),
        attributions,
    ),
}
