"""The choices of a training and of a study."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from augmentation.batches import MAX_SAMPLES, MAX_SEED
from augmentation.methods import METHODS
from labeling.models import Project
from modeling import studies, training, versions
from modeling.ml import registry
from modeling.ml.interface import Options

MODELS = [(name, name) for name in registry.MODELS]


class TrainingForm(forms.Form):
    model = forms.ChoiceField(
        label=_("Model"), choices=MODELS, help_text=_("Without a GPU, bert, roberta and awd-lstm take an hour or more.")
    )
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
    encoder = forms.CharField(
        label=_("Encoder"),
        max_length=300,
        required=False,
        help_text=_("A Hugging Face name or a folder on the worker."),
    )
    adapt = forms.BooleanField(label=_("First adapt the transformer to this project's texts"), required=False)
    corpus = forms.FileField(
        label=_("Corpus"),
        required=False,
        help_text=_("Plain UTF-8 text: general language for awd-lstm, your field's for bert and roberta."),
    )
    members = forms.TypedMultipleChoiceField(
        label=_("An ensemble's members"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["members"].choices = version_choices(project)  # type: ignore[attr-defined]


def run_choices(chosen: dict[str, Any]) -> dict[str, Any]:
    """The arguments of training.start()."""
    settings = {"adapt": True} if chosen.get("adapt") else {}
    options = training.options_for(chosen["model"], chosen.get("encoder", ""), seed=chosen["seed"], settings=settings)
    return {"options": options} | {
        name: chosen[name] for name in ("augment", "samples", "members", "corpus") if name in chosen
    }


def version_choices(project: Project) -> list[tuple[int | None, str]]:
    return [(version.number, version.title) for version in versions.usable(project)[:12]]


class StudyForm(forms.Form):
    model = forms.ChoiceField(label=_("Model"), choices=MODELS)
    methods = forms.MultipleChoiceField(
        label=_("Methods"),
        choices=[(name, name) for name in METHODS[1:]],
        initial=studies.DEFAULT_METHODS,
        widget=forms.CheckboxSelectMultiple,
    )
    counts = forms.CharField(
        label=_("Numbers of samples"), initial=", ".join(map(str, studies.DEFAULT_COUNTS)), max_length=200
    )
    seeds = forms.IntegerField(label=_("Seeds"), min_value=1, max_value=20, initial=3)

    def clean_counts(self) -> list[int]:
        counts = re.split(r"[,;\s]+", self.cleaned_data["counts"].strip(",; "))
        if not all(re.fullmatch(r"0|[1-9]\d*", count, re.ASCII) for count in counts):
            raise forms.ValidationError(_("Write whole numbers with no thousands separator, as in 0, 1000, 2000."))
        return [int(count) for count in counts]


def study_options(model: str, encoder: str = "", **more: Any) -> Options:
    """A study trains dozens of models, so `fast` is the quick one."""
    return training.options_for(model, encoder, quick=model == "fast", **more)


class ComparisonForm(forms.Form):
    numbers = forms.TypedMultipleChoiceField(label=_("Versions"), coerce=int, widget=forms.CheckboxSelectMultiple)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.fields["numbers"].choices = version_choices(project)  # type: ignore[attr-defined]
