"""Generating a batch of samples for review."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from augmentation import signals
from augmentation.concatenation import OPERATORS, draw_pairs
from augmentation.methods import Paraphraser as Rewrite
from augmentation.methods import paraphrases
from augmentation.models import Batch, Paraphraser, Sample
from augmentation.paraphrase import Endpoint, paraphrase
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
    return project.texts.filter(split=Split.TRAIN, label_count__gt=0).order_by("digest")


@transaction.atomic
def start(member: Membership, method: str, count: int, seed: int) -> Batch:
    project = member.project
    if parents(project).order_by().values("group").distinct()[:2].count() < 2:
        raise Refusal(_("Samples are made from scored training biographies. Score those of two directors first."))
    if method == Batch.Method.PARAPHRASE:
        rewriter(project)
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


def rewriter(project: Project) -> Rewrite:
    server = Paraphraser.objects.filter(project=project).first()
    if server is None:
        raise Refusal(_("Paraphrasing needs a language-model server. A manager sets one on the page of batches."))
    return partial(paraphrase, Endpoint(server.url, server.model, server.api_key))


@transaction.atomic
def set_paraphraser(member: Membership, url: str, model: str, api_key: str = "") -> None:
    """An empty address turns it off. A stored key is kept only for the address that it was given for."""
    before = Paraphraser.objects.filter(project=member.project).first()
    Paraphraser.objects.filter(project=member.project).delete()
    if url:
        api_key = api_key or (before.api_key if before and before.url == url else "")
        Paraphraser.objects.create(project=member.project, url=url, model=model, api_key=api_key)
    audit.record(member, gettext_noop("Set the paraphrasing server to “%(url)s”"), url=url)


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
    contents, scores, done = (
        [text.content for text in texts],
        [text.final or [] for text in texts],
        batch.requested - count,
    )
    for made in paraphrases(contents, scores, batch.requested, batch.seed, rewriter(batch.project), start=done):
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
