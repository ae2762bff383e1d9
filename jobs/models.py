from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

HEARTBEAT = timedelta(seconds=3)
SILENCE = timedelta(seconds=45)  # Longer than a write may wait for SQLite's lock.


class Queue(models.TextChoices):
    SHORT = "short", _("Short jobs")
    TRAINING = "training", _("Training")
    GPU = "gpu", _("GPU")


class JobQuerySet(models.QuerySet["Job"]):
    def open(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    """The truth about a piece of background work. A Celery message carries only its id."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    kind = models.CharField(max_length=200)  # The import path of a jobs.kinds.Kind.
    queue = models.CharField(max_length=10, choices=Queue)
    project_id = models.BigIntegerField(null=True)  # Projects live in an app above this one.
    key = models.CharField(max_length=200, blank=True)  # Jobs of one kind and key wait only once.
    payload = models.JSONField(default=dict)
    language = models.CharField(max_length=10, default="en")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    phase = models.CharField(max_length=100, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    touched_at = models.DateTimeField(default=timezone.now)  # The last publication, then the last heartbeat.
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "queue"]), models.Index(fields=["kind", "key", "state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "key"], condition=Q(state="queued", attempts=0) & ~Q(key=""), name="job_waits_once"
            )
        ]

    @property
    def is_open(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)

    @property
    def title(self) -> str:
        return str(getattr(self.definition, "title", self.kind))

    @property
    def definition(self) -> Any:
        """None for a job that another release left, of a kind that this one does not have."""
        try:
            return import_string(self.kind)
        except ImportError:
            return None

    @property
    def seconds(self) -> float | None:
        return ((self.finished_at or timezone.now()) - self.started_at).total_seconds() if self.started_at else None


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=timezone.now() - SILENCE)

    def serving(self, queue: str) -> "WorkerQuerySet":
        return self.alive().filter(queues__contains=queue)


class Worker(models.Model):
    name = models.CharField(max_length=200, unique=True)
    queues = models.CharField(max_length=100)  # Separated by commas.
    device = models.CharField(max_length=200, blank=True)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
