"""Retraining by itself, after a set number of new labels or reviews."""

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from augmentation import review
from augmentation.models import Sample
from jobs import kinds
from jobs.models import Job, Queue
from jobs.running import Work
from labeling.models import Label, Project, Ruling
from modeling import dataset, training, versions
from modeling.background import project_of


def start_if_due(project: Project) -> None:
    """Runs after every save, so it only asks a worker to look, and only when none has been asked."""
    if project.retrain_every:
        consider.ensure(project.pk)


def is_being_considered(project: Project) -> bool:
    return Job.objects.open().filter(kind=consider.name, project_id=project.pk).exists()


def news_since_last_run(project: Project) -> int:
    """A run that failed or was cancelled counts as the last, so that it is not tried again at every save."""
    last = project.runs.order_by("pk").last()
    since = (last.started_at or last.created_at) if last else project.created_at
    recent = Q(saved_at__gt=since, saved_at__lte=timezone.now())
    # An imported label keeps the time in its file, so only its id shows that it is new here.
    last_id = last.last_label_id if last else 0
    labels = Label.objects.filter(recent if last_id is None else recent | Q(pk__gt=last_id), text__project=project)
    reviews = review.samples(project).filter(touched_at__gt=since).exclude(status=Sample.Status.PENDING)
    return labels.count() + Ruling.objects.filter(recent, text__project=project).count() + reviews.count()


@kinds.job(_("Considering a retraining"), Queue.TRAINING, delay=0.5)
def consider(work: Work) -> None:
    """The quick model keeps the loop turning, and the thorough one follows."""
    project = project_of(work)
    if Job.objects.open().filter(kind=training.train.name, project_id=project.pk).exists():
        return
    if not 0 < project.retrain_every <= news_since_last_run(project) or dataset.shortage(project):
        return
    newest = versions.versions(project).first()
    if newest and newest.digest == dataset.digest(dataset.take(project, reviewed_samples=True)):
        return
    training.start(project, training.options_for(quick=True))
    refine.ensure(project.pk)


@kinds.job(_("Considering a retraining"), Queue.TRAINING)
def refine(work: Work) -> None:
    """A job of its own, so that the thorough training queues behind the quick model's first suggestions."""
    project = project_of(work)
    last = project.runs.select_related("job").order_by("pk").last()
    if last and last.options["quick"] and (last.number or (last.job and last.job.is_open)):
        training.start(project, training.options_for())
