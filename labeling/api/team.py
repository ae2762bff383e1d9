"""People, agreement, rulings and the audit trail."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling import agreement, audit, credentials, disputes, labels, people
from labeling.api.base import CREATED, NO_CONTENT, ProjectView, ScoresField
from labeling.api.corpus import AuthoredLabelSerializer, describe_authored
from labeling.api.scoring import BiographyView
from labeling.models import Event, Invitation, Membership, Role


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "name", "role"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "role", "expires_at"]
        read_only_fields = ["expires_at"]


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.URLField()


class EventSerializer(serializers.ModelSerializer[Event]):
    user = serializers.CharField(source="user.username", allow_null=True)
    message = serializers.SerializerMethodField()

    class Meta:
        model = Event
        fields = ["id", "at", "user", "message"]

    def get_message(self, event: Event) -> str:
        return audit.describe(event)


class AgreementSerializer(serializers.Serializer[Any]):
    texts = serializers.IntegerField()
    dimensions = serializers.DictField(help_text="For each key: alpha, icc and difference.")
    experts = serializers.ListField(child=serializers.DictField(), help_text="Each one's name, texts and bias.")


class DisputeSerializer(serializers.Serializer[Any]):
    biography = serializers.IntegerField()
    text = serializers.CharField()
    labels = AuthoredLabelSerializer(many=True)


class RulingSerializer(serializers.Serializer[Any]):
    scores = ScoresField()


class MemberView(ProjectView):
    reads = Role.MANAGER
    serializer_class = MemberSerializer
    queryset = Membership.objects.none()

    def get_queryset(self) -> QuerySet[Membership]:
        return self.project.memberships.select_related("user")


class Members(MemberView, generics.ListAPIView[Any]):
    """The people in the project."""


class OneMember(MemberView, generics.DestroyAPIView[Any]):
    """DELETE removes a person and keeps their labels."""

    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Changes a person's role."""
        other = self.get_object()
        people.change_role(self.member, other, self.validated()["role"])
        return Response(MemberSerializer(other).data)

    def perform_destroy(self, instance: Membership) -> None:
        people.remove(self.member, instance)


class PasswordLink(MemberView):
    @extend_schema(request=None, responses={201: LinkSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """A link with which this person chooses a new password."""
        return Response(
            {"link": credentials.public_url(request, people.password_link(self.member, self.get_object()))}, CREATED
        )


class InvitationView(ProjectView):
    reads = Role.MANAGER
    serializer_class = InvitationSerializer
    queryset = Invitation.objects.none()

    def get_queryset(self) -> QuerySet[Invitation]:
        return credentials.valid_links().filter(project=self.project)


class Invitations(InvitationView, generics.ListAPIView[Any]):
    """The links that have been neither used nor revoked."""

    @extend_schema(responses={201: LinkSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """A link with which one person joins the project."""
        return Response(
            {"link": credentials.public_url(request, people.invite(self.member, self.validated()["role"]))}, CREATED
        )


class OneInvitation(InvitationView, generics.DestroyAPIView[Any]):
    """Revokes a link."""


class Events(ProjectView, generics.ListAPIView[Any]):
    """The audit trail."""

    reads = Role.MANAGER
    serializer_class = EventSerializer
    queryset = Event.objects.none()

    def get_queryset(self) -> QuerySet[Event]:
        return self.project.events.select_related("user")


class Agreement(ProjectView):
    @extend_schema(responses=AgreementSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Agreement between experts on each dimension, and each expert's bias."""
        return Response(agreement.report(self.member))


class Disagreements(ProjectView):
    reads = Role.MANAGER
    filter_backends = ()

    @extend_schema(responses=DisputeSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Texts on which experts are 0.3 or more apart and no manager has ruled."""
        return self.get_paginated_response(
            [
                {
                    "biography": text.biographies.all()[0].pk,
                    "text": text.content,
                    "labels": [describe_authored(self.project, label) for label in text.labels.all()],
                }
                for text in self.paginate_queryset(disputes.open_disputes(self.member)) or []
            ]
        )


class Ruling(BiographyView):
    writes = Role.MANAGER
    serializer_class = RulingSerializer

    @extend_schema(responses={204: None})
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Settles the final score. The experts' labels stay as they are."""
        disputes.settle(self.member, self.text_id, labels.to_tenths(self.project, self.validated()["scores"]))
        return Response(status=NO_CONTENT)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Withdraws the ruling."""
        disputes.withdraw(self.member, self.text_id)
        return Response(status=NO_CONTENT)
