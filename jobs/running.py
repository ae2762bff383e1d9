"""Claims a job, does it and records how it ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from jobs.errors import Cancelled, Refusal
from jobs.models import HEARTBEAT, Job

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
SECONDS_BETWEEN_REPORTS = 0.5
SECONDS_WORTH_LOGGING = 3

busy = threading.Lock()
"""Held while this process does a job."""

Watcher = Callable[[str, int, int], None]


class Work:
    """A handler's view of its job."""

    def __init__(self, job: Job, watch: Watcher | None = None) -> None:
        self.job = job
        self._watch = watch
        self._reported_at = 0.0

    def report(self, phase: str, done: int, total: int) -> None:
        """Shows progress. Raises Cancelled when the job is no longer this worker's to do."""
        if self._watch:
            self._watch(phase, done, total)
        if time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            if not self.update(phase=phase, done=done, total=total):
                raise Cancelled

    @contextmanager
    def still_mine(self) -> Iterator[None]:
        """A transaction that happens only if the job has been neither cancelled nor taken over."""
        with transaction.atomic():
            if not self.update():
                raise Cancelled
            yield

    def update(self, **fields: Any) -> bool:
        # The attempt's number fences off a worker that was given up for dead.
        mine = Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempts=self.job.attempts)
        return bool(mine.update(touched_at=timezone.now(), **fields))


def run(job_id: int, worker: str, watch: Watcher | None = None, *, last_attempt: bool = False) -> None:
    """Does nothing if the job is not waiting, so a message delivered twice is harmless."""
    now = timezone.now()
    attempts = MAX_ATTEMPTS if last_attempt else F("attempts") + 1
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if not waiting.update(state=Job.State.RUNNING, worker=worker, attempts=attempts, started_at=now, touched_at=now):
        return
    work = Work(Job.objects.get(pk=job_id), watch)
    with translation.override(work.job.language), repeating(work.update):
        outcome = _attempt(work)
    # A payload may hold a pasted text, which is not to be kept.
    if outcome and work.update(payload={}, finished_at=timezone.now(), **outcome) and not last_attempt:
        seconds, error = work.job.seconds or 0, outcome.get("error", "")
        level = logging.WARNING if error else logging.INFO if seconds > SECONDS_WORTH_LOGGING else logging.DEBUG
        logger.log(level, "Job %s (%s) took %.1f s: %r", job_id, work.job.kind, seconds, error or "done")


def _attempt(work: Work) -> dict[str, Any]:
    try:
        return {"state": Job.State.DONE, "result": import_string(work.job.kind).handler(work, **work.job.payload)}
    except Cancelled:
        return {}
    except KeyboardInterrupt:
        work.update(state=Job.State.CANCELLED, payload={}, finished_at=timezone.now())
        raise
    except Refusal as refusal:
        cause = str(refusal)
    except MemoryError:
        cause = _("The worker ran out of memory.")
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError):
            connection.close()
            if work.job.attempts < MAX_ATTEMPTS:
                raise  # The database was restarted, locked or full. The sweeper gives the job another attempt.
        logger.exception("Job %s (%s) failed", work.job.pk, work.job.kind)
        cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
    return {"state": Job.State.FAILED, "error": cause}


@contextmanager
def repeating(beat: Callable[[], object]) -> Iterator[None]:
    """Calls `beat` every few seconds on a thread of its own, through outages of the database."""
    stopped = threading.Event()

    def loop() -> None:
        while not stopped.wait(HEARTBEAT.total_seconds()):
            try:
                beat()
            except Exception as error:
                logger.warning("A heartbeat failed: %s", error)
                connection.close()
        connection.close()

    threading.Thread(target=loop, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
