from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from augmentation.concatenation import join
from jobs.models import Job
from labeling.dimensions import TOP
from labeling.models import Project, Text


class Batch(models.Model):
    class Method(models.TextChoices):
        UNION = "ca", _("Concatenation, union operator")
        LOGIT = "ca-logit", _("Concatenation, the paper's Eq. 3")
        PARAPHRASE = "paraphrase", _("Paraphrase")

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    method = models.CharField(max_length=12, choices=Method)
    requested = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class Sample(models.Model):
    """A generated training text. Samples are made in random order, so their ids are the order of an audit."""

    class Status(models.TextChoices):
        PENDING = "pending", _("To review")
        APPROVED = "approved", _("Approved")
        ACCEPTED = "accepted", _("Accepted after an audit")
        REJECTED = "rejected", _("Rejected")

    class Reason(models.TextChoices):
        CONTRADICTS = "contradicts", _("The parts contradict each other")
        REPEATS = "repeats", _("It repeats itself")
        UNREADABLE = "unreadable", _("It is not a readable biography")
        SCORES = "scores", _("The scores cannot be mended")
        OTHER = "other", _("Another reason")

    JUDGED = (Status.APPROVED, Status.REJECTED)  # An expert has read it.

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="samples")
    first = models.ForeignKey(Text, models.CASCADE, related_name="+")
    second = models.ForeignKey(Text, models.CASCADE, null=True, related_name="+")
    paraphrase = models.TextField(blank=True)
    parent_scores = models.JSONField()  # As they were when `generated` was worked out.
    generated = models.JSONField()
    revision = models.PositiveIntegerField(default=1)  # Rises when a parent's label changes.

    repeats = models.BooleanField(default=False)
    reopened = models.BooleanField(default=False)
    model_disputes = models.BooleanField(default=False)  # Modeling sets it.

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    coherent = models.BooleanField(null=True)
    scores_fit = models.BooleanField(null=True)
    corrections = models.JSONField(null=True)  # Tenths, with None where the generated score stands.
    reason = models.CharField(max_length=12, choices=Reason, blank=True)
    note = models.TextField(blank=True, max_length=2000)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # While pending, who holds it.
    touched_at = models.DateTimeField(null=True, db_index=True)  # When it was handed out, then when it was judged.

    class Meta:
        indexes = [models.Index(fields=["batch", "status"])]
        constraints = [
            models.CheckConstraint(condition=~Q(status="rejected", reason=""), name="a_rejection_has_a_reason")
        ]

    @property
    def parents(self) -> list[Text]:
        return [self.first, self.second] if self.second else [self.first]

    @property
    def text(self) -> str:
        return join(self.first.content, self.second.content) if self.second else self.paraphrase

    @property
    def scores(self) -> list[float]:
        corrections = self.corrections or [None] * len(self.generated)
        return [old if new is None else new / TOP for old, new in zip(self.generated, corrections, strict=True)]


class Paraphraser(models.Model):
    """The language-model server that a manager has chosen. Without this row no text leaves the machine."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="paraphraser")
    url = models.CharField(_("Address"), max_length=300, help_text=_("For Ollama, http://localhost:11434/v1"))
    model = models.CharField(_("Model"), max_length=200)
    api_key = models.CharField(_("API key"), max_length=500, blank=True)


class Answer(models.Model):
    """A paraphrase that nobody reviews, made for a study or for a training that names the method."""

    server = models.ForeignKey(Paraphraser, models.CASCADE, related_name="answers")
    text = models.ForeignKey(Text, models.CASCADE, related_name="+")
    turn = models.PositiveIntegerField()  # 0 for a text's first paraphrase.
    content = models.TextField()
    seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["server", "text", "turn"], name="one_answer_a_turn")]
