"""The desk, and the lists of biographies."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from labeling import blindness, desk, flags, labels, listing, precedents, queue
from labeling.access import back, project_page
from labeling.forms import RulingForm
from labeling.models import Flag, Membership, Role
from labeling.paging import page_of


@project_page()
def desk_page(request: HttpRequest, member: Membership, pk: int | None = None) -> HttpResponse:
    """The page is a frame. desk.js fills it through the API, so that opening it leases nothing by itself."""
    project = member.project
    if not member.is_expert:
        return redirect("biographies", project.slug)
    if pk is not None:
        get_object_or_404(project.biographies, pk=pk)
    elif not project.texts.exists():
        return render(request, "labeling/welcome.html")
    return render(request, "labeling/desk.html", {"chosen": pk, "reasons": Flag.Reason.choices})


@project_page(Role.EXPERT, post=Role.EXPERT)
def finished(request: HttpRequest, member: Membership) -> HttpResponse:
    """Why the queue has nothing more: all scored, held by colleagues, skipped or flagged."""
    if request.method == "POST":
        queue.skips(member).delete()
        return redirect(member.project)
    return render(request, "labeling/finished.html", queue.remainder(member))


@project_page(Role.EXPERT)
def earlier(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    text = get_object_or_404(desk.biographies(member.project), pk=pk).text
    other = precedents.earlier_wording(member, text)
    context = {
        "other": other,
        "changes": other and precedents.changes(other.content, text.content),
        "biographies": text.biographies.count(),
    }
    return render(request, "labeling/earlier.html", context)


@project_page(Role.EXPERT)
def similar(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    text = get_object_or_404(desk.biographies(member.project), pk=pk).text
    context = {"texts": precedents.most_similar(member, text), "blind": text.pk in blindness.hidden_from(member)}
    return render(request, "labeling/similar.html", context)


@project_page(Role.EXPERT)
def revisions(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    text_id = desk.text_of(member.project, pk)
    return render(request, "labeling/revisions.html", {"revisions": labels.history(text_id, member.user)})


@project_page()
def biographies(request: HttpRequest, member: Membership) -> HttpResponse:
    filters = listing.BiographyFilter(request.GET, queryset=desk.biographies(member.project), member=member)
    page = page_of(request, filters.qs if filters.is_valid() else filters.queryset.none())
    context = {"form": filters.form, "page": page, "rows": listing.with_scores(member, page.rows)}
    return render(request, "labeling/biographies.html", context)


@project_page()
def biography(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = get_object_or_404(desk.biographies(member.project), pk=pk)
    [row] = listing.with_scores(member, [found])
    given = [] if row["blind"] else list(found.text.labels.select_related("annotator"))
    ruling = None if row["blind"] else getattr(found.text, "ruling", None)
    counted = [scored.tenths for scored in ([ruling] if ruling else given)]
    context = row | {
        "labels": given,
        "ruling": ruling,
        "ruling_form": RulingForm(member.project, counted) if counted and member.is_manager else None,
        "uses": desk.biographies(member.project).filter(text=found.text).order_by("year")[:100],
    }
    return render(request, "labeling/biography.html", context)


@project_page(Role.MANAGER)
def flag_list(request: HttpRequest, member: Membership) -> HttpResponse:
    page = page_of(request, flags.raised(member.project), by="-pk")
    whose = desk.biographies(member.project).in_bulk([flag.biography_id for flag in page.rows])
    context = {"page": page, "flags": [(flag, whose[flag.biography_id]) for flag in page.rows]}
    return render(request, "labeling/flags.html", context)


@project_page(None, post=Role.MANAGER)
def clear_flags(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    flags.clear(member, desk.text_of(member.project, pk))
    return back(request, member)
