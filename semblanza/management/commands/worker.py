import os
import socket
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from jobs import recovery, running
from jobs.errors import Refusal
from jobs.models import Queue, Worker
from labeling.models import Project
from modeling import store
from modeling.background import model_errors
from semblanza import supervisor, upkeep
from semblanza.celery import app
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Runs one Celery worker, which does one job at a time. `serve` starts two of these by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queues", nargs="+", choices=Queue.values)
        parser.add_argument("--name", default="", help="needed for a second worker of the same queues on one machine")
        parser.add_argument("--check", action="store_true", help="only say whether this worker is alive")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        supervisor.end_with_parent()
        queues = ",".join(options["queues"])
        name = f"{options['name'] or '-'.join(options['queues'])}@{socket.gethostname()}"
        if options["check"]:
            if not Worker.objects.alive().filter(name=name).exists():
                raise Refusal(f"The worker {name} has gone silent.")
            return {"alive": name}
        os.nice(10 if Queue.SHORT in queues else 15)  # Saves come first, then explanations.
        facts = {"queues": queues, "device": ""}

        def beat() -> None:
            worker, _created = Worker.objects.update_or_create(name=name, defaults=facts | {"seen_at": timezone.now()})
            recovery.sweep(worker)
            upkeep.start_if_due()

        beat()
        with running.repeating(beat):
            facts["device"] = _device()
            # One job at a time in this very process: CUDA does not survive a fork, and models stay loaded.
            app.Worker(
                hostname=name,
                queues=options["queues"],
                pool="solo",
                concurrency=1,
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()
        return {"stopped": name}


@model_errors()
def _device() -> str:
    import torch

    from modeling.ml.hub import choose_device

    device = choose_device(store.runtime())
    return torch.cuda.get_device_name(device) if device.type == "cuda" else f"CPU, {torch.get_num_threads()} threads"
