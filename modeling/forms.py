"""The choices of a training and of a study."""

import re
import shlex
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from augmentation.batches import MAX_SAMPLES, MAX_SEED
from augmentation.methods import METHODS
from jobs.errors import Refusal
from labeling.models import Project
from modeling import designs, training, versions
from modeling.ml import registry
from modeling.ml.interface import ModelError
from modeling.ml.neural.settings import parse

MODELS = [(name, name) for name in registry.MODELS]


def read_settings(text: str) -> dict[str, Any]:
    try:
        settings = dict(map(parse, shlex.split(text)))
    except (ModelError, ValueError) as error:
        raise forms.ValidationError(_("Write each setting as NAME=VALUE, with spaces between them.")) from error
    if any(name.endswith("corpus") for name in settings):  # It would read any file that the worker can.
        raise forms.ValidationError(_("Upload a corpus instead of naming its file."))
    return settings


class ModelChoices(forms.Form):
    model = forms.ChoiceField(
        label=_("Model"), choices=MODELS, help_text=_("Without a GPU, bert, roberta and awd-lstm take an hour or more.")
    )
    encoder = forms.CharField(
        label=_("Encoder"),
        max_length=300,
        required=False,
        help_text=_("A Hugging Face name or a folder on the worker."),
    )
    settings = forms.CharField(
        label=_("Model settings"),
        max_length=1000,
        required=False,
        help_text=_("For bert, roberta and awd-lstm, as in: epochs=4 rate=3e-5"),
    )
    corpus = forms.FileField(
        label=_("Corpus"),
        required=False,
        help_text=_("Plain UTF-8 text: general language for awd-lstm, your field's for bert and roberta."),
    )

    def clean_settings(self) -> dict[str, Any]:
        return read_settings(self.cleaned_data["settings"])


class TrainingForm(ModelChoices):
    field_order = ["model", "augment", "samples", "seed", "encoder", "settings", "adapt", "corpus"]

    augment = forms.ChoiceField(
        label=_("Samples"), choices=[("", _("The reviewed ones")), *((name, name) for name in METHODS)], required=False
    )
    samples = forms.IntegerField(
        label=_("How many"),
        min_value=0,
        max_value=MAX_SAMPLES,
        required=False,
        help_text=_("With a method, they are generated anew and nobody reviews them."),
    )
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=MAX_SEED, initial=0)
    adapt = forms.BooleanField(label=_("First adapt the transformer to this project's texts"), required=False)
    members = forms.TypedMultipleChoiceField(
        label=_("An ensemble's members"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["members"].choices = version_choices(project)  # type: ignore[attr-defined]


def run_choices(chosen: dict[str, Any]) -> dict[str, Any]:
    """The arguments of training.start()."""
    settings = chosen.get("settings", {}) | ({"adapt": True} if chosen.get("adapt") else {})
    options = training.options_for(chosen["model"], chosen.get("encoder", ""), seed=chosen["seed"], settings=settings)
    return {"options": options} | {
        name: chosen[name] for name in ("augment", "samples", "members", "corpus") if name in chosen
    }


def version_choices(project: Project) -> list[tuple[int | None, str]]:
    return [(version.number, version.title) for version in versions.usable(project)[:12]]


class StudyForm(ModelChoices):
    methods = forms.MultipleChoiceField(
        label=_("Methods"),
        choices=[(name, name) for name in METHODS[1:]],
        initial=designs.DEFAULT_METHODS,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    counts = forms.CharField(
        label=_("Numbers of samples"), initial=", ".join(map(str, designs.DEFAULT_COUNTS)), max_length=200
    )
    seeds = forms.IntegerField(label=_("Seeds"), min_value=1, max_value=20, initial=3)

    def __init__(self, project: Project, data: Any, files: Any = None) -> None:
        super().__init__(data, files)
        self.project = project
        self.fields["model"].help_text = ""  # The estimate says more.

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("model", "methods", "counts", "seeds")]

    def further_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("encoder", "settings", "corpus")]

    def clean(self) -> None:
        try:
            if not self.errors:
                study_design(self.cleaned_data).require_possible(self.project)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def clean_counts(self) -> list[int]:
        counts = re.split(r"[,;\s]+", self.cleaned_data["counts"].strip(",; "))
        if not all(re.fullmatch(r"0|[1-9]\d*", count, re.ASCII) for count in counts):
            raise forms.ValidationError(_("Write whole numbers with no thousands separator, as in 0, 1000, 2000."))
        return [int(count) for count in counts]


def study_design(chosen: dict[str, Any]) -> designs.Design:
    options = designs.options_for(chosen["model"], chosen.get("encoder", ""), chosen.get("settings"))
    return designs.Design(options, chosen["methods"], chosen["counts"], chosen["seeds"])


class ComparisonForm(forms.Form):
    numbers = forms.TypedMultipleChoiceField(label=_("Versions"), coerce=int, widget=forms.CheckboxSelectMultiple)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.fields["numbers"].choices = version_choices(project)  # type: ignore[attr-defined]
