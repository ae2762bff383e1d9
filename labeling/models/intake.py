"""What was imported and merged, kept so that it can be undone."""

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jobs.models import Job
from labeling.models.corpus import Biography, Company, Director
from labeling.models.projects import Project
from labeling.models.scoring import Label


class Ledger(models.Model):
    """Counts the changes to a project's corpus, so that a plan made outside a transaction is known to still hold."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    revision = models.BigIntegerField(default=0)
    searched_revision = models.BigIntegerField(default=0)  # The one at which aliases were last looked for.


class Import(models.Model):
    """Files that come in together or not at all."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Not imported yet")
        DONE = "done", _("Imported")
        UNDONE = "undone", _("Undone")

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    files = models.JSONField(default=list)  # Their names. The files themselves are kept only while it is a draft.
    options = models.JSONField(default=dict)  # The fields of intake.entries.Options.
    counts = models.JSONField(default=dict)
    report = models.JSONField(default=dict)  # Notes by row and, while it is a draft, the preview.
    journal = models.JSONField(default=dict)  # The ids of the labels and companies added, and the biographies met.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.project.slug, self.pk])

    @property
    def title(self) -> str:
        return ", ".join(self.files[:2]) + (f" (+{len(self.files) - 2})" if len(self.files) > 2 else "")

    @property
    def is_busy(self) -> bool:
        return self.job is not None and self.job.is_open


class Correction(models.Model):
    """What an import changed in one biography, company or label. It is erased with that row."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="corrections")
    biography = models.ForeignKey(Biography, models.CASCADE, null=True, related_name="+")
    company = models.ForeignKey(Company, models.CASCADE, null=True, related_name="+")
    label = models.ForeignKey(Label, models.CASCADE, null=True, related_name="+")
    before = models.JSONField()


class Pair(models.Model):
    """About directors or about companies: one of these two is set."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    director = models.ForeignKey(Director, models.CASCADE, null=True, related_name="+")
    company = models.ForeignKey(Company, models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True

    @property
    def kind(self) -> str:
        return "director" if self.director_id else "company"


class Proposal(Pair):
    """Two names that may be one. A dismissed proposal is kept, so that it is not made again."""

    class Reason(models.TextChoices):
        SHORTER = "shorter", _("One name is a shorter form of the other")
        SPELLING = "spelling", _("The names differ by a letter or two")
        TEXT = "text", _("Similar names with nearly the same biography")

    other_director = models.ForeignKey(Director, models.CASCADE, null=True, related_name="+")
    other_company = models.ForeignKey(Company, models.CASCADE, null=True, related_name="+")
    reason = models.CharField(max_length=10, choices=Reason)
    dismissed = models.BooleanField(default=False)

    @property
    def entries(self) -> list[Director | Company]:
        return [entry for entry in (self.director, self.other_director, self.company, self.other_company) if entry]


class Merge(Pair):
    """`absorbed` is the row that was deleted, and `before` is how the one that stays was."""

    absorbed = models.JSONField()
    before = models.JSONField()
    biographies = models.JSONField()  # The ids of those that were moved.
    inherited = models.JSONField(default=list)  # The ids of earlier merges into the absorbed row.
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
