"""What may be trained on, frozen as a snapshot of plain data that can be stored and loaded again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from augmentation import methods, paraphrasers, review
from augmentation.concatenation import join
from augmentation.models import Sample as StoredSample
from jobs.errors import Refusal
from jobs.running import Work
from labeling import bulk
from labeling.models import Project, Split, Text
from modeling.background import project_of
from modeling.ml.interface import Examples, Sample, TrainingData

FEWEST_LABELS = 10
MOST_UNSCORED = 5000

Snapshot = dict[str, Any]
"""For each split, rows of text id, group and final score; the samples; the unscored texts' ids; the guidelines."""


def shortage(project: Project) -> str:
    """What to tell a user who cannot train yet, or nothing."""
    missing = FEWEST_LABELS - project.scored(Split.TRAIN)[:FEWEST_LABELS].count()
    message = _("Training needs %(least)s scored biographies in the training split. Score %(missing)s more.")
    return message % {"least": FEWEST_LABELS, "missing": missing} if missing else ""


def require_enough(project: Project) -> None:
    if message := shortage(project):
        raise Refusal(message)


def require_test_labels(project: Project) -> None:
    if not project.scored(Split.TEST).exists():
        raise Refusal(_("No test biography is scored yet, so there is nothing to measure on. Score some more."))


def unscored(project: Project) -> QuerySet[Text]:
    return project.texts.filter(split=Split.TRAIN, label_count=0, flagged=False).order_by("draw")[:MOST_UNSCORED]


def take(project: Project, *, reviewed_samples: bool) -> Snapshot:
    require_enough(project)
    snapshot: Snapshot = {split: [] for split in Split.values}
    labelled = project.texts.filter(label_count__gt=0).order_by("digest")
    for split, *row in labelled.values_list("split", "pk", "group", "final"):
        snapshot[split].append(row)
    trained_on = {row[0] for row in snapshot[Split.TRAIN]}
    snapshot["samples"] = [
        [sample.pk, [parent.pk for parent in sample.parents], sample.scores]
        for sample in (review.trainable(project) if reviewed_samples else ())
        if all(parent.pk in trained_on for parent in sample.parents)
    ]
    snapshot["unscored"] = list(unscored(project).values_list("pk", flat=True))
    snapshot["guidelines"] = [f"{row.name}. {row.guideline}" for row in project.dimensions]
    return snapshot


def digest(snapshot: Snapshot, *more: Any) -> str:
    """Test labels are left out: they do not even decide whether to retrain."""
    learned_from = [snapshot[part] for part in (Split.TRAIN, Split.VALIDATION, "samples", "guidelines")]
    return hashlib.sha256(json.dumps([learned_from, *more]).encode()).hexdigest()


def training_data(snapshot: Snapshot) -> TrainingData:
    train = examples(snapshot, Split.TRAIN)
    position = {row[0]: index for index, row in enumerate(snapshot[Split.TRAIN])}
    single = [pk for pk, parents, _scores in snapshot["samples"] if len(parents) == 1]
    paraphrases = StoredSample.objects.only("paraphrase").in_bulk(single)
    samples = []
    for pk, parent_ids, scores in snapshot["samples"]:
        parents = tuple(position[text_id] for text_id in parent_ids)
        if pk in paraphrases:
            samples.append(Sample("paraphrase", parents, scores, paraphrases[pk].paraphrase))
        elif len(parents) == 2:
            samples.append(Sample("concatenation", parents, scores, join(*(train.texts[parent] for parent in parents))))
    others = contents(snapshot["unscored"])
    return TrainingData(
        train,
        examples(snapshot, Split.VALIDATION),
        samples,
        [others[pk] for pk in snapshot["unscored"] if pk in others],
        snapshot["guidelines"],
    )


def augmented(work: Work, snapshot: Snapshot, method: str, count: int, seed: int) -> TrainingData:
    """With generated samples, which nobody has reviewed, in place of the reviewed ones."""
    work.report(_("Generating samples"), 0, 0)
    data, rewrite = training_data(snapshot), None
    if method == "paraphrase":
        text_ids = {text: row[0] for text, row in zip(data.train.texts, snapshot[Split.TRAIN], strict=True)}
        rewrite = paraphrasers.keeping(work, paraphrasers.require(project_of(work)), text_ids, count)
    made = methods.generate(method, data.train.texts, data.train.scores, data.train.groups, count, seed, rewrite)
    return replace(data, samples=[Sample(**vars(sample)) for sample in made])


def examples(snapshot: Snapshot, split: str) -> Examples:
    rows = snapshot[split]
    found = contents([row[0] for row in rows])
    if len(found) < len(rows):
        raise Refusal(_("Some of the biographies that this was started on have been removed. Start it anew."))
    return replace(labels(snapshot, split), texts=[found[row[0]] for row in rows])


def labels(snapshot: Snapshot, split: str) -> Examples:
    """Without their texts, which may have been removed since."""
    rows = snapshot[split]
    numbers: dict[int, int] = {}  # Groups are renumbered, since their ids differ from one install to another.
    return Examples(
        (),
        np.array([row[2] for row in rows], dtype=np.float32).reshape(len(rows), len(snapshot["guidelines"])),
        [numbers.setdefault(row[1], len(numbers)) for row in rows],
    )


def contents(text_ids: Sequence[int]) -> dict[int, str]:
    found: dict[int, str] = {}
    for ids in bulk.chunks(text_ids):
        found.update(Text.objects.filter(pk__in=ids).values_list("pk", "content"))
    return found
