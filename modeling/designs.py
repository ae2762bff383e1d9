"""What a study is to compare, whether the project can run it, and the papers' own designs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings as install
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from augmentation import batches, paraphrasers
from jobs.errors import Refusal
from labeling.models import Project, Split
from modeling import dataset, training
from modeling.background import model_errors
from modeling.ml import ensembles, study
from modeling.ml.interface import Options
from modeling.ml.neural.settings import check

DEFAULT_METHODS = ("ca", "lsr", "wmix")
DEFAULT_COUNTS = (0, 1000, 2000, 3000, 4000, 5000)
MOST_ARMS = 500


@dataclass(frozen=True)
class Design:
    options: Options
    methods: Sequence[str]
    counts: Sequence[int]
    seeds: int

    @property
    def arms(self) -> list[study.Arm]:
        return study.arms(self.methods, self.counts, self.seeds)

    @model_errors()
    def require_possible(self, project: Project) -> None:
        """Refuses now what would otherwise fail hours into the study."""
        if not all(0 <= count <= batches.MAX_SAMPLES for count in self.counts):
            raise Refusal(_("A number of samples goes from 0 to %(most)s.") % {"most": batches.MAX_SAMPLES})
        if not 0 < len(study.arms(self.methods, self.counts, 1)) * self.seeds <= MOST_ARMS:
            raise Refusal(_("A study has from 1 to %(most)s trainings.") % {"most": MOST_ARMS})
        for member in study.members(self.options):
            check(member.settings)
        dataset.require_enough(project)
        dataset.require_test_labels(project)
        if self.options.model == "stacking":
            ensembles.require_enough_to_stack(project.scored(Split.VALIDATION).count())
        if "paraphrase" in self.methods:
            paraphrasers.require(project)


@model_errors()
def options_for(model: str, encoder: str = "", settings: dict[str, Any] | None = None) -> Options:
    """A study trains dozens of models, so `fast` is the quick one."""
    options = training.options_for(model, encoder, quick=model == "fast", settings=settings or {})
    if model != "fast" and not encoder and any(member.model == "fast" for member in study.members(options)):
        return training.options_for(model, settings={"fast.encoder": install.ENCODER, **options.settings})
    return options


@dataclass(frozen=True)
class Preset:
    title: StrOrPromise
    summary: StrOrPromise
    model: str
    methods: Sequence[str] = ()
    counts: Sequence[int] = ()
    seeds: int = 1

    @property
    def design(self) -> Design:
        return Design(options_for(self.model), self.methods, self.counts, self.seeds)


PRESETS = {
    "methods": Preset(
        gettext_lazy("Does augmentation help?"),
        gettext_lazy("CA, LSR and WMix on the default model, with three seeds."),
        "fast",
        DEFAULT_METHODS,
        DEFAULT_COUNTS,
        seeds=3,
    ),
    "table-1": Preset(
        gettext_lazy("The 2025 paper's Table 1"),
        gettext_lazy("AWD-LSTM with both forms of CA, LSR and WMix. It also draws Figures 3, 4 and 6."),
        "awd-lstm",
        ("ca", "ca-logit", "lsr", "wmix"),
        DEFAULT_COUNTS,
    ),
    "figure-5": Preset(
        gettext_lazy("The 2025 paper's Figure 5"),
        gettext_lazy("The stacking ensemble with CA, against paraphrases."),
        "stacking",
        ("ca", "paraphrase"),
        (1000, 2000, 3000),
    ),
    "models": Preset(
        gettext_lazy("The 2024 paper's models"),
        gettext_lazy("BERT, RoBERTa, AWD-LSTM, their four ensembles and the lower bound."),
        "stacking",
    ),
}
