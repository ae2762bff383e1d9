"""Slow questions and studies. POST asks; GET gives the latest answer and the job that is working on a new one."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from augmentation.methods import METHODS
from labeling import blindness
from labeling.api.base import ACCEPTED, NO_CONTENT, ProjectView, flag, is_set
from labeling.api.jobs import JobSerializer
from labeling.models import Role
from modeling import learning_curve, lessons, recheck, studies
from modeling.analyses import Question
from modeling.api.versions import VERSION, asked_version
from modeling.forms import study_options
from modeling.ml import registry
from modeling.models import Study
from modeling.views.studies import table_response


class AnswerSerializer(serializers.Serializer[Any]):
    result = serializers.JSONField(allow_null=True)
    made_at = serializers.DateTimeField(allow_null=True)
    job = JobSerializer(allow_null=True)


class ComparisonSerializer(serializers.Serializer[Any]):
    versions = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31 - 1), min_length=1, max_length=12
    )


class StudyPlanSerializer(serializers.Serializer[Any]):
    model = serializers.ChoiceField(list(registry.MODELS), default="fast")
    methods = serializers.ListField(child=serializers.ChoiceField(METHODS), default=list(studies.DEFAULT_METHODS))
    counts = serializers.ListField(child=serializers.IntegerField(), default=list(studies.DEFAULT_COUNTS))
    seeds = serializers.IntegerField(min_value=1, max_value=20, default=3)


class StudySerializer(StudyPlanSerializer):
    id = serializers.IntegerField()
    unfinished = serializers.IntegerField()
    unreviewed_samples = serializers.BooleanField()
    measured_on = serializers.CharField()
    results = serializers.ListField(child=serializers.DictField())


class EstimateSerializer(serializers.Serializer[Any]):
    trainings = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True)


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
        return studies.comparison_question(self.project)

    def payload(self) -> dict[str, Any]:
        return {"numbers": self.validated(ComparisonSerializer)["versions"]}


class StudyView(ProjectView):
    serializer_class = StudySerializer
    queryset = Study.objects.none()

    def get_queryset(self) -> QuerySet[Study]:
        return self.project.studies.defer("snapshot")


class Studies(StudyView):
    @extend_schema(responses=StudySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.get_paginated_response(
            [studies.describe(study) for study in self.paginate_queryset(self.get_queryset()) or []]
        )

    @extend_schema(
        request=StudyPlanSerializer,
        parameters=[flag("estimate", "Only say how long it would take.")],
        responses={200: EstimateSerializer, 202: StudySerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Starts an augmentation study."""
        wish = self.validated(StudyPlanSerializer)
        model = wish.pop("model")
        if is_set(request, "estimate"):
            arms = len(studies.arms_of(**wish))
            return Response({"trainings": arms, "seconds": studies.estimate(self.project, model, arms)})
        study = studies.plan(self.project, study_options(model), **wish)
        studies.resume(study)
        return Response(studies.describe(study), ACCEPTED)


class OneStudy(StudyView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(studies.describe(self.get_object()))

    @extend_schema(request=None, responses={204: None}, operation_id="studies_resume")
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Resumes the trainings that were stopped or failed."""
        studies.resume(self.get_object())
        return Response(status=NO_CONTENT)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Stops the study and keeps its results so far."""
        studies.stop(self.get_object())
        return Response(status=NO_CONTENT)


class StudyTable(StudyView):
    @extend_schema(responses={(200, kind): OpenApiTypes.STR for kind in ("text/csv", "application/x-tex")})
    def get(self, request: Request, slug: str, pk: int, samples: int, ending: str) -> HttpResponse:
        """The 2025 paper's Table 1 at this number of samples. The ending is csv or tex."""
        return table_response(self.get_object(), samples, ending)
