from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from jobs.models import Job, Queue, Worker
from labeling import queue
from labeling.access import project_page
from labeling.models import Membership, Role
from semblanza import personal_data, status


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


@project_page(Role.MANAGER)
def status_page(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "semblanza/status.html", status.report(member.project))


@project_page(Role.MANAGER, post=Role.MANAGER)
def personal_data_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    director = get_object_or_404(member.project.directors, pk=pk)
    if request.method == "POST":
        personal_data.erase(member, director)
        messages.success(
            request, _("The director's data has been erased. Retrain, so that the active model no longer reflects it.")
        )
        return redirect("directors", member.project.slug)
    headers = {"Content-Disposition": f'attachment; filename="director-{pk}.json"'}
    return JsonResponse(
        personal_data.collect(member, director), headers=headers, json_dumps_params={"ensure_ascii": False, "indent": 1}
    )
