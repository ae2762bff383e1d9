"""Brokers lose messages and workers die. Every worker sweeps up after both."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from jobs.kinds import publish
from jobs.models import SILENCE, Job, Queue, Worker
from jobs.running import MAX_ATTEMPTS, busy

UNANSWERED = timedelta(seconds=10)


def sweep(worker: Worker) -> None:
    now = timezone.now()
    release(Job.objects.filter(touched_at__lt=now - SILENCE))
    waiting = Job.objects.filter(state=Job.State.QUEUED, touched_at__lt=now - UNANSWERED)
    if waiting.filter(queue=Queue.GPU).exists() and not Worker.objects.serving(Queue.GPU).exists():
        waiting.filter(queue=Queue.GPU).update(queue=Queue.TRAINING)
    # Behind a busy worker a job waits for good reason, and more messages would only pile up.
    if busy.acquire(blocking=False):
        try:
            release(Job.objects.filter(worker=worker.name))  # It died over these, or could not record their end.
            for job in waiting.filter(queue__in=worker.queues.split(",")).order_by("pk"):
                if waiting.filter(pk=job.pk).update(touched_at=now):
                    publish(job)
        finally:
            busy.release()


def release(abandoned: QuerySet[Job]) -> None:
    """Puts jobs whose worker is gone back in their queue, unless they keep killing workers."""
    for job in abandoned.filter(state=Job.State.RUNNING):
        unchanged = abandoned.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)
        if job.attempts >= MAX_ATTEMPTS:
            with translation.override(job.language):
                cause = _("The process doing this was stopped, or ran out of memory or disk space.")
            unchanged.update(state=Job.State.FAILED, error=cause, payload={}, finished_at=timezone.now())
        elif unchanged.update(state=Job.State.QUEUED, touched_at=timezone.now()):
            publish(job)
