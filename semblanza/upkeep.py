"""Hourly housekeeping: the daily backup, and clearing away what would otherwise grow without bound."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jobs import kinds
from jobs.models import Job, Queue, Worker
from jobs.running import Work
from labeling.models import Invitation, Prediction, Project
from modeling.models import Arm, Explanation, Run, Study
from semblanza import backups, installation

HOUR, DAY, MONTH = timedelta(hours=1), timedelta(days=1), timedelta(days=30)
MODEL_BYTES = 5 * 2**30
VERSIONS_WITH_RESULTS = 5
KEY = "hourly"


def start_if_due() -> None:
    last = tidy.latest(KEY)
    if last is None or (not last.is_open and last.created_at < timezone.now() - HOUR):
        tidy.enqueue(None, key=KEY)


@kinds.job(_("Housekeeping"), Queue.TRAINING)
def tidy(work: Work) -> None:
    now = timezone.now()
    Job.objects.filter(Q(finished_at__lt=now - MONTH) | Q(finished_at__lt=now - HOUR, state=Job.State.DONE)).delete()
    Worker.objects.filter(seen_at__lt=now - DAY).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).delete()
    installation.update_statistics()
    _clear_models()
    for project in Project.objects.all():
        _clear_results(project)
    for folder in ("scratch", "checkpoints"):
        for leftover in (settings.CACHE_DIR / folder).glob("*"):
            if datetime.fromtimestamp(leftover.stat().st_mtime, UTC) < now - 7 * DAY:
                shutil.rmtree(leftover, ignore_errors=True)
    if connection.vendor == "sqlite" and not any(f"{now:%Y-%m-%d}" in path.name for path in backups.copies("daily")):
        backups.keep_copy("daily")


def _clear_models() -> None:
    """The newest versions keep their files until they fill the allowance. Active and released ones always do."""
    needed = Q(number=F("project__active_version")) | Q(releases__isnull=False)
    spare = Run.objects.exclude(file="").exclude(pk__in=Run.objects.filter(needed).values("pk"))
    used = 0
    for pk, name in spare.order_by("-pk").values_list("pk", "file"):
        with suppress(FileNotFoundError):
            used += default_storage.size(name)
        if used > MODEL_BYTES and spare.filter(pk=pk).update(file=""):
            default_storage.delete(name)
    for run in Run.objects.exclude(corpus="").exclude(job__in=Job.objects.open()):
        run.corpus.delete()
    for study in Study.objects.exclude(corpus="").exclude(pk__in=Arm.objects.filter(seconds=None).values("study")):
        study.corpus.delete()


def _clear_results(project: Project) -> None:
    """Old versions' predictions and explanations, which are computed again if they are asked for."""
    newest = (
        project.runs.exclude(number=None).order_by("-number").values_list("number", flat=True)[:VERSIONS_WITH_RESULTS]
    )
    released = project.releases.exclude(version=None).values_list("version__number", flat=True)
    kept = set(filter(None, [*newest, *released, project.active_version]))
    Explanation.objects.filter(run__project=project).exclude(run__number__in=kept).delete()
    Prediction.objects.filter(text__project=project).exclude(version__in=kept).delete()
