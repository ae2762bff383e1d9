"""Leasing, scoring, skipping and flagging."""

from typing import Any

from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling import desk, flags, labels, queue
from labeling.api.base import NO_CONTENT, ProjectView, ScoresField, flag, is_set
from labeling.models import Flag, Role
from labeling.sql import LARGEST_ID


class LabelSerializer(serializers.Serializer[Any]):
    scores = ScoresField()
    revision = serializers.IntegerField()
    assisted = serializers.BooleanField()
    saved_at = serializers.DateTimeField()


class PredictionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    scores = ScoresField()
    interval = serializers.DictField(child=serializers.ListField(child=serializers.FloatField()), allow_null=True)
    unfamiliar = serializers.BooleanField()


class CardSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    text = serializers.CharField()
    name = serializers.CharField(allow_null=True)
    company = serializers.CharField(allow_null=True)
    year = serializers.IntegerField(allow_null=True)
    blind = serializers.BooleanField(help_text="The suggestion and explanation are withheld until you have saved.")
    suggestion = PredictionSerializer(allow_null=True)
    label = LabelSerializer(allow_null=True)  # type: ignore[assignment]


class NextSerializer(serializers.Serializer[Any]):
    besides = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        default=list,
        max_length=queue.MOST_HELD,
        help_text="Biographies that you already have before you.",
    )


class SaveSerializer(NextSerializer):
    scores = ScoresField()
    revision = serializers.IntegerField(default=None, allow_null=True, help_text="Of the label that this changes.")
    assisted = serializers.BooleanField(default=None, allow_null=True, help_text="Whether a suggestion was on view.")


class SavedSerializer(LabelSerializer):
    next = CardSerializer(required=False, allow_null=True)


class RemainderSerializer(serializers.Serializer[Any]):
    scored = serializers.IntegerField()
    texts = serializers.IntegerField()
    held = serializers.IntegerField()
    skipped = serializers.IntegerField()
    flagged = serializers.IntegerField()


class NewFlagSerializer(serializers.ModelSerializer[Flag]):
    class Meta:
        model = Flag
        fields = ["reason", "note"]


class BiographyView(ProjectView):
    """An expert's endpoint about the text of the biography in the address."""

    reads = writes = Role.EXPERT
    pagination_class = None
    filter_backends = ()

    @property
    def text_id(self) -> int:
        return desk.text_of(self.project, self.kwargs["pk"])


class Next(ProjectView):
    writes = Role.EXPERT

    @extend_schema(request=NextSerializer, responses={200: CardSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Leases your next biography, or renews the one that you hold. 204 when there is none: `queue/` says why."""
        card = desk.next_card(self.member, self.validated(NextSerializer)["besides"])
        return Response(card) if card else Response(status=NO_CONTENT)


class Queue(ProjectView):
    writes = Role.EXPERT

    @extend_schema(responses=RemainderSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How many texts are scored, held by colleagues, skipped by you or flagged."""
        return Response(queue.progress(self.project) | queue.remainder(self.member))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Puts the texts that you skipped back in your queue."""
        queue.skips(self.member).delete()
        return Response(status=NO_CONTENT)


class Lease(BiographyView):
    @extend_schema(request=None, responses=CardSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Opens this biography for scoring, and holds it for you if it still needs your label."""
        return Response(desk.chosen_card(self.member, pk))


class Label(BiographyView):
    @extend_schema(responses=LabelSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Your label."""
        if revisions := labels.history(self.text_id, self.member.user):
            return Response(desk.describe_label(self.project, revisions[0]))
        raise Http404

    @extend_schema(request=SaveSerializer, responses=SavedSerializer, parameters=[flag("next", "Lease the next one.")])
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Saves your scores. Repeating it is harmless. Changing a label without its `revision` gets 409."""
        text_id, body = self.text_id, self.validated(SaveSerializer)
        tenths = labels.to_tenths(self.project, body["scores"])
        assisted = desk.was_assisted(self.member, text_id) if body["assisted"] is None else body["assisted"]
        with transaction.atomic():  # One wait for the disk, not two.
            answer = desk.describe_label(
                self.project, labels.save(self.member, text_id, tenths, body["revision"], assisted)
            )
            if is_set(request, "next"):
                answer["next"] = desk.next_card(self.member, body["besides"])
        return Response(answer)


class Revisions(BiographyView):
    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Your revisions, newest first. To restore one, save its scores again."""
        return Response(
            [desk.describe_label(self.project, row) for row in labels.history(self.text_id, self.member.user)]
        )


class Skip(BiographyView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Leaves this biography to others."""
        queue.skip(self.member, self.text_id)
        return Response(status=NO_CONTENT)


class RaiseFlag(BiographyView):
    @extend_schema(request=NewFlagSerializer, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Takes this biography out of the queue until a manager has looked at it."""
        text_id, body = self.text_id, self.validated(NewFlagSerializer)
        flags.raise_flag(self.member, text_id, body["reason"], body.get("note", ""))
        return Response(status=NO_CONTENT)


class ClearFlags(BiographyView):
    writes = Role.MANAGER

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Clears this biography's flags."""
        flags.clear(self.member, self.text_id)
        return Response(status=NO_CONTENT)
