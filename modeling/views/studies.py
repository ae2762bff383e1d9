from typing import Any

from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from jobs.models import Job
from labeling import parameters
from labeling.access import project_page
from labeling.models import Membership, Role
from modeling import studies
from modeling.drawing import figures
from modeling.forms import ComparisonForm, StudyForm, study_options
from modeling.models import Study
from modeling.views.insight import state_of

PAPERS_COUNT = 3000
CHARTED = {"rmse": "RMSE", "mae": "MAE", "hit_rate": _("Hit rate")}
TABLE_TYPES = {"csv": "text/csv; charset=utf-8", "tex": "application/x-tex"}


@project_page(post=Role.MANAGER)
def study_list(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = StudyForm(request.POST if "model" in request.POST else None)
    comparison_form = ComparisonForm(project, request.POST if "compare" in request.POST else None)
    question = studies.comparison_question(project)
    if comparison_form.is_valid():
        question.ask(member, numbers=comparison_form.cleaned_data["numbers"])
        return redirect("studies", project.slug)
    context = state_of(question) | {"form": form, "comparison_form": comparison_form}
    if form.is_valid():
        wish = dict(form.cleaned_data)
        model = wish.pop("model")
        if "start" in request.POST:
            study = studies.plan(project, study_options(model), **wish)
            studies.resume(study)
            return redirect("study", project.slug, study.pk)
        arms = len(studies.arms_of(**wish))
        seconds = studies.estimate(project, model, arms)
        context |= {"arms": arms, "minutes": seconds and max(1, round(seconds / 60))}
    listed = project.studies.defer("snapshot", "results").order_by("-pk")
    context["studies"] = listed.annotate(total=Count("arms"), done=Count("arms", filter=~Q(arms__seconds=None)))
    return render(request, "modeling/studies.html", context)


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
        return table_response(study, count, ending)
    jobs = [arm.job for arm in studies.unfinished(study)]
    total = study.arms.count()
    context: dict[str, Any] = {
        "study": study,
        "total": total,
        "done": total - len(jobs),
        "job": next((job for job in jobs if job and job.is_open), None),
        "failure": next((job.error for job in jobs if job and job.state == Job.State.FAILED), ""),
        "counts": counts,
        "count": count,
    }
    if rows := [row | {"name": figures.method_name(row["augment"])} for row in study.results]:
        at_count = [row for row in rows if row["samples"] in (0, count)]
        context |= {
            "rows": rows,
            "at_count": at_count,
            "charts": [figures.by_sample_count(rows, measure, str(name)) for measure, name in CHARTED.items()],
            "loss_charts": figures.study_losses(at_count),
        }
    return render(request, "modeling/study.html", context)


def table_response(study: Study, samples: int, ending: str) -> HttpResponse:
    if ending not in TABLE_TYPES:
        raise Http404
    headers = {"Content-Disposition": f'attachment; filename="study-{study.pk}.{ending}"'}
    return HttpResponse(studies.table_file(study, samples, ending), content_type=TABLE_TYPES[ending], headers=headers)
