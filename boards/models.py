from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from jobs.models import Job
from labeling.models import Project
from modeling.models import Run


class Release(models.Model):
    """A published panel. It stores its results, not the way to them, so no later change can move them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=100)
    version = models.ForeignKey(Run, models.PROTECT, null=True, related_name="releases")
    selection = models.JSONField()  # A boards.sep.Selection.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    market = models.JSONField(null=True)  # None until it is frozen.
    dimension_rows = models.JSONField()
    erased_rows = models.PositiveIntegerField(default=0)  # Erasing a person's data is the one thing that reaches in.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_release_a_name")]

    @property
    def is_frozen(self) -> bool:
        return self.market is not None


class FrozenTable(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="tables")
    name = models.CharField(max_length=20)
    columns = models.JSONField()
    notes = models.JSONField()
    rows = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "name"], name="one_table_a_name")]
