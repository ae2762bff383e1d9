"""A manager's pages: people, settings, agreement and the audit trail."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling import agreement, audit, credentials, desk, disputes, people, projects
from labeling.access import back, project_page
from labeling.forms import RoleForm, RulingForm, SettingsForm, dimension_forms, edited_dimensions
from labeling.models import Label, Membership, Project, Role
from labeling.paging import page_of

MANAGER = Role.MANAGER


@project_page(MANAGER, post=MANAGER)
def people_page(request: HttpRequest, member: Membership) -> HttpResponse:
    form = RoleForm(request.POST or None)
    return _people(request, member, people.invite(member, form.cleaned_data["role"]) if form.is_valid() else None)


@project_page(None, post=MANAGER)
def person(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    other = get_object_or_404(member.project.memberships, pk=pk)
    if "reset" in request.POST:
        return _people(request, member, people.password_link(member, other))
    if "remove" in request.POST:
        people.remove(member, other)
    elif (form := RoleForm(request.POST)).is_valid():
        people.change_role(member, other, form.cleaned_data["role"])
    return redirect("home") if other.user_id == member.user_id else redirect("people", member.project.slug)


@project_page(None, post=MANAGER)
def revoke_link(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    get_object_or_404(member.project.invitations, pk=pk).delete()
    return redirect("people", member.project.slug)


def _people(request: HttpRequest, member: Membership, link: str | None) -> HttpResponse:
    project = member.project
    counts = dict(Label.objects.filter(text__project=project).values_list("annotator").annotate(Count("pk")))
    members = project.memberships.select_related("user").order_by("user__username")
    context = {
        "members": [(other, counts.get(other.user_id, 0)) for other in members],
        "links": credentials.valid_links().filter(project=project).select_related("user"),
        "link": link and credentials.public_url(request, link),
        "form": RoleForm(),
        "roles": Role.choices,
    }
    return render(request, "labeling/people.html", context)


@project_page(MANAGER, post=MANAGER)
def settings_page(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    formset = dimension_forms(project, request.POST or None)
    if form.is_valid() and formset.is_valid():
        try:
            projects.update(member, edited_dimensions(project, formset), **form.cleaned_data)
        except Refusal as refusal:
            messages.error(request, str(refusal))  # Here, so that what was typed stays in the form.
        else:
            messages.success(request, _("The settings have been saved."))
            return redirect("settings", project.slug)
    return render(request, "labeling/settings.html", {"form": form, "formset": formset})


@project_page()
def agreement_page(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "labeling/agreement.html", agreement.report(member))


@project_page(MANAGER)
def disagreements(request: HttpRequest, member: Membership) -> HttpResponse:
    page = page_of(request, disputes.open_disputes(member), size=10)
    cases = [
        (text, RulingForm(member.project, [label.tenths for label in text.labels.all()], prefix=f"text-{text.pk}"))
        for text in page.rows
    ]
    context = {"page": page, "cases": cases, "count": disputes.open_disputes(member).count()}
    return render(request, "labeling/disagreements.html", context)


@project_page(None, post=MANAGER)
def settle(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    text_id = desk.text_of(member.project, pk)
    if "withdraw" in request.POST:
        disputes.withdraw(member, text_id)
    elif (form := RulingForm(member.project, [], request.POST)).is_valid():
        disputes.settle(member, text_id, list(form.cleaned_data.values()))
    else:
        raise Refusal(_("Choose a score for every dimension."))
    return back(request, member)


@project_page(MANAGER)
def audit_page(request: HttpRequest, member: Membership) -> HttpResponse:
    page = page_of(request, member.project.events.select_related("user"), by="-pk")
    events = [(event, audit.describe(event)) for event in page.rows]
    return render(request, "labeling/audit.html", {"page": page, "events": events})
