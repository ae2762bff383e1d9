"""The augmentation study, with one job an arm, and the comparison of versions."""

import csv
import io
import shutil
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import Avg, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from augmentation import batches, paraphrasers
from jobs import kinds
from jobs.errors import Refusal
from jobs.models import Job, Queue, Worker
from jobs.running import Work
from labeling.models import Project, Split
from modeling import dataset, store, versions
from modeling.analyses import Question
from modeling.background import model_job, project_of, queue_for, relay
from modeling.ml import comparison, registry, study
from modeling.ml.interface import Options
from modeling.models import Arm, Study

DEFAULT_METHODS = ("ca", "lsr", "wmix")
DEFAULT_COUNTS = (0, 1000, 2000, 3000, 4000, 5000)
MOST_ARMS = 500
CAVEAT = "Measured on the test labels. The generated samples were not reviewed."


def arms_of(methods: Sequence[str], counts: Sequence[int], seeds: int) -> list[study.Arm]:
    if not all(0 <= count <= batches.MAX_SAMPLES for count in counts):
        raise Refusal(_("A number of samples goes from 0 to %(most)s.") % {"most": batches.MAX_SAMPLES})
    if not 0 < len(study.arms(methods, counts, 1)) * seeds <= MOST_ARMS:
        raise Refusal(_("A study has from 1 to %(most)s trainings.") % {"most": MOST_ARMS})
    return study.arms(methods, counts, seeds)


def estimate(project: Project, model: str, arms: int) -> float | None:
    """Seconds, from this project's earlier trainings of the model. None if it has never trained one."""
    names = study.PAPER_MEMBERS if model in registry.ENSEMBLES else [model]
    each = Arm.objects.filter(study__project=project, study__options__model=model).aggregate(mean=Avg("seconds"))[
        "mean"
    ]
    runs = [versions.versions(project).filter(options__model=name).first() for name in names]
    if each is None and all(runs):
        each = sum(run.seconds or 0 for run in runs if run)
    workers = Worker.objects.serving(queue_for(model, Queue.TRAINING)).count()
    return each and each * arms / max(workers, 1)


@transaction.atomic
def plan(project: Project, options: Options, methods: Sequence[str], counts: Sequence[int], seeds: int) -> Study:
    """The same study of the same labels is found again, and so goes on where it stopped."""
    arms = arms_of(methods, counts, seeds)
    if "paraphrase" in methods:
        paraphrasers.require(project)
    snapshot = _with_test_labels(project)
    wish = {"methods": list(methods), "counts": sorted(set(counts)), "seeds": seeds}
    found, created = project.studies.get_or_create(
        digest=dataset.digest(snapshot, snapshot[Split.TEST], asdict(options), wish),
        defaults={"options": asdict(options), "plan": wish, "snapshot": snapshot},
    )
    if created:
        Arm.objects.bulk_create(Arm(study=found, **asdict(arm)) for arm in arms)
    return found


def unfinished(found: Study) -> QuerySet[Arm]:
    return found.arms.filter(seconds=None).select_related("job").order_by("pk")


def new_job(arm: Arm) -> Job:
    queue = queue_for(arm.study.options["model"], Queue.TRAINING)
    arm.job = job = train_arm.create(arm.study.project_id, queue=queue, arm_id=arm.pk)
    arm.save(update_fields=["job"])
    return job


def resume(found: Study) -> None:
    for arm in unfinished(found):
        if not (arm.job and arm.job.is_open):
            kinds.publish(new_job(arm))


def stop(found: Study) -> None:
    for arm in unfinished(found):
        if arm.job:
            kinds.cancel(arm.job)


@model_job(gettext_lazy("Training for a study"))
def train_arm(work: Work, arm_id: int) -> None:
    arm = Arm.objects.select_related("study__project").get(pk=arm_id)
    if arm.seconds is not None:
        return
    found, began, runtime = arm.study, time.monotonic(), store.runtime(f"arm-{arm.pk}")
    data = dataset.augmented(work, found.snapshot, arm.augment, arm.samples, arm.seed)
    test, options = dataset.examples(found.snapshot, Split.TEST), replace(Options(**found.options), seed=arm.seed)
    arm.outcome = study.run_arm(options, data, test.texts, runtime, relay(work.report))
    arm.seconds = time.monotonic() - began
    with work.still_mine():
        arm.save(update_fields=["outcome", "seconds"])
    shutil.rmtree(runtime.checkpoints or "", ignore_errors=True)
    summarise(found)


def summarise(found: Study) -> None:
    """Outside any transaction, since it takes a while; repeated if another worker finished an arm meanwhile."""
    finished = found.arms.exclude(seconds=None).order_by("pk")
    while True:
        rows = list(finished.all())
        arms = [study.Arm(arm.augment, arm.samples, arm.seed) for arm in rows]
        found.results = study.summarise(
            arms, [arm.outcome for arm in rows], [row[2] for row in found.snapshot[Split.TEST]]
        )
        found.save(update_fields=["results"])
        if finished.count() == len(rows):
            return


def describe(found: Study) -> dict[str, Any]:
    """As the command and the API give it."""
    by_key = found.project.by_key
    return {
        "id": found.pk,
        "model": found.options["model"],
        **found.plan,
        "unfinished": unfinished(found).count(),
        "unreviewed_samples": True,
        "measured_on": "test",
        "results": [row | {"dimensions": by_key(row["dimensions"])} for row in found.results],
    }


def table_file(found: Study, samples: int, ending: str) -> str:
    """The 2025 paper's Table 1."""
    cells = study.table(found.results, found.project.keys, samples)
    if ending == "tex":
        return f"% {CAVEAT}\n{study.to_latex(cells)}"
    sheet = io.StringIO()
    csv.writer(sheet).writerows([[*cells[0], "Note"], *([*row, CAVEAT if row[0] else ""] for row in cells[1:])])
    return sheet.getvalue()


def comparison_question(project: Project) -> Question:
    return Question(project, "comparison", compare_versions)


@model_job(gettext_lazy("Comparing versions"))
def compare_versions(work: Work, numbers: list[int]) -> None:
    project = project_of(work)
    test = dataset.examples(_with_test_labels(project), Split.TEST)
    chosen = {f"v{number}": versions.require(project, number) for number in numbers}
    scores = {name: store.load(version).predict(test.texts, relay(work.report)) for name, version in chosen.items()}
    single = [name for name, version in chosen.items() if version.name not in registry.ENSEMBLES]
    rows = comparison.compare_models(scores, test.scores, single if len(single) > 1 else ())
    for row, version in zip(rows, chosen.values(), strict=False):
        row |= {"kind": version.name, "unreviewed_samples": version.uses_unreviewed_samples}
    comparison_question(project).keep(work, rows)


def _with_test_labels(project: Project) -> dataset.Snapshot:
    snapshot = dataset.take(project, reviewed_samples=False)
    if not snapshot[Split.TEST]:
        raise Refusal(_("No test biography is scored yet, so there is nothing to measure on. Score some more."))
    return snapshot
