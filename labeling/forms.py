from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from labeling import projects
from labeling.dimensions import TOP, Colour, validate_key
from labeling.formatting import decimals
from labeling.models import Project, Role, Token


class JoinForm(UserCreationForm[Any]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _("Your labels are saved under this name. No spaces.")
        self.fields["password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields["password2"].help_text = ""


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.EXPERT)


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]


class NewProjectForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["name", "slug"]


class SettingsForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = projects.SETTINGS


class DimensionForm(forms.Form):
    key = forms.CharField(label=_("Key"), validators=[validate_key])
    name = forms.CharField(label=_("Name"), max_length=40)
    colour = forms.ChoiceField(label=_("Colour"), choices=[("", _("Automatic")), *Colour.choices], required=False)
    guideline = forms.CharField(
        label=_("Guideline"), max_length=1000, required=False, widget=forms.Textarea({"rows": 2})
    )


def dimension_forms(project: Project, data: Any) -> Any:
    """With spare rows and a way to remove one, for as long as the keys may change."""
    open_keys = not projects.has_fixed_keys(project)
    factory = forms.formset_factory(DimensionForm, extra=2 * open_keys, can_delete=open_keys, can_delete_extra=False)
    rows = [vars(row) | {"name": row.shown_name, "guideline": row.shown_guideline} for row in project.dimensions]
    formset = factory(data, initial=rows)
    for form in formset:
        form.fields["key"].disabled = not open_keys
    return formset


def edited_dimensions(project: Project, formset: Any) -> list[dict[str, str]]:
    """Only what was edited replaces the stored wording, which may be shown in translation."""
    stored = project.dimension_rows + [{}] * len(formset.forms)
    return [
        before | {field: form.cleaned_data[field] for field in form.changed_data}
        for form, before in zip(formset, stored, strict=False)
        if (before or form.has_changed()) and not form.cleaned_data.get("DELETE")
    ]


class RulingForm(forms.Form):
    """A score for each dimension, preset where the experts agree."""

    def __init__(self, project: Project, labels: list[list[int]], data: Any = None, prefix: str = "") -> None:
        super().__init__(data, auto_id=f"{prefix}-%s")
        choices = [("", "–"), *((tenth, decimals(tenth / TOP, 1)) for tenth in range(TOP + 1))]
        for position, dimension in enumerate(project.dimensions):
            given = {tenths[position] for tenths in labels}
            self.fields[f"d{position}"] = forms.TypedChoiceField(
                choices=choices,
                coerce=int,
                initial=given.pop() if len(given) == 1 else "",
                widget=forms.Select({"aria-label": dimension.shown_name}),
            )
