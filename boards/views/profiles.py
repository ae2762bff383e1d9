"""The pages of directors and companies."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from boards import figures, profiles
from labeling import parameters, searching
from labeling.access import project_page
from labeling.formatting import label_source
from labeling.models import Membership
from labeling.paging import page_of
from modeling.forms import version_choices

MOST_COMPARED = 3


@project_page()
def named_list(request: HttpRequest, member: Membership, kind: str) -> HttpResponse:
    """Of "directors" or of "companies"."""
    named = getattr(member.project, kind)
    page = page_of(request, named.filter(searching.matching(request.GET.get("q", ""))), by="search")
    tenures = profiles.with_tenure(
        named, [row.pk for row in page.rows], "company" if kind == "directors" else "director"
    )
    return render(request, f"boards/{kind}.html", {"page": page, "rows": [tenures[row.pk] for row in page.rows]})


@project_page()
def director(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    project = member.project
    found = get_object_or_404(project.directors, pk=pk)
    career, choices = profiles.career(member, found), version_choices(project)
    titles = {"expert": label_source(project), "model": _("Model v%(number)s") % {"number": project.active_version}}
    context = career | {
        "director": found,
        "charts": [
            figures.profile(title, project.dimensions, career[source])
            for source, title in titles.items()
            if len(career[source]) > 1
        ],
        "choices": choices,
        "compared": [number for number, _title in choices if str(number) in request.GET.getlist("version")][
            :MOST_COMPARED
        ],
    }
    return render(request, "boards/director.html", context)


@project_page()
def company(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = get_object_or_404(member.project.companies, pk=pk)
    board = profiles.board(member, found, parameters.number(request.GET, "year"))
    chart = figures.sep_by_year(member.project.dimensions, board["history"], width=1100, height=320)
    return render(request, "boards/company.html", board | {"company": found, "chart": chart})
