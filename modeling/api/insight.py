"""Slow questions. POST asks; GET gives the latest answer and the job that is working on a new one."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling import blindness
from labeling.api.base import ACCEPTED, NO_CONTENT, ProjectView
from labeling.api.jobs import JobSerializer
from labeling.models import Role
from modeling import comparisons, learning_curve, lessons, recheck
from modeling.analyses import Question
from modeling.api.versions import VERSION, asked_version


class AnswerSerializer(serializers.Serializer[Any]):
    result = serializers.JSONField(allow_null=True)
    made_at = serializers.DateTimeField(allow_null=True)
    job = JobSerializer(allow_null=True)


class ComparisonSerializer(serializers.Serializer[Any]):
    versions = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31 - 1), min_length=1, max_length=12
    )


class QuestionView(ProjectView):
    writes = Role.EXPERT
    serializer_class = AnswerSerializer

    def question(self) -> Question:
        raise NotImplementedError

    def payload(self) -> dict[str, Any]:
        return {}

    def shown(self, result: Any) -> Any:
        return result

    def get(self, request: Request, slug: str) -> Response:
        question = self.question()
        answer = question.answer
        state = {
            "result": answer and self.shown(answer.result),
            "made_at": answer and answer.made_at,
            "job": question.job,
        }
        return Response(AnswerSerializer(state).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return Response(JobSerializer(self.question().ask(self.member, **self.payload())).data, ACCEPTED)


class Recheck(QuestionView):
    """Training labels that out-of-fold predictions dispute, the most suspect first."""

    reads = Role.EXPERT

    def question(self) -> Question:
        return recheck.question(self.project)

    def shown(self, result: Any) -> Any:
        by_key = self.project.by_key
        return [
            {
                "biography": row.biography.pk,
                "final": by_key(row.biography.text.final or []),
                "expected": by_key(row.expected),
            }
            for row in recheck.suspects(self.member)
        ]


class Confirm(ProjectView):
    writes = Role.EXPERT

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Takes a label that you have rechecked off the list."""
        recheck.confirm(get_object_or_404(self.project.biographies, pk=pk))
        return Response(status=NO_CONTENT)


class LearningCurve(QuestionView):
    """The error by number of labels, and a forecast for another hundred."""

    def question(self) -> Question:
        return learning_curve.question(self.project)


@extend_schema(parameters=[VERSION])
class Lessons(QuestionView):
    """A version's most influential words, and how names and gender forms move its scores."""

    def question(self) -> Question:
        return lessons.question(self.project, asked_version(self))

    def payload(self) -> dict[str, Any]:
        return {"run_id": asked_version(self).pk}

    def shown(self, result: Any) -> Any:
        return lessons.with_examples(result, blindness.hidden_from(self.member))


@extend_schema_view(post=extend_schema(request=ComparisonSerializer))
class Comparison(QuestionView):
    """Versions side by side on the current test labels."""

    writes = Role.MANAGER

    def question(self) -> Question:
        return comparisons.question(self.project)

    def payload(self) -> dict[str, Any]:
        return {"numbers": self.validated(ComparisonSerializer)["versions"]}
