"""Everything in one file: a zip of an SQLite database and the stored files.

The database is SQLite even when the install's is PostgreSQL. So a later release can migrate it before reading it.
"""

import os
import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.db.utils import ConnectionHandler
from django.utils import timezone

from jobs.errors import Refusal
from jobs.models import Worker
from labeling.models import Text

DATABASE, FILES = "semblanza.sqlite3", "files/"
OWN_APPS = ("jobs", "labeling", "augmentation", "modeling", "boards")
KEPT_OF_A_KIND = 7
ROWS_AT_ONCE = 500


def write(path: Path, *, with_files: bool = True) -> None:
    """Written aside and then renamed, so that a failure leaves an earlier backup as it was."""
    if (
        not path.parent.is_dir()
        or path.is_dir()
        or (path.exists() and not zipfile.is_zipfile(path) and path.stat().st_size)
    ):
        raise Refusal(f"Cannot write {path}: its folder must exist, and only an earlier backup may be overwritten.")
    with TemporaryDirectory(dir=path.parent) as folder, NamedTemporaryFile(dir=folder, delete=False) as draft:
        _snapshot(Path(folder) / DATABASE)
        with zipfile.ZipFile(draft, "w") as archive:
            archive.write(Path(folder) / DATABASE, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            for name in stored_files() if with_files else ():
                with default_storage.open(name) as stored, archive.open(FILES + name, "w", force_zip64=True) as packed:
                    shutil.copyfileobj(stored, packed)
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(path)


def keep_copy(kind: str, *, with_files: bool = False) -> Path:
    """A backup in the data folder. The oldest of its kind make way."""
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(exist_ok=True)
    path = folder / f"{kind}-{timezone.now():%Y-%m-%d-%H%M%S}.zip"
    write(path, with_files=with_files)
    for old in copies(kind)[:-KEPT_OF_A_KIND]:
        old.unlink()
    return path


def copies(kind: str) -> list[Path]:
    return sorted((settings.DATA_DIR / "backups").glob(f"{kind}-*.zip"))


def restore(path: Path, *, replace: bool = False) -> Path | None:
    """Returns the backup of what it replaced, if anything. The database changes in one transaction, last."""
    in_use = User.objects.exists() or Text.objects.exists()
    if in_use and not replace:
        raise Refusal("This install already has data. Restore into an empty one, or add --replace.")
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            if archive.testzip():
                raise zipfile.BadZipFile
            with _opened(Path(archive.extract(DATABASE, folder)), must_be_ours=True) as alias:
                kept = keep_copy("replaced", with_files=True) if in_use else None
                for packed in archive.namelist():
                    if packed.startswith(FILES) and not default_storage.exists(name := packed.removeprefix(FILES)):
                        default_storage.save(name, File(archive.open(packed)))
                _copy_rows(alias, "default")
    except (zipfile.BadZipFile, KeyError, EOFError) as error:
        raise Refusal(f"{path} is not a Semblanza backup, or it is damaged. Nothing was changed.") from error
    return kept


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for inner in folders:
        yield from stored_files(f"{folder}{inner}/")


def _snapshot(path: Path) -> None:
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as target:
            connection.connection.backup(target)
        return
    with _opened(path) as alias, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _copy_rows("default", alias)


@contextmanager
def _opened(path: Path, *, must_be_ours: bool = False) -> Iterator[str]:
    """A second database, migrated to this release."""
    alias, database = "backup", {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections[alias] = ConnectionHandler({"default": {}, alias: database})[alias]
    try:
        try:
            executor = MigrationExecutor(connections[alias])
        except DatabaseError as error:
            raise zipfile.BadZipFile from error
        applied = {key for key in executor.loader.applied_migrations if key[0] in OWN_APPS}
        if must_be_ours and not applied:
            raise zipfile.BadZipFile
        if not applied <= executor.loader.disk_migrations.keys():
            raise Refusal("This backup is from a newer Semblanza. Upgrade before you restore it.")
        executor.migrate(executor.loader.graph.leaf_nodes())
        yield alias
    finally:
        connections[alias].close()
        del connections[alias]


def _copy_rows(source: str, target: str) -> None:
    own: list[type[Model]] = [
        model for app in OWN_APPS for model in apps.get_app_config(app).get_models(include_auto_created=True)
    ]
    models: list[Any] = [User, SocialAccount, *(model for model in own if model is not Worker)]
    operations = connections[target].ops
    tables = [model._meta.db_table for model in (*models, apps.get_model("sessions", "Session"))]
    with transaction.atomic(target), connections[target].cursor() as cursor:
        for statement in operations.sql_flush(no_style(), tables, allow_cascade=True):
            cursor.execute(statement)
        for model in models:
            rows = model._base_manager.using(source).order_by("pk").iterator(ROWS_AT_ONCE)
            while batch := list(islice(rows, ROWS_AT_ONCE)):
                model._base_manager.using(target).bulk_create(batch)
        for statement in operations.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
