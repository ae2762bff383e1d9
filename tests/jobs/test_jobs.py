from datetime import timedelta

import pytest
from django.utils import timezone

from jobs import kinds, recovery, running, tasks
from jobs.errors import Cancelled, Refusal
from jobs.models import Job, Worker
from tests.jobs import handlers

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _no_calls_yet():
    handlers.calls.clear()


@pytest.fixture
def published(monkeypatch):
    sent = []
    monkeypatch.setattr(kinds.current_app, "send_task", lambda name, arguments, queue: sent.append((arguments, queue)))
    return sent


@pytest.fixture
def worker():
    return Worker.objects.create(name="idle", queues="short,training", seen_at=timezone.now())


def age(job, **fields):
    Job.objects.filter(pk=job.pk).update(touched_at=timezone.now() - timedelta(minutes=5), **fields)


def test_message_carries_only_the_id_and_the_payload_is_dropped_afterwards(published):
    job = handlers.echo.enqueue(None, value="private")
    running.run(job.pk, "worker")
    job.refresh_from_db()
    assert published == [([job.pk], "short")]
    assert (job.state, job.result, job.payload) == ("done", "private", {})


def test_message_delivered_twice_is_done_once():
    job = handlers.echo.create(None, value=1)
    running.run(job.pk, "one")
    running.run(job.pk, "another")
    assert handlers.calls == [1]


def test_same_key_waits_once_and_can_wait_again_after_it_has_run(published):
    first, second = (handlers.echo.enqueue(None, key="k") for _ in range(2))
    running.run(first.pk, "worker")
    assert first == second != handlers.echo.enqueue(None, key="k")
    assert len(published) == 2


def test_ensuring_a_job_adds_one_only_when_none_is_waiting_for_that_project(published):
    for project_id in (1, 1, 2):
        handlers.echo.ensure(project_id)
    Job.objects.filter(project_id=1).update(state="running", attempts=1)
    handlers.echo.ensure(1)
    assert list(Job.objects.order_by("pk").values_list("project_id", flat=True)) == [1, 2, 1]


@pytest.mark.parametrize(
    ("how", "cause"),
    [("refusal", "Too few."), ("memory", "The worker ran out of memory."), ("disk", "No space left on device")],
)
def test_failure_has_a_readable_cause(how, cause):
    with pytest.raises(Refusal, match=cause):
        kinds.run_here(handlers.failing.create(None, how=how))
    assert Job.objects.get().state == "failed"


def test_cancelled_job_stops_at_its_next_report():
    running.run(handlers.interrupted.create(None).pk, "worker")
    assert (Job.objects.get().state, handlers.calls) == ("cancelled", [])


def test_job_outlives_a_broker_that_is_down(monkeypatch, worker):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(kinds.current_app, "send_task", refuse)
    assert handlers.echo.enqueue(None).state == "queued"


def test_lost_message_is_published_again_but_not_behind_a_busy_worker(published, worker):
    job = handlers.echo.create(None)
    age(job)
    with running.busy:
        recovery.sweep(worker)
    assert not published
    recovery.sweep(worker)
    assert published == [([job.pk], "short")]


def test_silent_worker_loses_its_job_and_cannot_finish_it(published, worker):
    job = handlers.echo.create(None)
    age(job, state="running", attempts=1)
    zombie = running.Work(Job.objects.get())
    recovery.sweep(worker)
    assert Job.objects.get().state == "queued"
    Job.objects.update(state="running", attempts=2)
    with pytest.raises(Cancelled), zombie.still_mine():
        pass


def test_job_that_keeps_killing_workers_fails(published, worker):
    age(handlers.echo.create(None), state="running", attempts=running.MAX_ATTEMPTS)
    recovery.sweep(worker)
    assert "ran out of memory" in Job.objects.get(state="failed").error
    assert not published


def test_gpu_job_falls_back_when_its_worker_is_gone(published, worker):
    job = handlers.echo.create(None, queue="gpu")
    age(job)
    recovery.sweep(worker)
    assert published == [([job.pk], "training")]


def test_other_jobs_of_its_queue_go_before_a_patient_one(monkeypatch):
    monkeypatch.setattr(tasks, "LEFT_TO_ITS_MAKER", 0)
    first, second = (handlers.patient.create(None, value=value) for value in ("first", "second"))
    handlers.echo.create(None, queue="training", value="of another queue")
    tasks.run_job.apply([first.pk]), tasks.run_job.apply([second.pk])
    assert handlers.calls == ["first", "asked for during first", "second"]


def test_patient_job_does_not_wait_for_ever(monkeypatch):
    monkeypatch.setattr(tasks, "LEFT_TO_ITS_MAKER", 0)
    handlers.endless.create(None)
    tasks.run_job.apply([handlers.patient.create(None, value="done").pk])
    assert handlers.calls == ["done"]
