"""Experts' work on texts, and what a model says of them."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labeling.models.corpus import Text


class Scored(models.Model):
    tenths = models.JSONField()  # A whole number from 0 to 10 for each dimension.
    saved_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        abstract = True

    @property
    def scores(self) -> list[float]:
        return [tenth / 10 for tenth in self.tenths]


class Label(Scored):
    """One expert's current scores for one text."""

    text = models.ForeignKey(Text, models.PROTECT, related_name="labels", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="labels")
    revision = models.PositiveIntegerField(default=1)
    assisted = models.BooleanField(default=False)  # A suggestion was on view.
    imported = models.BooleanField(default=False)  # It came from a file, not from the desk or the API.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "annotator"], name="one_label_an_expert")]


class PastLabel(Scored):
    """A revision that a later one replaced."""

    label = models.ForeignKey(Label, models.CASCADE, related_name="past")
    revision = models.PositiveIntegerField()
    assisted = models.BooleanField()
    imported = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["label", "revision"], name="one_row_a_revision")]


class Ruling(Scored):
    """A manager's settlement of a disagreement. It leaves the experts' labels as they are."""

    text = models.OneToOneField(Text, models.PROTECT, related_name="ruling")
    manager = models.ForeignKey(User, models.PROTECT, related_name="+")


class Lease(models.Model):
    """Holds a text for one expert. The database allows a text only one."""

    text = models.OneToOneField(Text, models.CASCADE, related_name="lease")
    user = models.ForeignKey(User, models.CASCADE, related_name="leases")
    expires_at = models.DateTimeField()


class Skip(models.Model):
    text = models.ForeignKey(Text, models.CASCADE, related_name="skips", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="skips")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "user"], name="one_skip_an_expert")]


class Flag(models.Model):
    """Keeps a text out of the queue until a manager clears it."""

    class Reason(models.TextChoices):
        TOO_LITTLE = "too-little", _("Too little information")
        WRONG_TEXT = "wrong-text", _("Wrong text")

    text = models.ForeignKey(Text, models.CASCADE, related_name="flags")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=12, choices=Reason)
    note = models.TextField(blank=True, max_length=2000)
    at = models.DateTimeField(default=timezone.now)


class Prediction(models.Model):
    """A model version's scores for a text. Modeling fills this table."""

    text = models.ForeignKey(Text, models.CASCADE, related_name="predictions", db_index=False)
    version = models.PositiveIntegerField()
    scores = models.JSONField()
    interval = models.JSONField(null=True)  # The low and the high ends, 90% nominal.
    unfamiliar = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "version"], name="one_prediction_a_version")]
        indexes = [models.Index(fields=["version", "text", "scores"], name="scores_of_a_version")]  # For SEP.
