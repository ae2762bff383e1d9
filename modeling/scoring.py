"""Filling the lower apps' tables with what the active model knows: predictions, priorities and doubts."""

import time

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext_lazy

from augmentation import review
from augmentation.models import Sample
from jobs.kinds import Kind
from jobs.models import Queue
from jobs.running import Watcher, Work
from labeling import bulk
from labeling.models import Membership, Project, Split, Text
from modeling import explanations, predictions, store, versions
from modeling.background import model_job, project_of, queue_for, relay
from modeling.ml.interface import Examples
from modeling.models import Run

CANDIDATES = 1500  # Unscored texts that are ranked for the queue; the others follow at random.
DISPUTE = 0.5  # Between the model's score and a sample's.
TURN_SECONDS = 15  # After this the rescoring goes to the back of its queue, to let a training through.


def activate(actor: Membership | Project, version: Run) -> None:
    project = versions.set_active(actor, version)
    explanations.start_ahead(project)
    start_catching_up(project)


def start_catching_up(project: Project) -> None:
    _start(catch_up, project)


def start_rescoring(project: Project) -> None:
    _start(rescore, project)


def _start(kind: Kind, project: Project) -> None:
    if version := versions.active(project):
        kind.ensure(project.pk, queue_for(version.name, Queue.TRAINING))


@model_job(gettext_lazy("Rescoring"))
def catch_up(work: Work) -> None:
    project = project_of(work)
    version = versions.require(project)
    _prioritise(project, version, work.report)
    explanations.start_ahead(project)
    _dispute_samples(project, version, work.report)
    start_rescoring(project)


@model_job(gettext_lazy("Rescoring"))
def rescore(work: Work) -> None:
    project = project_of(work)
    if not predictions.complete(versions.require(project), work.report, until=time.monotonic() + TURN_SECONDS):
        start_rescoring(project)


def _prioritise(project: Project, version: Run, report: Watcher) -> None:
    from modeling.ml import ranking  # Imports scikit-learn, which the web process does without.

    waiting = project.texts.filter(split=Split.TRAIN, label_count=0, flagged=False).order_by("draw")
    # A heavy model would need minutes for as many as the fast one.
    candidates = dict(
        waiting.values_list("pk", "content")[: CANDIDATES if version.name == "fast" else CANDIDATES // 10]
    )
    predictions.store_for(version, candidates, relay(report))
    rows = list(project.scored(Split.TRAIN).values_list("content", "final"))
    finals = np.array([final for _content, final in rows], np.float32).reshape(-1, len(project.keys))
    scored = Examples([content for content, _final in rows], finals)
    ranks = ranking.priorities(store.load(version), list(candidates.values()), scored)
    with transaction.atomic():
        project.texts.filter(label_count=0, split=Split.TRAIN, priority__gt=0).update(priority=0)
        bulk.update(Text, ["priority"], list(zip(ranks.tolist(), candidates, strict=True)))


def _dispute_samples(project: Project, version: Run, report: Watcher) -> None:
    """Only unreviewed samples are touched: flagging one after its review would bias the audit."""
    pending = review.samples(project).filter(status=Sample.Status.PENDING)
    samples = list(review.with_parents(pending))
    if not samples:
        return
    scores = store.load(version).predict([sample.text for sample in samples], relay(report))
    gaps = np.abs(scores - np.array([sample.generated for sample in samples])).max(axis=1)
    changed = [
        sample.pk for sample, gap in zip(samples, gaps, strict=True) if (gap >= DISPUTE) != sample.model_disputes
    ]
    for ids in bulk.chunks(changed):
        pending.filter(pk__in=ids).update(model_disputes=~F("model_disputes"))
