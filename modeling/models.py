from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from jobs.models import Job
from labeling.models import Project, Text
from modeling.ml.study import Arm as Planned


class RunManager(models.Manager["Run"]):
    def get_queryset(self) -> models.QuerySet["Run"]:
        return super().get_queryset().defer("snapshot")


class Run(models.Model):
    """One training. Once it has a `number` it is a model version, and never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    options = models.JSONField()  # A modeling.ml.interface.Options.
    augment = models.CharField(max_length=12, blank=True)  # Empty for the reviewed samples.
    samples = models.PositiveIntegerField(default=0)
    members = models.JSONField(default=list)  # An ensemble's version numbers.
    corpus = models.FileField(upload_to="corpora", blank=True)  # Plain text to adapt a language model on.
    losses = models.JSONField(default=list)  # Step, training loss and validation loss.

    number = models.PositiveIntegerField(null=True)
    file = models.FileField(upload_to="models", blank=True)  # Emptied when an old version is cleared away.
    labels = models.PositiveIntegerField(default=0)
    digest = models.CharField(max_length=64, blank=True)  # Of the snapshot's labels and samples.
    started_at = models.DateTimeField(null=True)
    last_label_id = models.BigIntegerField(null=True)  # Labels with a higher id came after it started.
    seconds = models.FloatField(null=True)
    metrics = models.JSONField(default=dict)  # For "validation" and "test", where they had labels.
    rival = models.JSONField(null=True)  # The version that was active, and its error on the same validation texts.
    notes = models.JSONField(default=list)
    environment = models.JSONField(default=dict)
    snapshot = models.JSONField(null=True)  # See modeling.dataset.

    objects = RunManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")]

    @property
    def name(self) -> str:
        return self.options["model"]

    @property
    def uses_unreviewed_samples(self) -> bool:
        return bool(self.augment and self.samples) or bool(self.environment.get("unreviewed_members"))

    @property
    def title(self) -> str:
        kind = _("%(model)s, quick") % {"model": self.name} if self.options["quick"] else self.name
        return f"v{self.number} · {kind}" if self.number else kind


class Explanation(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="explanations")
    text = models.ForeignKey(Text, models.CASCADE, related_name="+")
    shap = models.JSONField()  # "spans", and for each dimension "base", "prediction" and a row of "values".

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "text"], name="one_explanation_a_version")]


class Analysis(models.Model):
    """The latest result of a slow question about a project, or about one version."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="analyses")
    name = models.CharField(max_length=40)
    result = models.JSONField()
    made_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_analysis_a_name")]


class Confirmation(models.Model):
    """An expert looked again at a final score that the model disputes, and stands by it."""

    text = models.OneToOneField(Text, models.CASCADE, related_name="+")
    final = models.JSONField()


class Study(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    created_at = models.DateTimeField(default=timezone.now)
    options = models.JSONField()
    plan = models.JSONField()  # "methods", "counts" and "seeds", and any "paraphraser" or "corpus".
    corpus = models.FileField(upload_to="corpora", blank=True)
    digest = models.CharField(max_length=64)
    results = models.JSONField(default=list)
    comparison = models.JSONField(default=list)  # Of an ensemble's members and all their ensembles.
    snapshot = models.JSONField()


class Arm(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="arms")
    augment = models.CharField(max_length=12)
    samples = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    seconds = models.FloatField(null=True)
    outcome = models.JSONField(null=True)

    @property
    def planned(self) -> Planned:
        return Planned(self.augment, self.samples, self.seed)
