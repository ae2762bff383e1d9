"""Uploading files, checking what they hold, and importing or undoing them."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.access import project_page
from labeling.demo import loading
from labeling.intake import extracts, imports, limits, previews, undoing
from labeling.intake.entries import Options
from labeling.intake.forms import OptionsForm, PageForm
from labeling.intake.report import Outcome, changes_anything
from labeling.models import DirectorType, Import, Membership, Role
from labeling.paging import page_of

MANAGER = Role.MANAGER
TONES = {Outcome.REFUSED: "error", Outcome.KEPT: "warning", Outcome.WARNING: "warning", Outcome.ADDED: "success"}


@project_page(MANAGER, post=MANAGER)
def import_list(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        if not (files := request.FILES.getlist("files")):
            raise Refusal(_("Choose a file first."))
        return redirect(imports.upload(member, files, Options(), preview=True))
    rows = member.project.imports.select_related("created_by", "job", "project").defer("report", "journal")
    context = {"page": page_of(request, rows, by="-pk", size=20), "megabytes": limits.MAX_FILE_BYTES // limits.MEGABYTE}
    return render(request, "labeling/intake/imports.html", context)


@project_page(MANAGER, post=MANAGER)
def one_import(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    source = _find(member, pk)
    if request.method == "POST":
        return _act(request, member, source)
    report, form = previews.report_for(member, source), OptionsForm(source)
    page = page_of(request, extracts.imported(source))
    context = {
        "source": source,
        "report": report,
        "form": form,
        "tables": [(table, form.columns_of(number)) for number, table in enumerate(report.get("tables", []))],
        "has_changes": changes_anything(source.counts),
        "notes": [note | _badge(note["outcome"]) for note in report.get("notes", [])],
        "runs": [run | _badge(run["outcome"]) for run in report.get("rows", [])],
        "extracts": report.get("extracts") or [extracts.describe(biography) for biography in page.rows],
        "page": page,
        "types": DirectorType.choices,
    }
    is_draft = source.state == Import.State.DRAFT
    return render(request, "labeling/intake/preview.html" if is_draft else "labeling/intake/import.html", context)


@project_page(MANAGER)
def report_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    source, (file, number) = _find(member, pk), _page_asked(request)
    context = {
        "source": source,
        "file": file,
        "number": number,
        "extracts": extracts.on_page(source, file, number),
        "types": DirectorType.choices,
        "has_picture": extracts.has_picture(source, file, number),
        "has_previous": extracts.has_picture(source, file, number - 1),
        "has_next": extracts.has_picture(source, file, number + 1),
    }
    return render(request, "labeling/intake/report_page.html", context)


@project_page(MANAGER)
def page_picture(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    return extracts.picture(_find(member, pk), *_page_asked(request))


@project_page(None, post=MANAGER)
def load_demo(request: HttpRequest, member: Membership) -> HttpResponse:
    return redirect(loading.load(member))


def _act(request: HttpRequest, member: Membership, source: Import) -> HttpResponse:
    if "discard" in request.POST:
        imports.discard(source)
        return redirect("imports", member.project.slug)
    if "undo" in request.POST:
        undoing.start(member, source)
        return redirect(source)
    form = OptionsForm(source, request.POST)
    if not form.is_valid():
        raise Refusal(_("The choices could not be read. Make them again."))
    confirms = "confirm" in request.POST
    if confirms and form.changes_the_preview():
        messages.warning(request, _("You changed the columns, so nothing is imported yet. Check the new preview."))
        confirms = False
    options = form.options(skip_refused=request.POST.get("confirm") == "others")
    return redirect(imports.start(member, source, options, preview=not confirms))


def _find(member: Membership, pk: int) -> Import:
    return get_object_or_404(member.project.imports.select_related("job", "project").defer("journal"), pk=pk)


def _page_asked(request: HttpRequest) -> tuple[str, int]:
    if not (form := PageForm(request.GET)).is_valid():
        raise Http404
    return form.cleaned_data["file"], form.cleaned_data["page"]


def _badge(outcome: str) -> dict[str, Any]:
    return {"label": Outcome(outcome).label, "tone": TONES.get(Outcome(outcome), "")}
