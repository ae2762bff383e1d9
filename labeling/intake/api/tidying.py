"""Cleaning and aliases."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.errors import Refusal
from labeling.api.base import ACCEPTED, CREATED, NO_CONTENT, ProjectView
from labeling.api.jobs import JobSerializer
from labeling.intake import aliases, profiles, proposals, suspects
from labeling.intake.api.imports import SourcedBiographySerializer
from labeling.models import Biography, Merge, Proposal, Role

ID: dict[str, Any] = {"min_value": 1, "max_value": 2**62}


class EmptyRowSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    row = serializers.IntegerField(allow_null=True)
    page = serializers.IntegerField(allow_null=True)


class ProposalSerializer(serializers.ModelSerializer[Proposal]):
    kind = serializers.CharField(help_text="`director` or `company`.")
    reason = serializers.CharField(help_text="`shorter`, `spelling` or `text`.")
    entries = serializers.SerializerMethodField(help_text="The two, each with its id, name, spellings and years.")

    class Meta:
        model = Proposal
        fields = ["id", "kind", "reason", "entries"]

    def get_entries(self, proposal: Proposal) -> list[dict[str, Any]]:
        return profiles.of_proposal(proposal)


class MergeSerializer(serializers.ModelSerializer[Merge]):
    kind = serializers.CharField()
    other = serializers.IntegerField(source="absorbed.id")
    other_name = serializers.CharField(source="absorbed.name")

    class Meta:
        model = Merge
        fields = ["id", "kind", "director", "company", "other", "other_name", "created_at"]


class NewMergeSerializer(serializers.Serializer[Any]):
    kind = serializers.RegexField(r"^(director|company)\Z", default="director")
    kept = serializers.IntegerField(help_text="The id of the one whose name stays.", **ID)
    other = serializers.IntegerField(**ID)


class NamesakeSerializer(serializers.Serializer[Any]):
    director = serializers.IntegerField(help_text="In the answer, the new director.", **ID)
    biographies = serializers.ListField(child=serializers.IntegerField(**ID), max_length=900)
    name = serializers.CharField(max_length=300, default="", allow_blank=True)


class ManagersView(ProjectView):
    reads = Role.MANAGER


class Suspects(ManagersView):
    queryset = Biography.objects.none()

    @extend_schema(
        parameters=[OpenApiParameter("kind", required=True, enum=list(suspects.KINDS))],
        responses=SourcedBiographySerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Biographies that are very short, have fields swapped, or were repaired."""
        if (kind := request.query_params.get("kind", "")) not in suspects.KINDS:
            raise serializers.ValidationError({"kind": f"One of: {', '.join(suspects.KINDS)}."})
        page = self.paginate_queryset(suspects.of_kind(self.project, kind))
        return self.get_paginated_response(SourcedBiographySerializer(page, many=True).data)


class EmptyRows(ManagersView):
    pagination_class = None

    @extend_schema(responses=EmptyRowSerializer(many=True), filters=False)
    def get(self, request: Request, slug: str) -> Response:
        """The rows of imported files that had no biography."""
        return Response(EmptyRowSerializer(suspects.empty_rows(self.project), many=True).data)


class Proposals(ManagersView):
    queryset = Proposal.objects.none()

    @extend_schema(responses={200: ProposalSerializer(many=True), ACCEPTED: JobSerializer})
    def get(self, request: Request, slug: str) -> Response:
        """Names that may be one, for you to merge or dismiss. 202 while a worker looks for them."""
        if job := proposals.searching(self.project):
            if job.error:
                raise Refusal(job.error)
            return Response(JobSerializer(job).data, ACCEPTED)
        page = self.paginate_queryset(proposals.waiting(self.project))
        return self.get_paginated_response(ProposalSerializer(page, many=True).data)


class OneProposal(ManagersView):
    @extend_schema(responses={NO_CONTENT: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Says that they are different, so that they are not proposed again."""
        aliases.dismiss(self.project, pk)
        return Response(status=NO_CONTENT)


class Merges(ManagersView, generics.ListAPIView[Any]):
    """The merges that stand."""

    serializer_class = MergeSerializer
    queryset = Merge.objects.none()

    def get_queryset(self) -> QuerySet[Merge]:
        return Merge.objects.filter(project=self.project)

    @extend_schema(request=NewMergeSerializer, responses={CREATED: MergeSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Merges two directors or two companies. Directors in different splits move towards train, for good."""
        given = self.validated(NewMergeSerializer)
        done = aliases.merge(self.member, given["kind"], given["kept"], given["other"])
        return Response(MergeSerializer(done).data, CREATED)


class OneMerge(ManagersView):
    @extend_schema(responses={NO_CONTENT: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Undoes a merge. Splits stay as the merge left them."""
        aliases.unmerge(self.member, pk)
        return Response(status=NO_CONTENT)


class Namesakes(ManagersView):
    @extend_schema(request=NamesakeSerializer, responses={CREATED: NamesakeSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Gives some of a director's biographies to a new director, of the same name unless you give one."""
        given = self.validated(NamesakeSerializer)
        namesake = aliases.separate(self.member, given["director"], given["biographies"], given["name"])
        return Response(given | {"director": namesake.pk, "name": namesake.name}, CREATED)
