"""What an import refuses. Each is well above real use; docs/import.md lists them."""

import zipfile

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake.sandbox import MAX_BYTES

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE  # Of a zip file or a workbook.
MAX_FILES = 5000
MAX_ROWS = 200_000
MAX_COLUMNS = 300
MAX_CELLS = 10_000_000
MAX_PAGES = 2000
MAX_TEXT_LENGTH = 32_000  # An Excel cell holds 32,767 characters, and every text must survive an export.
MAX_ANNOTATORS = 200


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(_("The file is larger than %(most)s MB. Split it.") % {"most": MAX_FILE_BYTES // MEGABYTE})


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Refusal(_("Unpacked, it is larger than %(most)s MB.") % {"most": MAX_UNPACKED_BYTES // MEGABYTE})


def too_demanding() -> Refusal:
    return Refusal(
        _("It is too large to open: it needs more than %(most)s MB of memory, or too much time.")
        % {"most": MAX_BYTES // MEGABYTE}
    )
