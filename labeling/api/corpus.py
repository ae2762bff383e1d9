"""Reading biographies, their labels and their flags."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django_filters.utils import translate_validation
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling import blindness, desk, flags, listing, precedents
from labeling.api.base import ProjectView, ScoresField
from labeling.api.scoring import BiographyView, LabelSerializer, PredictionSerializer
from labeling.models import Biography, Flag, Label, Project, Role, Text


class BiographySerializer(serializers.ModelSerializer[Biography]):
    text = serializers.CharField(source="text.content")
    split = serializers.CharField(source="text.split")
    flagged = serializers.BooleanField(source="text.flagged")
    name = serializers.CharField(source="director.name", allow_null=True)
    company_name = serializers.CharField(source="company.name", allow_null=True)

    class Meta:
        model = Biography
        fields = ["id", "reference", "text", "split", "flagged", "director", "name", "company", "company_name"]
        fields += ["year", "gender", "director_type"]


class ScoredBiographySerializer(BiographySerializer):
    blind = serializers.BooleanField()
    final = ScoresField(allow_null=True, help_text="The experts' final score.")
    prediction = PredictionSerializer(allow_null=True)

    class Meta(BiographySerializer.Meta):
        fields = [*BiographySerializer.Meta.fields, "blind", "final", "prediction"]


class AuthoredLabelSerializer(LabelSerializer):
    annotator = serializers.CharField()


class PrecedentSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    final = ScoresField()


class PrecedentsSerializer(serializers.Serializer[Any]):
    earlier = PrecedentSerializer(allow_null=True, help_text="A scored text that this one is a small revision of.")
    similar = PrecedentSerializer(many=True)


class FlagSerializer(serializers.ModelSerializer[Flag]):
    biography = serializers.IntegerField(source="biography_id")
    user = serializers.CharField(source="user.username")

    class Meta:
        model = Flag
        fields = ["id", "biography", "user", "reason", "note", "at"]


def describe_rows(project: Project, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For ScoredBiographySerializer, from listing.with_scores()."""
    plain = BiographySerializer([row["biography"] for row in rows], many=True).data
    return [
        fields
        | {
            "blind": row["blind"],
            "final": row["final"] and project.by_key(row["final"]),
            "prediction": row["prediction"] and desk.describe_prediction(project, row["prediction"]),
        }
        for fields, row in zip(plain, rows, strict=True)
    ]


def describe_authored(project: Project, label: Label) -> dict[str, Any]:
    return desk.describe_label(project, label) | {"annotator": label.annotator.username}


class Biographies(ProjectView):
    queryset = Biography.objects.none()
    filterset_class = listing.BiographyFilter

    @extend_schema(responses=ScoredBiographySerializer(many=True), filters=True)
    def get(self, request: Request, slug: str) -> Response:
        """Biographies with the experts' final scores and the active model's."""
        filters = self.filterset_class(
            request.query_params, queryset=desk.biographies(self.project), member=self.member
        )
        if not filters.is_valid():
            raise translate_validation(filters.errors)
        rows = listing.with_scores(self.member, self.paginate_queryset(filters.qs) or [])
        return self.get_paginated_response(describe_rows(self.project, rows))


class OneBiography(ProjectView):
    @extend_schema(responses=ScoredBiographySerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        biography = get_object_or_404(desk.biographies(self.project), pk=pk)
        return Response(describe_rows(self.project, listing.with_scores(self.member, [biography]))[0])


class AllLabels(BiographyView):
    reads = Role.VIEWER

    @extend_schema(responses=AuthoredLabelSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Every expert's label. Empty while the biography is blind for you."""
        found = Label.objects.filter(text=self.text_id).exclude(text__in=blindness.hidden_from(self.member))
        return Response([describe_authored(self.project, label) for label in found.select_related("annotator")])


class Precedents(BiographyView):
    @extend_schema(responses=PrecedentsSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Scored texts that resemble this one. None while it is blind for you."""
        text = Text.objects.get(pk=self.text_id)
        earlier = precedents.earlier_wording(self.member, text)
        similar = [self._describe(other) for other in precedents.most_similar(self.member, text)]
        return Response({"earlier": earlier and self._describe(earlier), "similar": similar})

    def _describe(self, text: Text) -> dict[str, Any]:
        return {"text": text.content, "final": self.project.by_key(text.final or [])}


class Flags(ProjectView, generics.ListAPIView[Any]):
    """The flags that no manager has cleared yet."""

    reads = Role.MANAGER
    serializer_class = FlagSerializer
    queryset = Flag.objects.none()

    def get_queryset(self) -> QuerySet[Flag]:
        return flags.raised(self.project)
