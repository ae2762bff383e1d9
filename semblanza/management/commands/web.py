import os
from typing import Any

from django.core.management.base import CommandParser
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from labeling.models import Project
from semblanza import supervisor
from semblanza.management.base import ProjectCommand

THREADS = 8
WAITING_REQUESTS = 512


class Command(ProjectCommand):
    help = "Runs the web server alone. `serve` starts it by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", required=True)
        parser.add_argument("--port", type=int, required=True)
        parser.add_argument("--processes", type=int, default=1)

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        supervisor.end_with_parent()
        connections.close_all()
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its small products gain nothing from threads that workers need.
        Granian(
            "semblanza.wsgi:application",
            address=options["host"],
            port=options["port"],
            interface=Interfaces.WSGI,
            workers=options["processes"],
            blocking_threads=THREADS,
            backpressure=WAITING_REQUESTS,
            respawn_failed_workers=True,
            respawn_interval=0.5,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
        ).serve()
        return {"stopped": "web"}
