import time

from celery import shared_task
from celery.app.task import Task
from django.utils import timezone

from jobs import running
from jobs.models import Job

MOST_LET_PAST = 20  # Or a busy project would never get to its patient jobs.
LEFT_TO_ITS_MAKER = 1.0  # Seconds. A command makes a job and then claims it itself.


@shared_task(bind=True)
def run_job(task: Task, job_id: int) -> None:
    waiting = Job.objects.filter(state=Job.State.QUEUED).only("kind", "queue", "created_at").order_by("pk")
    with running.busy:
        if not (job := waiting.filter(pk=job_id).first()):
            return
        for _ in range(MOST_LET_PAST if getattr(job.definition, "patient", False) else 0):
            if not (other := waiting.filter(queue=job.queue).exclude(kind=job.kind).first()):
                break
            _run_when_due(other, task.request.hostname, LEFT_TO_ITS_MAKER)
        _run_when_due(job, task.request.hostname)


def _run_when_due(job: Job, worker: str, least_delay: float = 0) -> None:
    waited = abs((timezone.now() - job.created_at).total_seconds())
    time.sleep(max(0, max(getattr(job.definition, "delay", 0), least_delay) - waited))
    running.run(job.pk, worker)
