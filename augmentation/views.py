from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from augmentation import auditing, batches, paraphrasers, review
from augmentation.concatenation import OPERATORS, terminated
from augmentation.forms import BatchForm, ParaphraserForm, VerdictForm
from augmentation.models import Paraphraser, Sample
from jobs.errors import Refusal
from labeling.access import back, project_page
from labeling.models import Membership, Role
from labeling.paging import page_of


@project_page(Role.EXPERT)
def review_page(request: HttpRequest, member: Membership, pk: int | None = None) -> HttpResponse:
    batch = pk and get_object_or_404(member.project.batches, pk=pk)
    sample = review.hand_out(member, pk)
    context: dict[str, Any] = {"sample": sample, "last": review.last_judged(member), "batch": batch}
    if sample is None:
        return render(request, "augmentation/nothing_to_review.html", context)
    other = next((method for method in OPERATORS if method != sample.batch.method), "") if sample.second else ""
    context |= {
        "parts": [terminated(parent.content) for parent in sample.parents],
        "doubts": [review.DOUBTS[key] for key in review.doubts(sample)],
        "other_method": other,
        "other_scores": other and batches.combined(other, sample.parent_scores),
        "reasons": Sample.Reason.choices,
        "left": review.samples(member.project).filter(status=Sample.Status.PENDING).count(),
    }
    return render(request, "augmentation/review.html", context)


@project_page(None, post=Role.EXPERT)
def verdict(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    sample = get_object_or_404(review.visible(member), pk=pk)
    if "undo" in request.POST:
        review.undo(member, sample)
    elif (form := VerdictForm(member.project, request.POST)).is_valid():
        review.judge(member, sample.pk, form.verdict())
    else:
        raise Refusal(_("Answer both questions first."))
    return back(request, member)


@project_page(post=Role.MANAGER)
def batch_list(request: HttpRequest, member: Membership) -> HttpResponse:
    project, form = member.project, BatchForm(request.POST or None)
    if form.is_valid():
        return redirect("batch", project.slug, batches.start(member, **form.cleaned_data).pk)
    counts = {status: Count("samples", filter=Q(samples__status=status)) for status in Sample.Status.values}
    server = Paraphraser.objects.filter(project=project).first()
    context = {
        "page": page_of(request, project.batches.annotate(**counts), by="-pk"),
        "form": form,
        "server": server,
        "server_form": ParaphraserForm(instance=server),
    }
    return render(request, "augmentation/batches.html", context)


@project_page(post=Role.MANAGER)
def batch_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    batch = get_object_or_404(member.project.batches.select_related("job", "project"), pk=pk)
    if "delete" in request.POST:
        batches.delete(member, batch)
        return redirect("batches", member.project.slug)
    if request.method == "POST":
        if "withdraw" in request.POST:
            auditing.withdraw(member, batch)
        else:
            auditing.accept(member, batch)
        return redirect("batch", member.project.slug, pk)
    counts = dict(batch.samples.values_list("status").annotate(Count("pk")))
    shown = review.visible(member).filter(batch=batch).select_related("reviewer")
    if status := request.GET.get("status"):
        shown = shown.filter(status=status)
    context = {
        "batch": batch,
        "counts": counts,
        "made": sum(counts.values()),
        "statuses": [(value, label, counts.get(value, 0)) for value, label in Sample.Status.choices],
        "audit": auditing.audit_of(batch),
        "page": page_of(request, shown, size=25),
    }
    return render(request, "augmentation/batch.html", context)


@project_page(None, post=Role.MANAGER)
def paraphraser(request: HttpRequest, member: Membership) -> HttpResponse:
    if "off" in request.POST:
        paraphrasers.choose(member, "", "")
    elif (form := ParaphraserForm(request.POST)).is_valid():
        paraphrasers.choose(member, **form.cleaned_data)
    else:
        raise Refusal(_("Give the server's address and the model's name."))
    messages.success(request, _("The settings have been saved."))
    return redirect("batches", member.project.slug)
