"""Pages that show the answer to a slow question, and ask it again."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from labeling import blindness, parameters
from labeling.access import back, project_page
from labeling.models import Gender, Membership, Role
from modeling import dataset, learning_curve, lessons, recheck, versions
from modeling.analyses import Question
from modeling.drawing import figures
from modeling.forms import version_choices


def state_of(question: Question) -> dict[str, Any]:
    return {"answer": question.answer, "job": question.job, "shortage": dataset.shortage(question.project)}


@project_page(Role.EXPERT, post=Role.EXPERT)
def recheck_page(request: HttpRequest, member: Membership) -> HttpResponse:
    question = recheck.question(member.project)
    if request.method == "POST":
        question.ask(member)
        return redirect("recheck", member.project.slug)
    suspects = recheck.suspects(member)
    return render(
        request, "modeling/recheck.html", state_of(question) | {"suspects": suspects[:30], "count": len(suspects)}
    )


@project_page(None, post=Role.EXPERT)
def confirm_label(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    recheck.confirm(get_object_or_404(member.project.biographies, pk=pk))
    return back(request, member)


@project_page(post=Role.EXPERT)
def learning_curve_page(request: HttpRequest, member: Membership) -> HttpResponse:
    question = learning_curve.question(member.project)
    if request.method == "POST":
        question.ask(member)
        return redirect("learning-curve", member.project.slug)
    context = state_of(question)
    if answer := context["answer"]:
        forecast = answer.result["forecast"]
        now = {"labels": forecast["labels"] - 100, "mae": forecast["mae"] + forecast["gain"]}
        context |= {"chart": figures.learning_curve(answer.result), "now": now}
    return render(request, "modeling/learning_curve.html", context)


@project_page(post=Role.EXPERT)
def lessons_page(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    if not project.active_version:
        return render(request, "modeling/lessons.html")
    version = versions.require(project, parameters.number(request.GET, "version"))
    question = lessons.question(project, version)
    if request.method == "POST":
        question.ask(member, run_id=version.pk)
        return redirect(request.get_full_path())
    context: dict[str, Any] = state_of(question) | {"version": version, "choices": version_choices(project)}
    if answer := context["answer"]:
        result = lessons.with_examples(answer.result, blindness.hidden_from(member))
        names = [(project.dimensions[row["dimension"]], row) for row in result["names"]]
        errors = [(Gender(row["gender"]).label, row) for row in result["errors"]]
        context |= {"result": result, "names": names, "errors": errors}
    return render(request, "modeling/lessons.html", context)
