"""Pages outside any project: joining, one's own account, and the list of projects."""

from typing import cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from jobs.errors import Refusal
from labeling import credentials, people, projects
from labeling.forms import JoinForm, NewProjectForm, TokenForm


@login_required
def home(request: HttpRequest) -> HttpResponse:
    memberships = list(cast(User, request.user).memberships.select_related("project")[:2])
    return redirect(memberships[0].project if len(memberships) == 1 else "projects")


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    link = credentials.valid_links().filter(digest=credentials.digest(secret)).select_related("project").first()
    if link is None:
        return render(request, "labeling/link_expired.html", status=404)
    data = request.POST if request.method == "POST" else None
    form: SetPasswordForm[User] | JoinForm | None = None
    if link.user:
        form = SetPasswordForm(link.user, data)
    elif not request.user.is_authenticated:
        form = JoinForm(data)
    if data is None or (form and not form.is_valid()):
        return render(request, "labeling/join.html", {"link": link, "form": form})
    try:
        with transaction.atomic():
            user = form.save() if form else cast(User, request.user)
            people.use_link(link, user)
    except Refusal:
        return render(request, "labeling/link_expired.html", status=404)
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect(link.project)


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), None
    password_form = PasswordChangeForm(user, request.POST if "old_password" in request.POST else None)
    password_form.fields["old_password"].widget.attrs.pop("autofocus")
    token_form = TokenForm(request.POST if "name" in request.POST else None)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, _("Your password has been changed."))
        return redirect("account")
    if token_form.is_valid():
        secret = credentials.new_token(user, token_form.cleaned_data["name"])
    context = {"password_form": password_form, "token_form": token_form, "secret": secret, "tokens": user.tokens.all()}
    return render(request, "labeling/account.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(cast(User, request.user).tokens, pk=pk).delete()
    return redirect("account")


@login_required
def project_list(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = NewProjectForm(request.POST or None) if people.managed_by(user).exists() else None
    if form and form.is_valid():
        return redirect("settings", projects.create(user, **form.cleaned_data).slug)
    memberships = user.memberships.select_related("project").order_by("project__name")
    return render(request, "labeling/projects.html", {"memberships": memberships, "form": form})
