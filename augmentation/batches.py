"""Generating a batch of samples for review."""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from augmentation import paraphrasers, signals
from augmentation.concatenation import OPERATORS, draw_pairs
from augmentation.methods import paraphrases
from augmentation.models import Batch, Sample
from jobs import kinds
from jobs.errors import Refusal
from jobs.models import Queue
from jobs.running import Work
from labeling import audit
from labeling.models import Membership, Project, Split, Text
from labeling.signals import announce

MAX_SAMPLES = 20_000
MAX_SEED = 2**31 - 1
SHARED_WORDS = 0.6  # Of the shorter part's long words.


def parents(project: Project) -> QuerySet[Text]:
    """Scored training texts, in an order that is the same on any install."""
    return project.scored(Split.TRAIN).order_by("digest")


@transaction.atomic
def start(member: Membership, method: str, count: int, seed: int) -> Batch:
    project = member.project
    if parents(project).order_by().values("group").distinct()[:2].count() < 2:
        raise Refusal(_("Samples are made from scored training biographies. Score those of two directors first."))
    if method == Batch.Method.PARAPHRASE:
        paraphrasers.require(project)
    batch = Batch.objects.create(project=project, method=method, requested=count, seed=seed)
    queue = Queue.TRAINING if method == Batch.Method.PARAPHRASE else Queue.SHORT
    batch.job = generate.enqueue(project.pk, user=member.user, queue=queue, batch_id=batch.pk)
    batch.save()
    audit.record(member, gettext_noop("Asked for %(count)s samples by %(method)s"), count=count, method=method)
    return batch


@kinds.job(gettext_lazy("Generating samples"))
def generate(work: Work, batch_id: int) -> None:
    batch = Batch.objects.select_related("project").get(pk=batch_id)
    texts = list(parents(batch.project))
    missing = batch.requested - batch.samples.count()  # A job that was interrupted goes on where it stopped.
    if batch.method == Batch.Method.PARAPHRASE:
        _paraphrase(work, batch, texts, missing)
    else:
        samples = _concatenations(batch, texts, missing)
        if missing and not samples:
            raise Refusal(_("Every pair of scored training biographies has been used. Score some more first."))
        with work.still_mine():
            Sample.objects.bulk_create(samples)
    announce(signals.samples_made, batch.project)


@transaction.atomic
def delete(member: Membership, batch: Batch) -> None:
    if batch.samples.filter(status__in=Sample.JUDGED).exists():
        raise Refusal(_("Experts have reviewed samples of this batch, so it is kept."))
    if batch.job:
        kinds.cancel(batch.job)
    audit.record(member, gettext_noop("Deleted batch %(batch)s"), batch=batch.pk)
    batch.delete()


def combined(method: str, parent_scores: list[list[float]]) -> list[float]:
    return OPERATORS[method](*parent_scores).round(6).tolist() if method in OPERATORS else parent_scores[0]


def _concatenations(batch: Batch, texts: list[Text], count: int) -> list[Sample]:
    position = {text.pk: index for index, text in enumerate(texts)}
    earlier = Sample.objects.filter(batch__project=batch.project, batch__method=batch.method)
    taken = [(position[a], position[b]) for a, b in earlier.values_list("first", "second") if {a, b} <= position.keys()]
    samples = []
    for a, b in draw_pairs([text.group for text in texts], count, batch.seed, taken):
        scores: list[Any] = [texts[a].final, texts[b].final]
        samples.append(
            Sample(
                batch=batch,
                first=texts[a],
                second=texts[b],
                parent_scores=scores,
                generated=combined(batch.method, scores),
                repeats=_repeats(texts[a], texts[b]),
            )
        )
    return samples


def _repeats(first: Text, second: Text) -> bool:
    shorter, longer = sorted(
        ({word for word in text.search.split() if len(word) > 3} for text in (first, second)), key=len
    )
    return len(shorter & longer) >= SHARED_WORDS * max(len(shorter), 5)


def _paraphrase(work: Work, batch: Batch, texts: list[Text], count: int) -> None:
    ask, done = paraphrasers.rewriter(paraphrasers.require(batch.project)), batch.requested - count

    def rewrite(text: str, turn: int) -> str:
        """A batch with another seed gets other words."""
        return ask(text, int(np.random.default_rng([batch.seed, turn]).integers(MAX_SEED)))

    contents, scores = [text.content for text in texts], [text.final or [] for text in texts]
    for made in paraphrases(contents, scores, batch.requested, batch.seed, rewrite, start=done):
        parent, done = texts[made.parents[0]], done + 1
        with work.still_mine():
            Sample.objects.create(
                batch=batch,
                first=parent,
                paraphrase=made.text,
                parent_scores=[parent.final],
                generated=parent.final,
                repeats=made.text == parent.content,
            )
        work.report(_("Paraphrasing"), done, batch.requested)
