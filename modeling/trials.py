"""Explaining a pasted text. It lives only in its job's payload, which is emptied when the job ends."""

from django.http import Http404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from jobs.errors import Refusal
from jobs.models import Job, Queue, Worker
from jobs.running import Work
from labeling.intake.limits import MAX_TEXT_LENGTH
from labeling.models import Membership
from modeling import explanations, versions
from modeling.background import model_job, queue_for
from modeling.models import Run

MOST_AT_ONCE = 3


def check(text: str) -> None:
    if not text.strip():
        raise Refusal(_("The text is empty."))
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(_("A text may have up to %(most)s characters.") % {"most": MAX_TEXT_LENGTH})


def start(member: Membership, text: str) -> Job:
    check(text)
    version = versions.require(member.project)
    if not Worker.objects.serving(Queue.SHORT).exists():
        raise Refusal(_("No worker is running, so the text cannot be scored now."))
    if Job.objects.open().filter(kind=try_text.name, created_by=member.user).count() >= MOST_AT_ONCE:
        raise Refusal(_("Your earlier texts are still being scored. Wait for them first."))
    queue = queue_for(version.name, Queue.SHORT)
    return try_text.enqueue(member.project_id, user=member.user, queue=queue, run_id=version.pk, text=text)


def collect(member: Membership, job_id: int) -> tuple[Run, explanations.Shap] | None:
    """None while it is being computed. The answer is given once, to the person who asked, and then deleted."""
    job = Job.objects.filter(
        pk=job_id, kind=try_text.name, project_id=member.project_id, created_by=member.user
    ).first()
    if job is None:
        raise Http404
    if job.is_open:
        return None
    job.delete()
    if job.result is None:
        raise Refusal(job.error or job.get_state_display())
    return Run.objects.get(pk=job.result["run"]), job.result["shap"]


@model_job(gettext_lazy("Trying a text"), Queue.SHORT)
def try_text(work: Work, run_id: int, text: str) -> dict[str, object]:
    return {"run": run_id, "shap": explanations.shap_values(Run.objects.get(pk=run_id), text)}
