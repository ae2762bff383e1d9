"""The Celery app. Its one task is in jobs/tasks.py."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "semblanza.settings")

app = Celery("semblanza")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Threads other than this one look for the default app.
