from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from jobs.models import Job, Queue, Worker
from labeling import queue
from labeling.access import project_page
from labeling.models import Membership


def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")


@project_page()
def pulse(request: HttpRequest, member: Membership) -> HttpResponse:
    """The masthead's progress, model and worker."""
    served = ",".join(Worker.objects.alive().values_list("queues", flat=True))
    heavy = Job.objects.filter(state=Job.State.RUNNING, project_id=member.project_id).exclude(queue=Queue.SHORT)
    context = {"has_workers": Queue.SHORT in served and Queue.TRAINING in served, "busy": heavy.first()}
    return render(request, "semblanza/pulse.html", context | queue.progress(member.project))
