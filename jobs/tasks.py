from celery import shared_task
from celery.app.task import Task

from jobs import running


@shared_task(bind=True)
def run_job(task: Task, job_id: int) -> None:
    with running.busy:
        running.run(job_id, task.request.hostname)
