"""Who may open a project's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils.cache import patch_cache_control
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.models import Membership, Project, Role

View = Callable[..., HttpResponseBase]

# Every request asks this. labeling/sql.py says why it is SQL.
_PROJECT_OF_MEMBER = """
    SELECT p.*, m.id AS member_id, role, served
    FROM labeling_project p JOIN labeling_membership m ON m.project_id = p.id WHERE user_id = %s AND slug = %s"""


def find_member(user: Any, slug: str) -> Membership:
    """To an outsider, a project does not exist."""
    project: Any
    for project in Project.objects.raw(_PROJECT_OF_MEMBER, [user.pk, slug]):
        member = Membership.from_db(
            project._state.db,
            ["id", "project_id", "user_id", "role", "served"],
            [project.member_id, project.pk, user.pk, project.role, project.served],
        )
        member.project, member.user = project, user
        return member
    raise Http404


def require(member: Membership, role: str) -> None:
    if not member.may(role):
        raise PermissionDenied(_("Your role in this project does not allow this."))


def project_page(get: str | None = Role.VIEWER, post: str | None = None) -> Callable[[View], View]:
    """Calls the view with the request and the caller's membership, if their role suffices for the method.

    A Refusal becomes a message on the page that the person came from.
    """
    roles = {method: role for method, role in {"GET": get, "HEAD": get, "POST": post}.items() if role}

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _sign_in_first(request)
            member = find_member(request.user, slug)
            request.member = member  # type: ignore[attr-defined]
            if request.method not in roles:
                return HttpResponseNotAllowed(roles)
            require(member, roles[request.method])
            try:
                response = view(request, member, **arguments)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                response = back(request, member)
            patch_cache_control(response, private=True, no_store=True)
            return response

        return guarded

    return decorate


def back(request: HttpRequest, member: Membership) -> HttpResponse:
    return redirect(_previous_page(request) or member.project)


def _sign_in_first(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        return HttpResponse(status=401)
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    messages.warning(request, _("You were signed out, so that was not saved. Sign in and send it again."))
    return redirect_to_login(_previous_page(request) or "/")


def _previous_page(request: HttpRequest) -> str | None:
    referrer = request.headers.get("Referer", "")
    loops = request.method == "GET" and referrer == request.build_absolute_uri()
    return referrer if url_has_allowed_host_and_scheme(referrer, {request.get_host()}) and not loops else None


def page_context(request: HttpRequest) -> dict[str, Any]:
    member = getattr(request, "member", None)
    return {"member": member, "project": member.project} if member else {}
