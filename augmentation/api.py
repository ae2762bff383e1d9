from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from augmentation import auditing, batches, paraphrasers, review
from augmentation.models import Batch, Paraphraser, Sample
from labeling import labels
from labeling.api.base import ACCEPTED, NO_CONTENT, ProjectView, ScoresField
from labeling.models import Role


class BatchSerializer(serializers.ModelSerializer[Batch]):
    method = serializers.ChoiceField(Batch.Method.choices, default=Batch.Method.UNION)
    count = serializers.IntegerField(source="requested", min_value=1, max_value=batches.MAX_SAMPLES)
    seed = serializers.IntegerField(min_value=0, max_value=batches.MAX_SEED, default=0)

    class Meta:
        model = Batch
        fields = ["id", "method", "count", "seed", "job", "created_at"]
        read_only_fields = ["job", "created_at"]


class AuditSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField()
    rejected = serializers.IntegerField()
    corrected = serializers.IntegerField()
    reject_bound = serializers.FloatField(help_text="95% upper bound on the unflagged samples' reject rate.")
    fault_bound = serializers.FloatField(help_text="The same, for those rejected or corrected.")
    missing = serializers.IntegerField(help_text="Reviews needed before the batch can be accepted.")
    unreviewed = serializers.IntegerField()
    doubtful = serializers.IntegerField()


class SampleSerializer(serializers.ModelSerializer[Sample]):
    text = serializers.CharField()
    scores = serializers.SerializerMethodField()
    parents = serializers.SerializerMethodField()
    doubts = serializers.SerializerMethodField()

    class Meta:
        model = Sample
        fields = ["id", "batch", "revision", "text", "scores", "parents", "doubts", "status"]
        fields += ["coherent", "scores_fit", "reason", "note"]

    @extend_schema_field(ScoresField)
    def get_scores(self, sample: Sample) -> dict[str, float]:
        return self.context["view"].project.by_key(sample.scores)

    def get_parents(self, sample: Sample) -> list[dict[str, Any]]:
        by_key, pairs = self.context["view"].project.by_key, zip(sample.parents, sample.parent_scores, strict=True)
        return [{"text": parent.content, "scores": by_key(scores)} for parent, scores in pairs]

    def get_doubts(self, sample: Sample) -> list[str]:
        return review.doubts(sample)


class VerdictSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the sample as you saw it.")
    coherent = serializers.BooleanField()
    scores_fit = serializers.BooleanField()
    corrections = ScoresField(default=dict, help_text="Tenths, for the dimensions whose score is wrong.")
    reason = serializers.ChoiceField(Sample.Reason.choices, required=False, help_text="Giving one rejects the sample.")
    note = serializers.CharField(max_length=2000, required=False, allow_blank=True)


class ParaphraserSerializer(serializers.ModelSerializer[Paraphraser]):
    class Meta:
        model = Paraphraser
        fields = ["url", "model", "api_key"]
        extra_kwargs = {"api_key": {"write_only": True}}


class BatchView(ProjectView):
    serializer_class = BatchSerializer
    queryset = Batch.objects.none()

    def get_queryset(self) -> QuerySet[Batch]:
        return self.project.batches.all()


class Batches(BatchView, generics.ListAPIView[Any]):
    """Batches of generated samples."""

    @extend_schema(responses={202: BatchSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Generates a batch in the background."""
        body = self.validated()
        batch = batches.start(self.member, body["method"], body["requested"], body["seed"])
        return Response(BatchSerializer(batch).data, ACCEPTED)


class OneBatch(BatchView, generics.RetrieveDestroyAPIView[Any]):
    """A batch. It can be deleted until an expert has reviewed one of its samples."""

    def perform_destroy(self, instance: Batch) -> None:
        batches.delete(self.member, instance)


class BatchAudit(BatchView):
    serializer_class = AuditSerializer  # type: ignore[assignment]

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """What the random audit says so far."""
        return Response(AuditSerializer(auditing.audit_of(self.get_object())).data)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Accepts the unflagged, unreviewed samples together."""
        auditing.accept(self.member, self.get_object())
        return Response(status=NO_CONTENT)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Sends the accepted samples back to review."""
        auditing.withdraw(self.member, self.get_object())
        return Response(status=NO_CONTENT)


class SampleView(ProjectView):
    writes = Role.EXPERT
    serializer_class = SampleSerializer
    queryset = Sample.objects.none()

    def get_queryset(self) -> QuerySet[Sample]:
        return review.visible(self.member)


class Samples(SampleView, generics.ListAPIView[Any]):
    """Generated samples and their reviews."""

    filterset_fields = ["status", "batch__id"]


class NextSample(SampleView):
    @extend_schema(request=None, responses={200: SampleSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Hands you the next sample to review: the doubtful ones first, then the others at random."""
        sample = review.hand_out(self.member)
        return Response(self.get_serializer(sample).data) if sample else Response(status=NO_CONTENT)


class Verdict(SampleView):
    @extend_schema(request=VerdictSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Approves, corrects or rejects a sample."""
        sample, body = self.get_object(), self.validated(VerdictSerializer)
        given = labels.in_order(self.project, dict.fromkeys(self.project.keys) | body.pop("corrections"))
        corrections: list[int | None] = [None if score is None else labels.to_tenth(score) for score in given]
        review.judge(self.member, sample.pk, review.Verdict(corrections=corrections, **body))
        return Response(self.get_serializer(self.get_object()).data)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Undoes your review."""
        review.undo(self.member, self.get_object())
        return Response(status=NO_CONTENT)


class ParaphrasingServer(ProjectView, generics.RetrieveAPIView[Any]):
    """The OpenAI-compatible server to which texts are sent for paraphrasing."""

    reads = Role.MANAGER
    serializer_class = ParaphraserSerializer

    def get_object(self) -> Paraphraser:
        return get_object_or_404(Paraphraser, project=self.project)

    def put(self, request: Request, slug: str) -> Response:
        paraphrasers.choose(self.member, **self.validated())
        return self.retrieve(request)

    def delete(self, request: Request, slug: str) -> Response:
        paraphrasers.choose(self.member, "", "")
        return Response(status=NO_CONTENT)
