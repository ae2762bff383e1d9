"""Where an import's files wait for a worker, which may be on another machine."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from labeling.models import Import


def folder(source: Import) -> str:
    return f"imports/{source.pk}"


def pages_folder(source_id: int, file: str) -> str:
    """Of the pictures of a report's pages, which stay after the import so that extracts can be checked."""
    return f"imports/{source_id}/pages/{_code(file)}"


def page_name(source_id: int, file: str, number: int) -> str:
    return f"{pages_folder(source_id, file)}/{number}.png"


def extract_name(source: Import, file: str) -> str:
    return f"{folder(source)}/files/{_code(file)}.json"


def store(source: Import, files: Sequence["File[bytes]"]) -> None:
    for number, file in enumerate(files):
        default_storage.save(f"{folder(source)}/files/{number}", file)


@contextlib.contextmanager
def local_copy(source: Import, number: int) -> Iterator[Path]:
    name = f"{folder(source)}/files/{number}"
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with default_storage.open(name) as stored, tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)


def remove_files(source: Import) -> None:
    remove(f"{folder(source)}/files")


def remove(name: str) -> None:
    """A folder and all that is in it."""
    with contextlib.suppress(FileNotFoundError):
        folders, files = default_storage.listdir(name)
        for inner in folders:
            remove(f"{name}/{inner}")
        for file in files:
            default_storage.delete(f"{name}/{file}")
        default_storage.delete(name)


def _code(file: str) -> str:
    return hashlib.sha256(file.encode()).hexdigest()[:16]
