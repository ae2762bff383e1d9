"""Makes a data folder ready for use, whether it is new or from an earlier release."""

import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from labeling.models import Project

DEFAULT_PROJECT = "default"


def prepare() -> None:
    with (settings.DATA_DIR / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
        if not Project.objects.exists():
            Project.objects.create(slug=DEFAULT_PROJECT, name="Semblanza")
