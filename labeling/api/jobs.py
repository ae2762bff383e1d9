from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from jobs import kinds
from jobs.models import Job
from labeling.api.base import ProjectView
from labeling.models import Role


class JobSerializer(serializers.ModelSerializer[Job]):
    title = serializers.CharField()

    class Meta:
        model = Job
        fields = ["id", "title", "queue", "state", "phase", "done", "total", "error", "created_at", "finished_at"]


class JobView(ProjectView):
    serializer_class = JobSerializer
    queryset = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(project_id=self.project.pk).defer("payload", "result")


class Jobs(JobView, generics.ListAPIView[Any]):
    """The project's background jobs."""

    reads = Role.MANAGER
    filterset_fields = ["state"]


class OneJob(JobView, generics.RetrieveDestroyAPIView[Any]):
    """A job's progress. DELETE cancels it."""

    def perform_destroy(self, instance: Job) -> None:
        kinds.cancel(instance)
