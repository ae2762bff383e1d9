"""Turns a report, or a zip file of them, into entries."""

import json
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import limits, names, sandbox, uploads, values
from labeling.intake.cleaning import one_line
from labeling.intake.cnmv import sections
from labeling.intake.entries import Entry
from labeling.intake.report import Outcome, Place, Report
from labeling.models import DirectorType, Import

WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, UnicodeDecodeError)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1024).lstrip().startswith(b"%PDF-")


def in_archive(path: Path) -> list[zipfile.ZipInfo] | None:
    """The PDFs in a zip file. None for any other file, and a workbook is a zip file too."""
    try:
        with zipfile.ZipFile(path) as archive:
            if WORKBOOK_PARTS.intersection(archive.namelist()):
                return None
            limits.check_unpacked_size(archive)
            members = [member for member in archive.infolist() if _is_pdf(PurePosixPath(member.filename))]
    except DAMAGED_ZIP:
        return None
    if not 0 < len(members) <= limits.MAX_FILES:
        raise Refusal(_("A zip file must hold from 1 to %(most)s PDFs.") % {"most": f"{limits.MAX_FILES:,}"})
    return sorted(members, key=lambda member: member.filename)


def unpacked(path: Path, members: list[zipfile.ZipInfo]) -> Iterator[tuple[str, Path]]:
    """One at a time, and never under the name that the archive gives."""
    with zipfile.ZipFile(path) as archive:
        for member in members:
            with tempfile.NamedTemporaryFile() as copy:
                try:
                    with archive.open(member) as packed:
                        shutil.copyfileobj(packed, copy)
                except DAMAGED_ZIP:
                    raise Refusal(_("The zip file is damaged or has a password.")) from None
                copy.flush()
                yield one_line(member.filename)[-200:], Path(copy.name)


def read(source: Import, file: str, path: Path, report: Report) -> list[Entry]:
    document = _parsed(source, file, path)
    counts = Counter(profile.director_type for profile in document.profiles)
    about = {"company": values.line(document.company), "nif": values.tax_id(document.nif), "year": document.year}
    kinds = [kind for kind in DirectorType.values if counts[kind] or document.totals.get(kind)]
    found = [{"type": kind, "found": counts[kind], "stated": document.totals.get(kind)} for kind in kinds]
    report.documents.append({"file": file, **about, "directors": found})
    for kind in kinds:
        figures = {"type": DirectorType(kind).label, "found": counts[kind], "stated": document.totals.get(kind)}
        if figures["stated"] is None:
            cause = _("%(type)s: %(found)s found, but the report gives no total to compare with.")
            report.note(Outcome.WARNING, Place(file), cause % figures)
        elif figures["stated"] != counts[kind]:
            cause = _("%(type)s: %(found)s found, but the report's own total is %(stated)s.")
            report.note(Outcome.WARNING, Place(file), cause % figures)
    if not (document.company or document.nif) or not document.year:
        report.note(Outcome.WARNING, Place(file), _("The company or the year was not found on the cover."))
    if any(profile.is_doubtful for profile in document.profiles):
        cause = _("Only spacing separates this table's rows. Check where each profile begins and ends.")
        report.note(Outcome.WARNING, Place(file), cause)
    return [entry for profile in document.profiles if (entry := _entry(profile, file, about, report))]


def _entry(profile: sections.Profile, file: str, about: dict[str, Any], report: Report) -> Entry | None:
    entry = Entry(Place(file, page=profile.page), director_type=profile.director_type, **about)
    try:
        name = values.line(profile.name)
        entry.name, entry.gender = names.without_courtesy(name), names.gender_of(name)
        entry.set_text(values.text_within_limit([profile.text]))
    except Refusal as refusal:
        report.note(Outcome.REFUSED, entry.place, refusal)
        return None
    if not entry.text:
        report.note(Outcome.EMPTY, entry.place, _("A director has no profile."))
    return entry if entry.text else None


def _parsed(source: Import, file: str, path: Path) -> sections.Document:
    """What the preview took from a report is kept, so that importing it does not take as long again."""
    kept = uploads.extract_name(source, file)
    if default_storage.exists(kept):
        with default_storage.open(kept) as stored:
            return sections.parse(json.load(stored))
    with tempfile.TemporaryDirectory() as pictures:
        extracted = _extract(path, pictures)
        document = sections.parse(extracted)
        if not document.profiles:
            raise Refusal(
                _("This PDF is a scan: it has no text to read. Get the original from the CNMV, or run OCR on it.")
                if extracted["is_scan"]
                else _(
                    "No directors' profiles were found: this is not one of the three layouts of the CNMV's form, "
                    "whose section is titled CONSEJEROS EXTERNOS INDEPENDIENTES."
                )
            )
        for number in {page for row in document.profiles for page in range(row.page, row.last_page + 1)}:
            if (picture := Path(pictures, f"{number}.png")).exists():
                default_storage.save(uploads.page_name(source.pk, file, number), ContentFile(picture.read_bytes()))
    default_storage.save(kept, ContentFile(json.dumps(extracted).encode()))
    return document


def _extract(path: Path, pictures: str) -> dict[str, Any]:
    limits.check_file_size(path.stat().st_size)
    try:
        extracted = sandbox.call("labeling.intake.cnmv.pdf.extract", path, limits.MAX_PAGES, pictures)
    except sandbox.Damaged:
        raise Refusal(_("This PDF cannot be read: it is damaged or has a password.")) from None
    except sandbox.TooDemanding:
        raise limits.too_demanding() from None
    if extracted["length"] > limits.MAX_PAGES:
        raise Refusal(_("This PDF has more than %(most)s pages.") % {"most": f"{limits.MAX_PAGES:,}"})
    return extracted


def _is_pdf(name: PurePosixPath) -> bool:
    return name.suffix.lower() == ".pdf" and not name.name.startswith(".")
