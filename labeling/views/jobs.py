from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from jobs import kinds
from jobs.models import Job
from labeling.access import back, project_page
from labeling.models import Membership, Role


@project_page(post=Role.MANAGER)
def job(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = get_object_or_404(Job, pk=pk, project_id=member.project_id)
    if request.method == "POST":
        kinds.cancel(found)
        return back(request, member)
    return render(request, "labeling/job.html", {"job": found}) if found.is_open else HttpResponseClientRefresh()
