"""SHAP values of stored texts, computed ahead for the queue and on demand for the rest."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jobs.errors import Refusal
from jobs.models import Job, Queue
from jobs.running import Work
from labeling import queue
from labeling.models import Project, Text
from modeling import predictions, store, versions
from modeling.background import model_job, project_of, queue_for
from modeling.models import Explanation, Run

AHEAD = 6
PLACES = 8
RETRY_AFTER = timedelta(minutes=1)

Shap = dict[str, Any]
"""As `Explanation.shap` holds it."""


def shap_values(version: Run, text: str) -> Shap:
    found = store.load(version).explain(text)
    return {
        "spans": [list(span) for span in found.spans],
        "base": found.base.round(PLACES).tolist(),
        "prediction": found.prediction.round(PLACES).tolist(),
        "values": found.values.T.round(PLACES).tolist(),
    }


def describe(project: Project, version: Run, shap: Shap) -> dict[str, Any]:
    """As the command and the API give it."""
    dimensions = (
        {
            "base": base,
            "prediction": prediction,
            "spans": [
                {"start": start, "end": end, "value": value}
                for (start, end), value in zip(shap["spans"], values, strict=True)
            ],
        }
        for base, prediction, values in zip(shap["base"], shap["prediction"], shap["values"], strict=True)
    )
    return {"version": version.number, "source": "model", "dimensions": project.by_key(dimensions)}


def get_or_request(version: Run, text_id: int) -> Shap | None:
    """None while a worker is at it. Raises the cause if that has just failed."""
    if (shap := stored(version, text_id)) is not None:
        return shap
    key = f"{version.pk}:{text_id}"
    last = explain.latest(key)
    if last and last.state == Job.State.FAILED and last.touched_at > timezone.now() - RETRY_AFTER:
        raise Refusal(last.error)
    if not (last and last.is_open):
        chosen = queue_for(version.name, Queue.SHORT)
        explain.enqueue(version.project_id, key=key, queue=chosen, run_id=version.pk, text_id=text_id)
    return None


def stored(version: Run, text_id: int) -> Shap | None:
    return Explanation.objects.filter(run=version, text=text_id).values_list("shap", flat=True).first()


def compute(version: Run, text_id: int) -> Shap | None:
    """None if the text has been removed."""
    if (shap := stored(version, text_id)) is not None:
        return shap
    text = Text.objects.filter(pk=text_id)
    if (content := text.values_list("content", flat=True).first()) is None:
        return None
    predictions.store_for(version, dict(predictions.missing(version).filter(pk=text_id).values_list("pk", "content")))
    shap = shap_values(version, content)
    with transaction.atomic():
        if text.exists():
            Explanation.objects.bulk_create(
                [Explanation(run=version, text_id=text_id, shap=shap)], ignore_conflicts=True
            )
    return shap


@model_job(_("Explaining"), Queue.SHORT)
def explain(work: Work, run_id: int, text_id: int) -> None:
    compute(Run.objects.get(pk=run_id), text_id)


def start_ahead(project: Project) -> None:
    if project.active_version:
        explain_ahead.ensure(project.pk)


@model_job(_("Explaining ahead"), Queue.SHORT)
def explain_ahead(work: Work) -> None:
    """One text a turn, so that an explanation that somebody is waiting for gets in between."""
    project = project_of(work)
    version, wanted = versions.require(project), queue.upcoming(project, AHEAD)
    ready = set(version.explanations.filter(text__in=wanted).values_list("text", flat=True))
    missing = [text_id for text_id in wanted if text_id not in ready]
    if version.name != "fast":  # Minutes each on a CPU: only the very next, and by the queue for heavy work.
        for text_id in set(missing) & set(wanted[:2]):
            get_or_request(version, text_id)
    elif missing:
        compute(version, missing[0])
        start_ahead(project)
