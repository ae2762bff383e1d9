"""Exports and the annex."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from boards import annex, downloads, tables
from labeling.access import project_page
from labeling.exports import FORMATS
from labeling.models import Membership


@project_page()
def export_list(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "boards/exports.html", {"tables": tables.EXPORTS, "formats": FORMATS})


@project_page()
def export(request: HttpRequest, member: Membership, name: str, ending: str) -> HttpResponseBase:
    try:
        return downloads.live(member, name, ending, request.GET)
    except downloads.Unscored:
        return render(request, "boards/preparing.html", status=202)


@project_page()
def release_export(request: HttpRequest, member: Membership, pk: int, name: str, ending: str) -> HttpResponseBase:
    return downloads.frozen(member, get_object_or_404(member.project.releases, pk=pk), name, ending, request.GET)


@project_page()
def annex_file(request: HttpRequest, member: Membership) -> HttpResponse:
    try:
        return annex.download(member, request.GET)
    except annex.Unexplained as progress:
        return render(request, "boards/preparing.html", {"progress": progress}, status=202)
