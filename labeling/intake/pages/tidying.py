"""The pages for cleaning and for aliases."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling import precedents
from labeling.access import back, project_page
from labeling.intake import aliases, profiles, proposals, suspects
from labeling.models import Membership, Merge, Role
from labeling.paging import page_of

MANAGER = Role.MANAGER
NUMBER = forms.IntegerField(min_value=1, max_value=2**62)
MERGES_SHOWN, FOUND_SHOWN, WORDS_AROUND = 10, 10, 6


@project_page(MANAGER)
def cleaning(request: HttpRequest, member: Membership) -> HttpResponse:
    project, empty = member.project, suspects.empty_rows(member.project)
    lists = [
        {"kind": kind, "title": title, "about": about, "count": suspects.of_kind(project, kind).count()}
        for kind, (title, about) in suspects.KINDS.items()
    ]
    about_empty = _("These rows of your files had no biography, so they were not imported.")
    lists.append({"kind": "empty", "title": _("Empty"), "about": about_empty, "count": len(empty)})
    asked = next((row for row in lists if row["kind"] == request.GET.get("kind")), None)
    shown = asked or next((row for row in lists if row["count"]), lists[0])
    context: dict[str, Any] = {"lists": lists, "shown": shown, "empty": empty[:1000]}
    if shown["kind"] != "empty":
        context["page"] = page = page_of(request, suspects.of_kind(project, str(shown["kind"])), size=25)
        context["rows"] = [(row, _repairs(row.original, row.text.content)) for row in page.rows]
    return render(request, "labeling/intake/cleaning.html", context)


@project_page(MANAGER, post=MANAGER)
def alias_list(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        _act(request, member)
        return back(request, member)
    project, job = member.project, proposals.searching(member.project)
    page = page_of(request, proposals.waiting(project), size=10)
    merges = Merge.objects.filter(project=project).select_related("director", "company").defer("biographies")
    query = request.GET.get("q", "")
    context = {
        "job": job,
        "page": page,
        "count": proposals.waiting(project).count(),
        "proposals": [(proposal, profiles.of_proposal(proposal)) for proposal in page.rows],
        "merges": merges.order_by("-pk")[:MERGES_SHOWN],
        "query": query,
        "found": [row for kind in aliases.MODELS for row in profiles.search(project, kind, query)[:FOUND_SHOWN]],
    }
    return render(request, "labeling/intake/aliases.html", context)


@project_page(MANAGER, post=MANAGER)
def alias_entry(request: HttpRequest, member: Membership, kind: str, pk: int) -> HttpResponse:
    project, query = member.project, request.GET.get("q", "")
    entry = get_object_or_404(aliases.MODELS[kind], project=project, pk=pk)
    if request.method == "POST":
        ids = [_number(value) for value in request.POST.getlist("biographies")]
        namesake = aliases.separate(member, pk if kind == "director" else 0, ids, request.POST.get("name", ""))
        messages.success(request, _("These biographies now belong to another director."))
        return redirect("alias-director", project.slug, namesake.pk)
    context = {
        "entry": profiles.of(entry),
        "biographies": entry.biographies.select_related("text", "company").order_by("year", "pk")[:200],
        "merges": Merge.objects.filter(**{kind: pk}).order_by("-pk"),
        "query": query,
        "found": [row for row in profiles.search(project, kind, query) if row["id"] != pk],
    }
    return render(request, "labeling/intake/alias_entry.html", context)


def _act(request: HttpRequest, member: Membership) -> None:
    if "dismiss" in request.POST:
        aliases.dismiss(member.project, _number(request.POST["dismiss"]))
    elif "undo" in request.POST:
        aliases.unmerge(member, _number(request.POST["undo"]))
        messages.success(request, _("The merge has been undone."))
    elif (kind := request.POST.get("kind")) in aliases.MODELS:
        kept, _space, other = request.POST.get("merge", "").partition(" ")
        done = aliases.merge(member, kind, _number(kept), _number(other))
        messages.success(request, _("%(name)s has been merged.") % {"name": done.absorbed["name"]})


def _number(value: Any) -> int:
    try:
        return NUMBER.clean(value)
    except forms.ValidationError:
        raise Refusal(_("The choices could not be read. Make them again.")) from None


def _repairs(original: str, repaired: str) -> list[precedents.Change]:
    """The changes, with a few words around each."""
    found = []
    for change in precedents.changes(original, repaired) if original else []:
        if change.kind == "same" and len(words := change.text.split(" ")) > 3 * WORDS_AROUND:
            change = precedents.Change("same", " ".join([*words[:WORDS_AROUND], "…", *words[-WORDS_AROUND:]]))
        found.append(change)
    return found
