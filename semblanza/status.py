"""Workers, queues and failures, as a project's manager sees them."""

import shutil
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Count

from jobs.models import Job, Queue, Worker
from labeling.models import Project
from semblanza import backups


def report(project: Project) -> dict[str, Any]:
    """Queues are shared by all projects, so their lengths are shown; jobs themselves only of this project."""
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    waiting = dict(Job.objects.filter(state=Job.State.QUEUED).values_list("queue").annotate(Count("pk")))
    own = Job.objects.filter(project_id=project.pk) | Job.objects.filter(project_id=None)
    own = own.defer("payload", "result").order_by("-pk")
    return {
        "workers": [
            {
                "name": row.name,
                "queues": row.queues,
                "device": row.device,
                "seen_at": row.seen_at,
                "alive": row.pk in alive,
            }
            for row in Worker.objects.order_by("name")
        ],
        "queues": [
            {"name": queue.value, "waiting": waiting.get(queue, 0), "workers": Worker.objects.serving(queue).count()}
            for queue in Queue
        ],
        "running": list(own.filter(state=Job.State.RUNNING)),
        "failed": list(own.filter(state=Job.State.FAILED)[:20]),
        "database": connection.display_name,
        "broker": settings.CELERY_BROKER_URL.partition(":")[0],
        "free_bytes": shutil.disk_usage(settings.DATA_DIR).free,
        "last_backup": next((path.name for path in reversed(backups.copies("daily"))), None),
    }
