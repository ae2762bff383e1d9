import time

from celery import shared_task
from celery.app.task import Task
from django.utils import timezone

from jobs import running
from jobs.models import Job


@shared_task(bind=True)
def run_job(task: Task, job_id: int) -> None:
    with running.busy:
        if job := Job.objects.filter(pk=job_id, state=Job.State.QUEUED).only("kind", "created_at").first():
            waited = abs((timezone.now() - job.created_at).total_seconds())
            time.sleep(max(0, getattr(job.definition, "delay", 0) - waited))
            running.run(job_id, task.request.hostname)
