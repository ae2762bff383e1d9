"""Everything held about one director: giving it to them, and erasing it."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext_lazy, gettext_noop

from augmentation import review
from augmentation.models import Answer
from boards import releases
from jobs import kinds
from jobs.models import Worker
from jobs.running import Work
from labeling import audit, desk, listing, signals
from labeling.api.corpus import describe_authored, describe_rows
from labeling.intake import erasure
from labeling.models import Director, Flag, Label, Membership, Ruling, Text
from modeling import explanations
from modeling.ml.fast import cache
from modeling.models import Explanation


def collect(member: Membership, director: Director) -> dict[str, Any]:
    project = member.project
    rows = listing.with_scores(member, desk.biographies(project).filter(director=director).order_by("year", "pk"))
    texts = {row["biography"].text_id for row in rows if not row["blind"]}
    labels = Label.objects.filter(text__in=texts).select_related("annotator", "text")
    explained = Explanation.objects.filter(text__in=texts).select_related("run", "text").defer("run__snapshot")
    return {
        "name": director.name,
        "as_imported": list(
            director.biographies.values("id", "spelling", "original", "source_file", "source_row", "source_page")
        ),
        "biographies": describe_rows(project, rows),
        "labels": [{"text": label.text.content, **describe_authored(project, label)} for label in labels],
        "flags": list(Flag.objects.filter(text__in=texts).values("text__content", "reason", "note", "at")),
        "explanations": [
            {"text": row.text.content, **explanations.describe(project, row.run, row.shap)} for row in explained
        ],
        "paraphrases": list(Answer.objects.filter(text__in=texts).values_list("content", flat=True)),
        # The other part of a concatenation is somebody else's data.
        "samples": [
            {"id": sample.pk, "method": sample.batch.method, "status": sample.status, "paraphrase": sample.paraphrase}
            for sample in review.with_parents(review.samples(project).filter(review.descends_from(texts)))
        ],
    }


@transaction.atomic
def erase(member: Membership, director: Director) -> None:
    """A text that another director also has stays, as theirs. Samples and explanations go with their texts."""
    project, number = member.project, director.pk
    texts = list(director.biographies.values_list("text", flat=True))
    releases.forget(project, director)
    erasure.forget(project, director)
    director.biographies.all().delete()
    orphans = Text.objects.filter(pk__in=texts, biographies=None)
    Ruling.objects.filter(text__in=orphans).delete()
    Label.objects.filter(text__in=orphans).delete()
    orphans.delete()
    project.analyses.all().delete()  # They quote words.
    director.delete()
    audit.record(member, gettext_noop("Erased the data of director %(number)s"), number=number)
    signals.announce(signals.corpus_changed, project)
    transaction.on_commit(_clear_caches)
    for queue in {worker.queues.split(",")[0] for worker in Worker.objects.alive()}:
        clear_caches.enqueue(project.pk, queue=queue)


@kinds.job(gettext_lazy("Clearing the caches"))
def clear_caches(work: Work) -> None:
    _clear_caches()


def _clear_caches() -> None:
    cache.clear(settings.CACHE_DIR)
