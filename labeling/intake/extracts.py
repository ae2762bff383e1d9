"""The profiles that an import took from reports, and the pictures of their pages."""

from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, Http404

from labeling.intake import uploads
from labeling.models import Biography, Import


def imported(source: Import) -> QuerySet[Biography]:
    return source.biographies.filter(source_page__isnull=False).select_related("text", "director")


def describe(biography: Biography) -> dict[str, Any]:
    """As a draft's report has it."""
    return {
        "name": biography.director.name if biography.director else "",
        "type": biography.director_type,
        "text": biography.text.content,
        "file": biography.source_file,
        "page": biography.source_page,
    }


def on_page(source: Import, file: str, number: int) -> list[dict[str, Any]]:
    """Those that begin there, or else the one that runs through it."""
    found = source.report.get("extracts") or map(describe, imported(source).filter(source_file=file).order_by("pk"))
    so_far = [extract for extract in found if extract["file"] == file and extract["page"] <= number]
    return [extract for extract in so_far if extract["page"] == number] or so_far[-1:]


def has_picture(source: Import, file: str, number: int) -> bool:
    return default_storage.exists(uploads.page_name(source.pk, file, number))


def picture(source: Import, file: str, number: int) -> FileResponse:
    if not has_picture(source, file, number):
        raise Http404
    return FileResponse(default_storage.open(uploads.page_name(source.pk, file, number)), content_type="image/png")
