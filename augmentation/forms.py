from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from augmentation.batches import MAX_SAMPLES, MAX_SEED
from augmentation.models import Batch, Paraphraser, Sample
from augmentation.review import Verdict
from labeling.dimensions import TOP
from labeling.models import Project


class BatchForm(forms.Form):
    count = forms.IntegerField(label=_("Samples"), min_value=1, max_value=MAX_SAMPLES, initial=300)
    method = forms.ChoiceField(
        label=_("Method"),
        choices=Batch.Method.choices,
        help_text=_("The union, a + b − ab, keeps a strong score when the other part has none. Eq. 3 loses it."),
    )
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=MAX_SEED, initial=0)


class ParaphraserForm(forms.ModelForm[Paraphraser]):
    class Meta:
        model = Paraphraser
        fields = ["url", "model", "api_key"]
        widgets = {"api_key": forms.PasswordInput({"autocomplete": "new-password"})}


class VerdictForm(forms.Form):
    revision = forms.IntegerField()
    coherent = forms.TypedChoiceField(choices=[("yes", ""), ("no", "")], coerce="yes".__eq__)
    scores_fit = forms.TypedChoiceField(choices=[("yes", ""), ("no", "")], coerce="yes".__eq__)
    reason = forms.ChoiceField(choices=Sample.Reason.choices, required=False)
    note = forms.CharField(max_length=2000, required=False)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.sliders = [f"d{position}" for position in range(len(project.keys))]
        for name in self.sliders:
            self.fields[name] = forms.IntegerField(min_value=0, max_value=TOP, required=False)

    def verdict(self) -> Verdict:
        answers = dict(self.cleaned_data)
        return Verdict(corrections=[answers.pop(name) for name in self.sliders], **answers)
