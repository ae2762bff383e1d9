"""API tokens and single-use links. Both are random secrets of which only a hash is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from labeling.models import Invitation, Project, Role, Token

LINK_LIFETIME = timedelta(days=7)
FOR_FIRST_MANAGER = Q(created_by=None, user=None)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_token(user: User, name: str) -> str:
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, name=name, digest=digest(secret))
    return secret


def owner_of(token: str) -> User | None:
    statement = (
        "SELECT * FROM auth_user WHERE is_active AND id = (SELECT user_id FROM labeling_token WHERE digest = %s)"
    )
    return next(iter(User.objects.raw(statement, [digest(token)])), None)


def new_link(project: Project, role: str, *, user: User | None = None, created_by: User | None = None) -> str:
    """Returns the link's path."""
    secret = secrets.token_urlsafe(24)
    expires_at = timezone.now() + LINK_LIFETIME
    Invitation.objects.create(
        project=project, role=role, user=user, digest=digest(secret), created_by=created_by, expires_at=expires_at
    )
    return reverse("join", args=[secret])


def valid_links() -> QuerySet[Invitation]:
    links = Invitation.objects.filter(expires_at__gt=timezone.now())
    return links.exclude(FOR_FIRST_MANAGER) if a_manager_can_sign_in() else links


def a_manager_can_sign_in() -> bool:
    managers = User.objects.filter(memberships__role=Role.MANAGER)
    return any(user.has_usable_password() or user.last_login for user in managers)


def public_url(request: HttpRequest, path: str) -> str:
    """An address that works for a colleague, also when the manager reached the server as localhost."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
