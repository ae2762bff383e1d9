import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from boards.sep import PERIODS, Selection
from jobs.errors import Refusal
from labeling.listing import NamedChoice
from labeling.models import Company, DirectorType, Gender, Project

PERIOD = re.compile(r"(\d{4})(?:\s*[-–—/]\s*(\d{4}))?", re.ASCII)
MOST_PERIODS = 12
ALL = [("", _("All"))]


class SelectionForm(forms.Form):
    """The filters of SEP, for the page, the API, the command and releases."""

    sector = forms.ChoiceField(label=_("Sector"), required=False)
    company = NamedChoice(queryset=Company.objects.none(), label=_("Company"), required=False, empty_label=_("All"))
    gender = forms.ChoiceField(label=_("Gender"), choices=ALL + Gender.choices, required=False)
    source = forms.ChoiceField(
        label=_("Scores"),
        choices=[("", _("Labels, else the model's")), ("model", _("The model's only"))],
        required=False,
    )
    periods = forms.CharField(label=_("Periods"), required=False, max_length=200)
    type = forms.MultipleChoiceField(
        label=_("Directors"), choices=DirectorType.choices, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, project: Project, data: Any) -> None:
        data = data.copy()
        data.setdefault("type", DirectorType.INDEPENDENT.value)
        data.setdefault("periods", ", ".join(f"{first}-{last}" for first, last in PERIODS))
        super().__init__(data)
        sectors = project.companies.exclude(sector="").order_by("sector").values_list("sector", flat=True).distinct()
        self.fields["sector"].choices = ALL + [(sector, sector) for sector in sectors]  # type: ignore[attr-defined]
        self.fields["company"].queryset = project.companies.order_by("search")  # type: ignore[attr-defined]

    def clean_periods(self) -> list[list[int]]:
        found = [
            PERIOD.fullmatch(part.strip()) for part in re.split("[,;]", self.cleaned_data["periods"]) if part.strip()
        ]
        periods = [[int(match[1]), int(match[2] or match[1])] for match in found if match]
        if len(periods) < len(found) or len(periods) > MOST_PERIODS or any(first > last for first, last in periods):
            raise forms.ValidationError(_("Write up to twelve periods, as in 2004-2007, 2008-2013."))
        return periods

    def selection(self) -> Selection:
        if not self.is_valid():
            raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in self.errors.items()))
        chosen = self.cleaned_data
        company = chosen["company"] and chosen["company"].pk
        return Selection(
            chosen["type"], chosen["gender"], chosen["sector"], company, bool(chosen["source"]), chosen["periods"]
        )
