"""Model versions as files in Django's storage, so that workers on any machine can load them."""

import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from modeling.ml import registry
from modeling.ml.interface import Model, Runtime
from modeling.models import Run


def runtime(checkpoints: Path | None = None) -> Runtime:
    return Runtime(settings.CACHE_DIR, settings.DEVICE, checkpoints)


def checkpoints(name: str) -> Path:
    return settings.CACHE_DIR / "checkpoints" / name


def save(model: Model) -> str:
    """Returns the name of a file that is whole. Only then may a version point at it."""
    with scratch() as folder:
        registry.save(model, folder / "model")
        with zipfile.ZipFile(folder / "model.zip", "w") as archive:  # Uncompressed: weights do not shrink.
            for path in (folder / "model").rglob("*"):
                archive.write(path, path.relative_to(folder / "model"))
        with (folder / "model.zip").open("rb") as whole:
            return default_storage.save(f"models/{uuid.uuid4()}.zip", File(whole))


def load(version: Run) -> Model:
    return _loaded(_file_of(version))


def unpack(version: Run, folder: Path) -> Path:
    return _unpack(_file_of(version), folder)


@contextmanager
def scratch() -> Iterator[Path]:
    """On the data's disk: the system's temporary folder may be too small for a large model."""
    (settings.CACHE_DIR / "scratch").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=settings.CACHE_DIR / "scratch") as folder:
        yield Path(folder)


def _file_of(version: Run) -> str:
    if not version.file.name:
        raise Refusal(_("The files of version %(number)s have been cleared away.") % {"number": version.number})
    return version.file.name


@lru_cache(maxsize=2)
def _loaded(name: str) -> Model:
    with scratch() as folder:
        return registry.load(_unpack(name, folder), runtime())


def _unpack(name: str, folder: Path) -> Path:
    try:
        with default_storage.open(name) as stored, zipfile.ZipFile(stored) as archive:
            archive.extractall(folder)
    except (FileNotFoundError, zipfile.BadZipFile, EOFError) as error:
        raise Refusal(_("The model's file is missing or damaged. Activate another version or retrain.")) from error
    return folder
