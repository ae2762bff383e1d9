"""A version's stored scores for the corpus."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from jobs.running import Watcher
from labeling import bulk
from labeling.models import Prediction, Text
from modeling import dataset, store
from modeling.background import relay
from modeling.ml.interface import Progress, silent
from modeling.models import Run

PLACES = 6


def missing(version: Run) -> QuerySet[Text]:
    predicted = Prediction.objects.filter(text=OuterRef("pk"), version=version.number or 0)
    return Text.objects.filter(~Exists(predicted), project=version.project_id)


def complete(version: Run, report: Watcher, until: float = math.inf) -> bool:
    """Scores what the version has not yet. Returns whether it got through before the monotonic time `until`."""
    waiting, total = list(missing(version).values_list("pk", flat=True)), version.project.texts.count()
    done = total - len(waiting)
    for ids in bulk.chunks(waiting, 500 if version.name == "fast" else 25):
        if time.monotonic() > until:
            return False
        report(_("Scoring"), done, total)
        store_for(version, dataset.contents(ids), _offset(report, done, total))
        done += len(ids)
    return True


def store_for(version: Run, texts: Mapping[int, str], progress: Progress = silent) -> None:
    if not texts:
        return
    found = store.load(version).assess(list(texts.values()), progress)
    scores = plain(found.scores)
    intervals = None if found.low is None or found.high is None else plain(np.stack([found.low, found.high], axis=1))
    rows = [
        Prediction(
            text_id=text_id,
            version=version.number or 0,
            scores=scores[row],
            interval=intervals and intervals[row],
            unfamiliar=found.unfamiliar is not None and bool(found.unfamiliar[row]),
        )
        for row, text_id in enumerate(texts)
    ]
    with transaction.atomic():
        remaining = set(
            Text.objects.filter(pk__in=list(texts)).values_list("pk", flat=True)
        )  # An import may be undone.
        Prediction.objects.bulk_create([row for row in rows if row.text_id in remaining], ignore_conflicts=True)


def plain(scores: np.ndarray) -> list[Any]:
    return scores.astype(float).round(PLACES).tolist()


def _offset(report: Watcher, done: int, total: int) -> Progress:
    download = relay(report)
    return lambda step: download(step) if step.phase == "downloading" else report(_("Scoring"), done + step.done, total)
