from contextlib import suppress
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from jobs.errors import Refusal
from labeling import parameters
from labeling.access import project_page
from labeling.models import Membership, Project, Role
from modeling import comparisons, designs, estimates, studies
from modeling.drawing import figures
from modeling.forms import ComparisonForm, StudyForm, study_design
from modeling.ml.interface import ModelError, Options
from modeling.ml.tables import at_count
from modeling.views import tables
from modeling.views.insight import state_of

PAPERS_COUNT = 3000
CHARTED = {"rmse": "RMSE", "mae": "MAE", "hit_rate": _("Hit rate")}


@project_page(post=Role.MANAGER)
def study_list(request: HttpRequest, member: Membership) -> HttpResponse:
    project, question = member.project, comparisons.question(member.project)
    if ending := request.GET.get("table"):
        rows = answer.result if (answer := question.answer) else []
        return tables.of_models(rows, project.keys, request.GET.get("of", ""), ending, "versions")
    if preset := designs.PRESETS.get(request.POST.get("preset", "")):
        return _start(project, preset.design)
    form = StudyForm(project, request.POST if "model" in request.POST else None, request.FILES or None)
    if form.is_valid():
        return _start(project, study_design(form.cleaned_data), form.cleaned_data["corpus"])
    comparison_form = ComparisonForm(project, request.POST if "compare" in request.POST else None)
    if comparison_form.is_valid():
        question.ask(member, numbers=comparison_form.cleaned_data["numbers"])
        return redirect("studies", project.slug)
    listed = project.studies.defer("snapshot", "results", "comparison").order_by("-pk")
    context = state_of(question) | {
        "form": form,
        "comparison_form": comparison_form,
        "studies": listed.annotate(total=Count("arms"), done=Count("arms", filter=~Q(arms__seconds=None))),
        "presets": [
            {"name": name, "preset": preset, **_outlook(project, preset.design)}
            for name, preset in (designs.PRESETS.items() if member.is_manager else ())
        ],
    }
    return render(request, "modeling/studies.html", context)


@project_page(None, post=Role.MANAGER)
def study_estimate(request: HttpRequest, member: Membership) -> HttpResponse:
    """Follows the form as it is filled in."""
    form = StudyForm(member.project, request.POST)
    if not form.is_valid():
        return render(request, "modeling/estimate.html", {"obstacle": next(iter(form.errors.values()))[0]})
    design = study_design(form.cleaned_data)
    estimate = estimates.on_workers(member.project, design.options, design.arms)
    return render(request, "modeling/estimate.html", {"estimate": estimate})


@project_page(post=Role.MANAGER)
def study_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = get_object_or_404(member.project.studies.defer("snapshot"), pk=pk)
    if request.method == "POST":
        (studies.stop if "stop" in request.POST else studies.resume)(study)
        return redirect("study", member.project.slug, pk)
    counts = sorted({row["samples"] for row in study.results} - {0})
    asked = parameters.number(request.GET, "samples")
    count = min(counts, key=lambda count: abs(count - (PAPERS_COUNT if asked is None else asked)), default=0)
    if ending := request.GET.get("table"):
        return tables.of_study(study, request.GET.get("of", "table-1"), count, ending)
    left, total = list(studies.unfinished(study)), study.arms.count()
    context: dict[str, Any] = {
        "study": study,
        "total": total,
        "done": total - len(left),
        "job": studies.open_job(left),
        "failure": studies.failure(left),
        "counts": counts,
        "count": count,
    }
    if arms := [arm.planned for arm in left]:
        with suppress(ModelError):  # Its jobs say what is wrong with its settings.
            context["estimate"] = estimates.on_workers(member.project, Options(**study.options), arms)
    if rows := [row | {"name": figures.method_name(row["augment"])} for row in study.results]:
        detailed = at_count(rows, count)
        context |= {
            "rows": rows,
            "at_count": detailed,
            "charts": [figures.by_sample_count(rows, measure, str(name)) for measure, name in CHARTED.items()],
            "loss_charts": figures.study_losses(detailed),
        }
    return render(request, "modeling/study.html", context)


def _start(project: Project, design: designs.Design, corpus: Any = None) -> HttpResponse:
    study = studies.plan(project, design, corpus)
    studies.resume(study)
    return redirect("study", project.slug, study.pk)


def _outlook(project: Project, design: designs.Design) -> dict[str, Any]:
    try:
        design.require_possible(project)
    except Refusal as refusal:
        return {"obstacle": str(refusal)}
    return {"estimate": estimates.on_workers(project, design.options, design.arms)}
