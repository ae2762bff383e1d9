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
DOUBLED_TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relkind = 'r' AND starts_with(relname, 'labeling_') AND pg_table_is_visible(oid)
        AND pg_relation_size(oid) > 2 * relpages * current_setting('block_size')::bigint"""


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
    """Without them a database takes an index on the project for a selective one.

    PostgreSQL keeps its own, but a minute late, which the first pages after a large import would feel. Its
    vacuum also lets it answer from an index alone.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("ANALYZE")
            return
        # A vacuum cannot run inside a transaction.
        command = "ANALYZE (SKIP_LOCKED)" if connection.in_atomic_block else "VACUUM (ANALYZE, SKIP_LOCKED)"
        cursor.execute(DOUBLED_TABLES)
        for (table,) in cursor.fetchall():
            cursor.execute(f"{command} {table}")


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
