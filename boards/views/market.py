"""The market's SEP, as it is now and as releases froze it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from boards import figures, panel, releases, sep, tables
from boards.forms import SelectionForm
from labeling.access import project_page
from labeling.exports import FORMATS
from labeling.models import Membership, Role
from modeling import versions


@project_page(post=Role.MANAGER)
def market(request: HttpRequest, member: Membership) -> HttpResponse:
    project, form = member.project, SelectionForm(member.project, request.GET)
    if request.method == "POST":
        return redirect(
            "release", project.slug, releases.start(member, request.POST.get("name", ""), form.selection()).pk
        )
    context: dict[str, Any] = {"form": form, "version": versions.active(project)}
    if form.is_valid():
        selection = form.selection()
        summaries = sep.market(sep.boards(panel.load(project), selection), selection.periods)
        context |= summaries | figures.market(project.dimensions, summaries)
    return render(request, "boards/market.html", context)


@project_page()
def release_list(request: HttpRequest, member: Membership) -> HttpResponse:
    found = member.project.releases.select_related("created_by", "version").defer("market", "version__snapshot")
    return render(request, "boards/releases.html", {"releases": found.order_by("-pk")})


@project_page()
def release(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = get_object_or_404(member.project.releases.select_related("job", "created_by"), pk=pk)
    member.project.dimension_rows = found.dimension_rows  # As they were named then. Never saved.
    context = {"release": found, "tables": {name: tables.EXPORTS[name] for name in releases.FROZEN}, "formats": FORMATS}
    if found.market:
        context |= found.market | figures.market(member.project.dimensions, found.market)
    return render(request, "boards/release.html", context)
