"""Uploading, previewing, importing and undoing."""

from dataclasses import replace
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api.base import ACCEPTED, NO_CONTENT, ProjectView
from labeling.api.jobs import JobSerializer
from labeling.demo import loading
from labeling.intake import extracts, imports, limits, previews, undoing
from labeling.intake.entries import Options
from labeling.models import Biography, Import, Role


class ImportOptionsSerializer(serializers.Serializer[Any]):
    annotator = serializers.CharField(
        max_length=150, required=False, allow_blank=True, help_text="For rows that name none; by default `imported`."
    )
    sheet = serializers.CharField(max_length=200, required=False, allow_blank=True, trim_whitespace=False)
    columns = serializers.JSONField(
        required=False,
        help_text='What columns hold, where the guess will not do: {"Trayectoria": "text", "Notas": "ignore"}.',
    )
    skip_refused = serializers.BooleanField(required=False, help_text="Import the other rows if some are refused.")
    preview = serializers.BooleanField(default=False, help_text="Only report what would happen.")

    def validate_columns(self, columns: Any) -> dict[str, str]:
        return serializers.DictField(child=serializers.CharField()).run_validation(columns)


class UploadSerializer(ImportOptionsSerializer):
    file = serializers.ListField(child=serializers.FileField(), min_length=1, help_text="One or more.")


class ImportSerializer(serializers.ModelSerializer[Import]):
    job = JobSerializer(allow_null=True)
    created_by = serializers.CharField(source="created_by.username", allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "state", "files", "options", "counts", "job", "created_by", "created_at"]


class ReportedImportSerializer(ImportSerializer):
    report = serializers.SerializerMethodField(help_text="Notes by row; in a draft, also the columns and first rows.")

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "report"]

    def get_report(self, source: Import) -> dict[str, Any]:
        return previews.report_for(self.context["view"].member, source)


class SourcedBiographySerializer(serializers.ModelSerializer[Biography]):
    name = serializers.CharField(source="director.name", allow_null=True)
    text = serializers.CharField(source="text.content")

    class Meta:
        model = Biography
        fields = ["id", "name", "year", "director_type", "text", "original", "source_file", "source_row", "source_page"]


class ReportPageSerializer(serializers.Serializer[Any]):
    file = serializers.CharField(max_length=300, trim_whitespace=False)
    page = serializers.IntegerField(min_value=1, max_value=limits.MAX_PAGES)


class ImportView(ProjectView):
    reads = Role.MANAGER
    serializer_class: Any = ImportSerializer
    queryset: Any = Import.objects.none()

    def imports(self) -> QuerySet[Import]:
        return self.project.imports.select_related("job", "created_by").defer("journal")

    def source(self) -> Import:
        return get_object_or_404(self.imports(), pk=self.kwargs["pk"])


class Imports(ImportView, generics.ListAPIView[Any]):
    """The project's imports."""

    parser_classes = [parsers.MultiPartParser]
    filterset_fields = ["state"]

    def get_queryset(self) -> QuerySet[Import]:
        return self.imports().defer("report")

    @extend_schema(request=UploadSerializer, responses={ACCEPTED: ImportSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Imports tables or CNMV reports, all or nothing. Follow the import until its `job` has ended."""
        given = self.validated(UploadSerializer)
        files, preview = given.pop("file"), given.pop("preview")
        source = imports.upload(self.member, files, Options(**given), preview=preview)
        return Response(ImportSerializer(source).data, ACCEPTED)


class OneImport(ImportView):
    @extend_schema(responses=ReportedImportSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """What was, or would be, added, updated and refused."""
        return Response(ReportedImportSerializer(self.source(), context={"view": self}).data)

    @extend_schema(request=ImportOptionsSerializer, responses={ACCEPTED: ImportSerializer}, operation_id="imports_run")
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Imports a draft, or previews it again. Options that are left out stay as they were."""
        source, given = self.source(), self.validated(ImportOptionsSerializer)
        preview = given.pop("preview")
        started = imports.start(self.member, source, replace(Options(**source.options), **given), preview=preview)
        return Response(ImportSerializer(started).data, ACCEPTED)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Discards a draft and its files."""
        imports.discard(self.source())
        return Response(status=NO_CONTENT)


class Undo(ImportView):
    @extend_schema(request=None, responses={ACCEPTED: ImportSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Takes an import back. Biographies that experts have scored since stay, as do reviewed samples' parents."""
        undoing.start(self.member, self.source())
        return Response(ImportSerializer(self.source()).data, ACCEPTED)


class ImportedBiographies(ImportView, generics.ListAPIView[Any]):
    """The biographies that an import added, each with its row or page."""

    serializer_class = SourcedBiographySerializer
    queryset = Biography.objects.none()

    def get_queryset(self) -> QuerySet[Biography]:
        return self.source().biographies.select_related("text", "director")


class PagePicture(ImportView):
    @extend_schema(parameters=[ReportPageSerializer], responses={(200, "image/png"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        """A picture of a report's page that has profiles on it."""
        asked = ReportPageSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        return extracts.picture(self.source(), asked.validated_data["file"], asked.validated_data["page"])


class DemoSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()


class Demo(ProjectView):
    @extend_schema(request=None, responses=DemoSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Loads the fictional, model-labelled demo into a project of its own, which you then manage."""
        return Response({"slug": loading.load(self.member).slug})
