"""Training, versions and explanations."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from augmentation.batches import MAX_SAMPLES, MAX_SEED
from augmentation.methods import METHODS
from labeling import blindness
from labeling.api.base import ACCEPTED, ProjectView
from labeling.api.scoring import BiographyView
from labeling.models import Role
from modeling import explanations, scoring, training, trials, versions
from modeling.forms import read_settings, run_choices
from modeling.ml import registry
from modeling.models import Run

VERSION = OpenApiParameter("version", int, description="A model version's number. By default, the active one.")


class VersionQuery(serializers.Serializer[Any]):
    version = serializers.IntegerField(min_value=1, max_value=2**31 - 1, default=None)


def asked_version(view: ProjectView) -> Run:
    query = VersionQuery(data=view.request.query_params)
    query.is_valid(raise_exception=True)
    return versions.require(view.project, query.validated_data["version"])


class ModelChoicesSerializer(serializers.Serializer[Any]):
    model = serializers.ChoiceField(list(registry.MODELS), default="fast")
    encoder = serializers.CharField(max_length=300, required=False)
    settings = serializers.CharField(max_length=1000, required=False, help_text="As in: epochs=4 rate=3e-5")
    corpus = serializers.FileField(required=False)

    def validate_settings(self, text: str) -> dict[str, Any]:
        return read_settings(text)


class TrainingSerializer(ModelChoicesSerializer):
    augment = serializers.ChoiceField(METHODS, required=False, help_text="Without it, the reviewed samples are used.")
    samples = serializers.IntegerField(min_value=0, max_value=MAX_SAMPLES, required=False)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)
    adapt = serializers.BooleanField(required=False)
    members = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31 - 1), max_length=12, required=False
    )


class RunSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    version = serializers.IntegerField(allow_null=True, help_text="Set once the run has finished.")
    active = serializers.BooleanField()
    job = serializers.IntegerField(allow_null=True)
    model = serializers.CharField()
    options = serializers.DictField()
    members = serializers.ListField(child=serializers.IntegerField())
    labels = serializers.IntegerField()
    augment = serializers.CharField(allow_null=True)
    samples = serializers.IntegerField()
    unreviewed_samples = serializers.BooleanField()
    seconds = serializers.FloatField(allow_null=True)
    compared_with = serializers.DictField(allow_null=True)
    notes = serializers.ListField(child=serializers.CharField())
    validation = serializers.DictField(allow_null=True)
    test = serializers.DictField(allow_null=True)
    losses = serializers.ListField(required=False, help_text="Step, training loss and validation loss.")


class SpanSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField(help_text="In code points.")
    end = serializers.IntegerField()
    value = serializers.FloatField()


class ForceSerializer(serializers.Serializer[Any]):
    base = serializers.FloatField()
    prediction = serializers.FloatField()
    spans = SpanSerializer(many=True)


class ExplanationSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    dimensions = serializers.DictField(child=ForceSerializer())


class WaitSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


class TrialSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField(write_only=True, trim_whitespace=False)


def still_computing() -> Response:
    return Response({"detail": _("It is being computed. Ask again shortly.")}, ACCEPTED, headers={"Retry-After": "1"})


class RunView(ProjectView):
    serializer_class = RunSerializer
    queryset = Run.objects.none()

    def get_queryset(self) -> QuerySet[Run]:
        return self.project.runs.all()


class Runs(RunView):
    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Trainings, and the model versions that they made."""
        return self.get_paginated_response(
            [training.describe(run) for run in self.paginate_queryset(self.get_queryset()) or []]
        )

    @extend_schema(request=TrainingSerializer, responses={202: RunSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Starts a training. Its job shows the progress, and can be cancelled."""
        run = training.start(self.project, **run_choices(self.validated(TrainingSerializer)), user=self.member.user)
        return Response(training.describe(run), ACCEPTED)


class OneRun(RunView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        run = self.get_object()
        return Response(training.describe(run) | {"losses": run.losses})


class Activate(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Makes this run's version the active one."""
        scoring.activate(self.member, self.get_object())
        return Response(training.describe(get_object_or_404(Run, pk=pk)))


class Explanation(BiographyView):
    reads = Role.VIEWER

    @extend_schema(
        parameters=[VERSION], responses={200: ExplanationSerializer, 202: WaitSerializer, 403: WaitSerializer}
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """SHAP values of each word. 202 while they are being computed; 403 while the biography is blind for you."""
        text_id = self.text_id
        if text_id in blindness.hidden_from(self.member):
            raise PermissionDenied(_("This biography is blind for you until you have saved its scores."))
        version = asked_version(self)
        shap = explanations.get_or_request(version, text_id)
        return Response(explanations.describe(self.project, version, shap)) if shap else still_computing()


class Trials(ProjectView):
    writes = Role.VIEWER
    serializer_class = TrialSerializer

    @extend_schema(responses={202: TrialSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Scores and explains a text without storing it."""
        return Response({"id": trials.start(self.member, self.validated()["text"]).pk}, ACCEPTED)


class OneTrial(ProjectView):
    @extend_schema(responses={200: ExplanationSerializer, 202: WaitSerializer})
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The answer, which is given once and then deleted."""
        answer = trials.collect(self.member, pk)
        return Response(explanations.describe(self.project, *answer)) if answer else still_computing()
