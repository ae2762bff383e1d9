"""The tables of experts' labels. `hidden` holds the ids of the texts that are blind for whoever asks."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Coalesce, NullIf
from django.utils.translation import gettext as _

from labeling.dimensions import TOP
from labeling.exports.tables import Column, Table, score_columns
from labeling.models import Biography, Project

IDENTITY = ["file_id", "director__name", "company__name", "year", "text__content"]
CONTEXT = ["text__split", "company__nif", "company__sector", "company__isin", "gender", "director_type"]


def biographies(project: Project) -> QuerySet[Biography]:
    """In the order of their import. `IDENTITY` and `CONTEXT` name the values of the columns below."""
    file_id = Coalesce(NullIf("reference", Value("")), Cast("pk", CharField()))
    return Biography.objects.filter(project=project).annotate(file_id=file_id).order_by("pk")


def identity_columns() -> list[Column]:
    return [
        Column("id", "text", _("The id that the imported file gave the biography, or else its number here")),
        Column("name", "text", _("Director")),
        Column("company", "text", _("Company")),
        Column("year", "integer", _("Year")),
        Column("bio", "text", _("The biography's text")),
    ]


def context_columns() -> list[Column]:
    return [
        Column("split", "text", _("Split: train, validation or test")),
        Column("nif", "text", _("The company's tax id")),
        Column("sector", "text", _("The company's sector")),
        Column("isin", "text", _("The company's ISIN")),
        Column("gender", "text", _("Gender: female or male")),
        Column("director_type", "text", _("Director type: independent, proprietary, executive or other")),
    ]


def labels(project: Project, hidden: Collection[int] = ()) -> Table:
    """A row for each biography and each expert who scored its text. Importing it gives the same labels back."""
    columns = [
        *identity_columns(),
        Column("annotator", "text", _("Who gave the scores")),
        *score_columns(project),
        *context_columns(),
        Column("source", "text", _("expert if scored here, imported if from a file, model in the demo")),
        Column("assisted", "boolean", _("Whether a model's suggestion was on view")),
        Column("saved_at", "text", _("When the label was saved")),
        Column("overruled", "boolean", _("Whether a manager's ruling counts instead; the table “final” has it")),
    ]
    fields = ("annotator__username", "tenths", "imported", "assisted", "saved_at")
    found = _scored(project, hidden).order_by("pk", "text__labels__pk")
    found = found.values_list(*(f"text__labels__{name}" for name in fields), "text__ruling", *IDENTITY, *CONTEXT)
    from_file = "model" if project.is_demo else "imported"

    def rows() -> Iterator[list[Any]]:
        for annotator, tenths, imported, assisted, saved_at, ruling, *values in found.iterator():
            scores = [tenth / TOP for tenth in tenths]
            origin = [from_file if imported else "expert", assisted, saved_at.isoformat(timespec="seconds")]
            yield [*values[: len(IDENTITY)], annotator, *scores, *values[len(IDENTITY) :], *origin, bool(ruling)]

    return Table("labels", columns, rows(), _notes(project))


def final_labels(project: Project, hidden: Collection[int] = ()) -> Table:
    """A row for each scored biography: the manager's ruling if there is one, else the mean of the labels."""
    columns = [
        *identity_columns(),
        *score_columns(project),
        *context_columns(),
        Column("source", "text", _("ruling if a manager settled the scores, else mean (of the labels)")),
        Column("labels", "integer", _("How many labels the text has")),
        Column("disputed", "boolean", _("Whether the labels disagree and no manager has settled it")),
    ]
    fields = ("text__final", "text__ruling", "text__label_count", "text__disputed")
    found = _scored(project, hidden).values_list(*fields, *IDENTITY, *CONTEXT)

    def rows() -> Iterator[list[Any]]:
        for final, ruling, count, disputed, *values in found.iterator():
            origin = ["ruling" if ruling else "mean", count, disputed]
            yield [*values[: len(IDENTITY)], *final, *values[len(IDENTITY) :], *origin]

    return Table("final labels", columns, rows(), _notes(project))


def _scored(project: Project, hidden: Collection[int]) -> QuerySet[Any]:
    return biographies(project).filter(text__label_count__gt=0).exclude(text__in=hidden)


def _notes(project: Project) -> list[str]:
    if project.is_demo:
        return [_("Demo data: the people are fictional and the imported scores are model-labelled.")]
    return [_("These are labels, not a model's predictions.")]
