"""Declares a function as background work, and starts it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from celery import current_app
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone, translation
from django_stubs_ext import StrOrPromise

from jobs import running
from jobs.errors import Refusal
from jobs.models import Job, Queue

logger = logging.getLogger(__name__)

Handler = Callable[..., Any]


@dataclass(frozen=True)
class Kind:
    """A handler takes the `Work` and the payload's items, and returns JSON. It may be run again after a crash."""

    handler: Handler
    title: StrOrPromise
    queue: str
    delay: float = 0  # Seconds that it stays waiting, so that a burst of requests for it makes one job.
    patient: bool = False  # Many are asked for at once, so the queue's other jobs go before each.

    @property
    def name(self) -> str:
        return f"{self.handler.__module__}.{self.handler.__name__}"

    def create(
        self, project_id: int | None, *, key: str = "", user: User | None = None, queue: str = "", **payload: Any
    ) -> Job:
        """Writes the job's row, or finds the one with this key that is still waiting."""
        fields = {
            "queue": queue or self.queue,
            "project_id": project_id,
            "payload": payload,
            "created_by": user,
            "language": translation.get_language() or "en",
        }
        if not key:
            return Job.objects.create(kind=self.name, **fields)
        return Job.objects.get_or_create(**self._waiting(key), defaults=fields)[0]

    def enqueue(self, project_id: int | None, **arguments: Any) -> Job:
        """Hands the job to the workers once the current transaction has committed."""
        asked_at = timezone.now()
        job = self.create(project_id, **arguments)
        if job.created_at >= asked_at:
            transaction.on_commit(lambda: publish(job))
        return job

    def ensure(self, project_id: int, queue: str = "") -> None:
        """Sees to it that one such job is waiting for the project. Cheap when one is, as every save asks."""
        waiting = self._waiting(str(project_id))
        conditions = " AND ".join(f'"{column}" = %({column})s' for column in waiting)
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT 1 FROM jobs_job WHERE {conditions}", waiting)
            found = cursor.fetchone()
        if not found:
            self.enqueue(project_id, key=str(project_id), queue=queue)

    def latest(self, key: str) -> Job | None:
        return Job.objects.filter(kind=self.name, key=key).last()

    def _waiting(self, key: str) -> dict[str, Any]:
        return {"kind": self.name, "key": key, "state": Job.State.QUEUED.value, "attempts": 0}


def job(
    title: StrOrPromise, queue: str = Queue.SHORT, delay: float = 0, *, patient: bool = False
) -> Callable[[Handler], Kind]:
    return lambda handler: Kind(handler, title, queue, delay, patient)


def publish(job: Job) -> None:
    try:
        current_app.send_task("jobs.tasks.run_job", [job.pk], queue=job.queue)
    except Exception as error:  # Each transport has its own. The row is safe, and the sweeper publishes it again.
        logger.warning("The broker did not take job %s: %s", job.pk, error)


def run_here(job: Job, watch: running.Watcher | None = None) -> Any:
    """Does a job in this process, as commands do. Returns its result, or raises its cause."""
    running.run(job.pk, "command", watch, last_attempt=True)
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise Refusal(job.error or job.get_state_display())
    return job.result


def cancel(job: Job) -> None:
    """A running job stops at its next report of progress."""
    Job.objects.filter(pk=job.pk).open().update(state=Job.State.CANCELLED, payload={}, finished_at=timezone.now())
