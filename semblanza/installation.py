"""Makes a data folder ready for use, whether it is new or from an earlier release."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from labeling.models import Project
from semblanza import backups

DEFAULT_PROJECT = "default"
ADVISORY_LOCK = 0x53454D42


def prepare() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if connection.vendor == "sqlite" and executor.loader.applied_migrations:
                backups.keep_copy("before-migration")
            call_command("migrate", verbosity=0, skip_checks=True)
        if not Project.objects.exists():
            Project.objects.create(slug=DEFAULT_PROJECT, name="Semblanza")


def update_statistics(**news: Any) -> None:
    """Without them SQLite takes an index on the project for a selective one. PostgreSQL keeps its own."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Processes start together, and with PostgreSQL on different machines."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "migration.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
