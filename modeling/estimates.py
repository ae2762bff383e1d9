"""How long a study will take."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import median

from django.db.models import Avg, QuerySet
from django.db.models.functions import Length

from augmentation.models import Paraphraser
from augmentation.paraphrasers import outstanding
from jobs.models import Queue, Worker
from labeling.models import Project, Split
from modeling import dataset
from modeling.background import queue_for
from modeling.ml import duration, study
from modeling.ml.interface import Options
from modeling.models import Arm

RECENT_ARMS = 10


@dataclass(frozen=True)
class Estimate:
    trainings: int
    seconds: float
    measured: bool  # On this project's own trainings. Otherwise it is a guess.
    paraphrases: int  # Requests to the paraphrasing server. Their time is in `seconds`.


def workers_for(model: str) -> QuerySet[Worker]:
    return Worker.objects.serving(queue_for(model, Queue.TRAINING))


def on_workers(project: Project, options: Options, arms: Sequence[study.Arm]) -> Estimate:
    devices = workers_for(options.model).values_list("device", flat=True)
    gpu = any(device and not device.startswith("CPU") for device in devices)
    return estimate(project, options, arms, workers=len(devices), gpu=gpu)


def estimate(project: Project, options: Options, arms: Sequence[study.Arm], *, workers: int, gpu: bool) -> Estimate:
    scored = project.scored(Split.TRAIN)
    characters = scored.aggregate(mean=Avg(Length("content"), default=1))["mean"]
    size = duration.Size(max(scored.count(), 1), dataset.unscored(project).count(), characters)
    pace = _pace(project, options, characters)
    guesses = [duration.guess(options, arm, size, gpu=gpu and pace is None) for arm in arms]
    seconds = max([sum(guesses) / max(workers, 1), *guesses]) * (pace or 1)
    requests, waiting = _paraphrasing(project, arms, size.labels)
    return Estimate(len(arms), seconds + waiting, pace is not None, requests)


def _pace(project: Project, options: Options, characters: float) -> float | None:
    """How the latest arms with these options took, as a multiple of the guess for them."""
    alike = [found.pk for found in project.studies.only("project", "options") if found.options == asdict(options)]
    finished = Arm.objects.filter(study__in=alike).exclude(seconds=None).defer("outcome").order_by("-pk")[:RECENT_ARMS]
    snapshots = project.studies.filter(pk__in={arm.study_id for arm in finished}).values_list("pk", "snapshot")
    sizes = {pk: duration.Size(len(kept[Split.TRAIN]), len(kept["unscored"]), characters) for pk, kept in snapshots}
    paces = [(arm.seconds or 0) / duration.guess(options, arm.planned, sizes[arm.study_id]) for arm in finished]
    return median(paces) if paces else None


def _paraphrasing(project: Project, arms: Sequence[study.Arm], labels: int) -> tuple[int, float]:
    asking = [arm for arm in arms if arm.augment == "paraphrase"]
    server = Paraphraser.objects.filter(project=project).first()
    if not (asking and server):
        return 0, 0
    return outstanding(server, labels, max(arm.samples for arm in asking), len({arm.seed for arm in asking}))
