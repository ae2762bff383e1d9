"""What all of a project's endpoints share."""

import logging
from typing import Any

from django.db import OperationalError
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter
from rest_framework import generics, serializers, status, views
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.errors import Conflict, Refusal
from labeling import access, parameters
from labeling.models import Membership, Project, Role

logger = logging.getLogger(__name__)

ACCEPTED = status.HTTP_202_ACCEPTED
CREATED = status.HTTP_201_CREATED
NO_CONTENT = status.HTTP_204_NO_CONTENT


class ProjectView(generics.GenericAPIView[Any]):
    reads: str = Role.VIEWER
    writes: str = Role.MANAGER
    member: Membership
    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.member = access.find_member(request.user, kwargs["slug"])
        self.project = self.member.project
        access.require(self.member, self.reads if request.method in SAFE_METHODS else self.writes)

    def validated(self, serializer: type[serializers.BaseSerializer[Any]] | None = None) -> dict[str, Any]:
        """The request's body, checked by the given serializer or the view's own."""
        checked = (serializer or self.get_serializer_class())(data=self.request.data, context={"view": self})
        checked.is_valid(raise_exception=True)
        return checked.validated_data


class ScoresField(serializers.DictField):
    """A number for each dimension's key."""

    child = serializers.FloatField(min_value=0, max_value=1)

    def to_internal_value(self, data: Any) -> dict[str, float]:
        if isinstance(data, dict) and any(isinstance(score, bool) for score in data.values()):
            raise serializers.ValidationError(self.child.error_messages["invalid"])
        return super().to_internal_value(data)


def flag(name: str, description: str) -> OpenApiParameter:
    return OpenApiParameter(name, bool, description=description)


def is_set(request: Request, name: str) -> bool:
    return parameters.is_set(request.query_params, name)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        code = status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST
        return Response({"detail": str(error)}, code)
    if isinstance(error, OperationalError):
        logger.error("The database refused a request: %s", error)
        detail = _("The database is unavailable or its disk is full, so nothing was saved.")
        return Response({"detail": detail}, status.HTTP_503_SERVICE_UNAVAILABLE)
    return views.exception_handler(error, context)
