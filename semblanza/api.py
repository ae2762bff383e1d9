from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api.base import NO_CONTENT, ProjectView
from labeling.api.jobs import JobSerializer
from labeling.models import Role
from semblanza import personal_data, status


class StatusSerializer(serializers.Serializer[Any]):
    workers = serializers.ListField(child=serializers.DictField())
    queues = serializers.ListField(child=serializers.DictField())
    running = JobSerializer(many=True)
    failed = JobSerializer(many=True)
    database = serializers.CharField()
    broker = serializers.CharField()
    free_bytes = serializers.IntegerField()
    last_backup = serializers.CharField(allow_null=True)


class Status(ProjectView):
    reads = Role.MANAGER
    serializer_class = StatusSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Workers, devices, queues and failed jobs."""
        return Response(StatusSerializer(status.report(self.project)).data)


class PersonalData(ProjectView):
    reads = Role.MANAGER

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Everything held about a director."""
        return Response(personal_data.collect(self.member, get_object_or_404(self.project.directors, pk=pk)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Erases a director with their biographies, labels, samples and explanations. It cannot be undone."""
        personal_data.erase(self.member, get_object_or_404(self.project.directors, pk=pk))
        return Response(status=NO_CONTENT)
