"""Training, and the pages of model versions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRefresh

from labeling.access import back, project_page
from labeling.models import Membership, Role
from labeling.paging import page_of
from modeling import dataset, predictions, retraining, scoring, training, versions
from modeling.drawing import figures
from modeling.forms import TrainingForm, run_choices


@project_page(post=Role.MANAGER)
def version_list(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = TrainingForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        run = training.start(project, **run_choices(form.cleaned_data), user=member.user)
        return redirect("run", project.slug, run.pk)
    context = {
        "form": form,
        "page": page_of(request, versions.versions(project), by="-number", size=25),
        "unfinished": training.unfinished(project),
        "active": versions.active(project),
        "shortage": dataset.shortage(project),
        "news": retraining.news_since_last_run(project),
    }
    return render(request, "modeling/versions.html", context)


@project_page(post=Role.MANAGER)
def run_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    run = get_object_or_404(member.project.runs.select_related("job", "created_by"), pk=pk)
    if request.method == "POST":
        scoring.activate(member, run)
        return back(request, member)
    splits = [split for split in ("test", "validation") if split in run.metrics]
    split = request.GET.get("split") if request.GET.get("split") in splits else next(iter(splits), "")
    context = {
        "run": run,
        "chart": figures.losses(run.losses),
        "splits": splits,
        "split": split,
        "figures": run.metrics.get(split),
    }
    return render(request, "modeling/run.html", context)


@project_page()
def run_progress(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    run = get_object_or_404(member.project.runs.select_related("job"), pk=pk)
    if not (run.job and run.job.is_open):
        return HttpResponseClientRefresh()
    return render(request, "modeling/live_losses.html", {"run": run, "chart": figures.losses(run.losses)})


@project_page()
def rescoring(request: HttpRequest, member: Membership) -> HttpResponse:
    """A notice for the pages that show the active model's scores, while it has not scored everything."""
    version = versions.active(member.project)
    missing = predictions.missing(version).count() if version else 0
    total = member.project.texts.count() if missing else 0
    context = {"missing": missing, "done": total - missing, "total": total, "was_shown": "shown" in request.GET}
    return render(request, "modeling/rescoring.html", context)
