"""The searchable list of biographies, for the page and the API."""

from collections.abc import Collection, Iterable
from typing import Any

import django_filters
from django import forms
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field

from labeling import blindness, searching
from labeling.models import Biography, Company, Director, Label, Membership, Prediction, Project, Split, Text

STATUSES = {
    "unscored": (_("Not scored"), Q(label_count=0)),
    "scored": (_("Scored"), Q(label_count__gt=0)),
    "disputed": (_("Disputed"), Q(disputed=True)),
    "flagged": (_("Flagged"), Q(flagged=True)),
}
SCORE = {"min_value": 0, "max_value": 1, "widget": forms.NumberInput(attrs={"step": "0.1"})}


class IntegerFilter(django_filters.NumberFilter):
    field_class = forms.IntegerField


class NamedChoice(django_filters.fields.ModelChoiceField):
    def label_from_instance(self, obj: Company | Director) -> str:
        return obj.name


class NamedFilter(django_filters.ModelChoiceFilter):
    field_class = NamedChoice


@extend_schema_field(str)
class TextChoiceFilter(django_filters.ChoiceFilter):
    """Its choices depend on the project, so the API's schema cannot list them."""


class FloatFilter(django_filters.NumberFilter):
    field_class = forms.FloatField


class BiographyFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(label=_("Search"), max_length=200, widget=forms.SearchInput)
    company = NamedFilter(label=_("Company"), queryset=Company.objects.none(), empty_label=_("All"))
    director = NamedFilter(queryset=Director.objects.none(), widget=forms.HiddenInput)
    year = IntegerFilter(label=_("Year"), min_value=1900, max_value=2200)
    status = django_filters.ChoiceFilter(
        label=_("Status"), choices=[(key, title) for key, (title, _rule) in STATUSES.items()], empty_label=_("All")
    )
    split = django_filters.ChoiceFilter(label=_("Split"), choices=Split.choices, empty_label=_("All"))
    expert = TextChoiceFilter(label=_("Expert"), empty_label=_("All"))
    dimension = TextChoiceFilter(label=_("Final score in"), empty_label=_("Any dimension"))
    low = FloatFilter(label=_("From"), **SCORE)
    high = FloatFilter(label=_("To"), **SCORE)

    class Meta:
        model = Biography
        fields: list[str] = []

    def __init__(self, data: Any = None, *, member: Membership | None = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        if member:  # Absent only while the API's schema is drawn up.
            self.member, self.project = member, member.project
            self.filters["company"].queryset = self.project.companies.order_by("search")
            self.filters["director"].queryset = self.project.directors.all()
            self.filters["expert"].extra["choices"] = [(name, name) for name in _annotators(self.project)]
            self.filters["dimension"].extra["choices"] = [(row.key, row.shown_name) for row in self.project.dimensions]

    def filter_queryset(self, queryset: QuerySet[Biography]) -> QuerySet[Biography]:
        chosen = self.form.cleaned_data
        queryset = queryset.filter(
            **{field: chosen[field] for field in ("company", "director", "year") if chosen.get(field)}
        )
        for term in searching.terms(chosen.get("q") or ""):
            named = Q(director__in=Director.objects.filter(project=self.project, search__contains=term))
            employed = Q(company__in=Company.objects.filter(project=self.project, search__contains=term))
            queryset = queryset.filter(Q(text__search__contains=term) | named | employed)
        if rule := self._text_rule(chosen):
            queryset = queryset.filter(Exists(Text.objects.filter(rule, pk=OuterRef("text"))))
        return queryset

    def _text_rule(self, chosen: dict[str, Any]) -> Q:
        rule = STATUSES[chosen["status"]][1] if chosen.get("status") else Q()
        if chosen.get("split"):
            rule &= Q(split=chosen["split"])
        if chosen.get("expert"):
            rule &= Q(labels__annotator__username=chosen["expert"])
        bounds = {test: chosen[end] for end, test in (("low", "gte"), ("high", "lte")) if chosen.get(end) is not None}
        if bounds:
            in_range = Q()
            for position, key in enumerate(self.project.keys):
                if chosen.get("dimension") in ("", key):
                    in_range |= Q(**{f"final__{position}__{test}": bound for test, bound in bounds.items()})
            # Otherwise, narrowing the range would give away a blind item's scores.
            rule &= in_range & Q(label_count__gt=0) & ~Q(pk__in=blindness.hidden_from(self.member))
        return rule


def with_scores(member: Membership, biographies: Iterable[Biography]) -> list[dict[str, Any]]:
    """Each biography with the final score and the active model's, as far as this person may see them."""
    rows, hidden = list(biographies), blindness.hidden_from(member)
    predictions = predictions_for(member.project, {row.text_id for row in rows} - hidden)
    return [
        {
            "biography": row,
            "blind": row.text_id in hidden,
            "final": None if row.text_id in hidden else row.text.final,
            "prediction": predictions.get(row.text_id),
        }
        for row in rows
    ]


def predictions_for(project: Project, text_ids: Collection[int]) -> dict[int, Prediction]:
    found = Prediction.objects.filter(text__in=text_ids, version=project.active_version or 0)
    return {prediction.text_id: prediction for prediction in found}


def _annotators(project: Project) -> list[str]:
    has_label = Exists(Label.objects.filter(annotator=OuterRef("pk"), text__project=project))
    return list(User.objects.filter(has_label).order_by("username").values_list("username", flat=True))
