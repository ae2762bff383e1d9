from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labeling.intake import columns
from labeling.intake.entries import DEFAULT_ANNOTATOR, Options
from labeling.models import Import


class OptionsForm(forms.Form):
    """A choice of role for each column that the preview shows. Columns with one header share it."""

    sheet = forms.ChoiceField(label=_("Sheet"), required=False)
    annotator = forms.CharField(
        label=_("Scores go under the name"),
        max_length=150,
        required=False,
        widget=forms.TextInput({"placeholder": DEFAULT_ANNOTATOR}),
    )

    def __init__(self, source: Import, data: Any = None) -> None:
        self.before, tables = Options(**source.options), source.report.get("tables", [])
        sheet = self.before.sheet or next((table["sheet"] for table in tables if table["sheet"]), "")
        super().__init__(data, initial={"annotator": self.before.annotator, "sheet": sheet})
        sheets = list(dict.fromkeys(source.report.get("sheets", [])))
        if len(sheets) > 1:
            self.fields["sheet"].choices = [("", "–")] * (not sheet) + [(name, name) for name in sheets]  # type: ignore[attr-defined]
        else:
            del self.fields["sheet"]
        choices = list(columns.choices(source.project.dimensions).items())
        for number, table in enumerate(tables):
            for position, (label, role) in enumerate(zip(table["columns"], table["roles"], strict=True)):
                field = forms.ChoiceField(label=label, choices=choices, initial=role, required=False)
                self.fields[f"column-{number}-{position}"] = field

    def columns_of(self, table: int) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(f"column-{table}-")]

    def options(self, *, skip_refused: bool) -> Options:
        given = self.cleaned_data
        sheet = given["sheet"] if "sheet" in self.changed_data else self.before.sheet
        fields = [field for field in self if field.name.startswith("column-") and given[field.name]]
        changed = [field for field in fields if field.name in self.changed_data]
        # Once one is changed, all that is on view counts as chosen: a guess must not shift under the user.
        chosen = {str(field.label): given[field.name] for field in (fields + changed if changed else [])}
        return Options(
            given["annotator"], sheet, {} if sheet != self.before.sheet else self.before.columns | chosen, skip_refused
        )

    def changes_the_preview(self) -> bool:
        return any(self.cleaned_data[name] for name in self.changed_data if name != "annotator")


class PageForm(forms.Form):
    file = forms.CharField(max_length=300, strip=False)
    page = forms.IntegerField(min_value=1, max_value=30_000)
