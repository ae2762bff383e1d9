"""Force plots: of a stored biography, as a fragment for any page, and of a pasted text."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from jobs.models import Worker
from labeling import blindness, desk, parameters
from labeling.access import project_page
from labeling.models import Membership, Project, Role, Text
from modeling import dataset, explanations, retraining, training, trials, versions
from modeling.drawing.force_plot import Explained


@project_page()
def explanation(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """202 while it is being computed. Where there will be none, the plain text and the reason."""
    text = get_object_or_404(member.project.biographies.select_related("text"), pk=pk).text
    try:
        context = _explained(member, text, parameters.number(request.GET, "version"))
    except Refusal as refusal:
        context = {"reason": str(refusal)}
    status = 202 if context.get("pending") else 200
    return render(request, "modeling/explanation.html", context | {"text": text.content}, status=status)


def _explained(member: Membership, text: Text, number: int | None) -> dict[str, Any]:
    project = member.project
    if text.pk in blindness.hidden_from(member):
        return {
            "reason": _(
                "Scored blind: this one measures the model or the experts' agreement, so no suggestion is shown."
            )
        }
    if not (number or project.active_version):
        return _without_model(project)
    version = versions.require(project, number)
    if (shap := explanations.get_or_request(version, text.pk)) is None:
        waiting = _("The force plots are being computed…")
        return {
            "pending": True,
            "reason": waiting
            if Worker.objects.alive().exists()
            else _("The force plots need a worker, and none is running."),
        }
    prediction = None if number else desk.suggestion(project, text.pk)
    return {
        "explained": Explained.of(text.content, project.dimensions, shap),
        "version": version,
        "was_trained_on": text.pk in versions.trained_on(version),
        "suggestion": prediction and json.dumps(desk.describe_prediction(project, prediction)),
    }


def _without_model(project: Project) -> dict[str, Any]:
    """In this order: a job that is considering a training ends only after it has made the run."""
    shortage = dataset.shortage(project)
    is_coming = not shortage and retraining.is_being_considered(project)
    job = next((run.job for run in training.unfinished(project)), None)
    if job and job.error:
        return {"reason": _("There is no model, because training failed: %(cause)s") % {"cause": job.error}}
    if job or is_coming or versions.versions(project).exists():
        reason = _("The first model is being trained. Its force plots will appear here.")
        return {"pending": True, "reason": reason, "phase": job}
    return {"reason": _("Force plots appear here once a model is trained.") + " " + shortage}


@project_page(post=Role.VIEWER)
def try_page(request: HttpRequest, member: Membership) -> HttpResponse:
    """The browser sends the text again with each question about its job, since the server does not keep it."""
    if request.method != "POST":
        return render(request, "modeling/try.html")
    text, job_id = request.POST.get("text", "").replace("\r\n", "\n"), parameters.number(request.POST, "job")
    context: dict[str, Any] = {"text": text}
    try:
        if job_id is None:
            context["job_id"] = str(trials.start(member, text).pk)
        elif answer := trials.collect(member, job_id):
            context |= {"version": answer[0], "explained": Explained.of(text, member.project.dimensions, answer[1])}
        else:
            context["job_id"] = str(job_id)
    except Refusal as refusal:
        context["refusal"] = str(refusal)
    return render(request, "modeling/trial.html", context)
