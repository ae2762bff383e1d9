from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from augmentation.methods import METHODS
from labeling.api.base import ACCEPTED, NO_CONTENT, ProjectView, flag, is_set
from modeling import designs, estimates, studies
from modeling.api.versions import ModelChoicesSerializer
from modeling.forms import study_design
from modeling.models import Study
from modeling.views import tables


class StudyPlanSerializer(ModelChoicesSerializer):
    methods = serializers.ListField(child=serializers.ChoiceField(METHODS), default=list(designs.DEFAULT_METHODS))
    counts = serializers.ListField(child=serializers.IntegerField(), default=list(designs.DEFAULT_COUNTS))
    seeds = serializers.IntegerField(min_value=1, max_value=20, default=3)


class StudySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    model = serializers.CharField()
    encoder = serializers.CharField()
    settings = serializers.DictField()
    methods = serializers.ListField(child=serializers.CharField())
    counts = serializers.ListField(child=serializers.IntegerField())
    seeds = serializers.IntegerField()
    paraphraser = serializers.CharField(required=False, help_text="The model that writes the paraphrases.")
    corpus = serializers.CharField(required=False, help_text="The name of the uploaded file.")
    corpus_sha256 = serializers.CharField(required=False)
    unfinished = serializers.IntegerField()
    unreviewed_samples = serializers.BooleanField()
    measured_on = serializers.CharField()
    results = serializers.ListField(child=serializers.DictField())
    models = serializers.ListField(
        child=serializers.DictField(), help_text="For an ensemble: its members and all their ensembles, unaugmented."
    )


class EstimateSerializer(serializers.Serializer[Any]):
    trainings = serializers.IntegerField()
    seconds = serializers.FloatField()
    measured = serializers.BooleanField(help_text="False until the project has timed a training with these options.")
    paraphrases = serializers.IntegerField(help_text="Requests that the paraphrasing server will get.")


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
        """Starts a study."""
        wish = self.validated(StudyPlanSerializer)
        design = study_design(wish)
        if is_set(request, "estimate"):
            design.require_possible(self.project)
            return Response(asdict(estimates.on_workers(self.project, design.options, design.arms)))
        study = studies.plan(self.project, design, wish.get("corpus"))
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
    @extend_schema(
        parameters=[OpenApiParameter("of", str, enum=tables.OF_A_STUDY, default="table-1")],
        responses={(200, kind): OpenApiTypes.STR for kind in ("text/csv", "application/x-tex")},
    )
    def get(self, request: Request, slug: str, pk: int, samples: int, ending: str) -> HttpResponse:
        """The 2025 paper's Table 1 at this number of samples, or another of its tables. The ending is csv or tex."""
        return tables.of_study(self.get_object(), request.query_params.get("of", "table-1"), samples, ending)
