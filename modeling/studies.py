"""The papers' study, with one job an arm."""

import hashlib
import shutil
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from augmentation import paraphrasers
from jobs import kinds
from jobs.errors import Refusal
from jobs.models import Job, Queue
from jobs.running import Work
from labeling.models import Project, Split
from modeling import corpus_files, dataset, store
from modeling.background import model_job, queue_for, relay
from modeling.designs import Design
from modeling.ml import registry, study
from modeling.ml.comparison import Row
from modeling.ml.interface import Options
from modeling.models import Arm, Study

CAVEAT = "Measured on the test labels. The generated samples were not reviewed."


@transaction.atomic
def plan(project: Project, design: Design, corpus: File[Any] | None = None) -> Study:
    """The same study of the same labels is found again, and so goes on where it stopped."""
    design.require_possible(project)
    snapshot, options = dataset.take(project, reviewed_samples=False), asdict(design.options)
    wish = {"methods": list(design.methods), "counts": sorted(set(design.counts)), "seeds": design.seeds}
    if "paraphrase" in design.methods:
        wish["paraphraser"] = paraphrasers.require(project).model
    if corpus:
        wish |= {"corpus": corpus.name, "corpus_sha256": hashlib.file_digest(corpus, "sha256").hexdigest()}
    found, created = project.studies.get_or_create(
        digest=dataset.digest(snapshot, snapshot[Split.TEST], options, wish),
        defaults={"options": options, "plan": wish, "snapshot": snapshot},
    )
    if created:
        Arm.objects.bulk_create(Arm(study=found, **asdict(arm)) for arm in design.arms)
    if created and corpus:
        corpus_files.keep(corpus, found.corpus, _models(design.options))
        found.save(update_fields=["corpus"])
    return found


def unfinished(found: Study) -> QuerySet[Arm]:
    return found.arms.filter(seconds=None).select_related("job").order_by("pk")


def open_job(arms: Iterable[Arm]) -> Job | None:
    return next((arm.job for arm in arms if arm.job and arm.job.is_open), None)


def failure(arms: Iterable[Arm]) -> str:
    return next((arm.job.error for arm in arms if arm.job and arm.job.state == Job.State.FAILED), "")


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


@model_job(gettext_lazy("Training for a study"), patient=True)
def train_arm(work: Work, arm_id: int) -> None:
    arm = Arm.objects.select_related("study__project").get(pk=arm_id)
    found, checkpoints = arm.study, store.checkpoints(f"arm-{arm.pk}")
    if arm.seconds is None:  # Else the worker died after the training, and only the summary is missing.
        if arm.augment == "paraphrase":
            _require_same_paraphraser(found)
        data = dataset.augmented(work, found.snapshot, arm.augment, arm.samples, arm.seed)
        began, options = time.monotonic(), replace(Options(**found.options), seed=arm.seed)
        options = corpus_files.using(found.corpus, options, _models(options), checkpoints)
        test = dataset.examples(found.snapshot, Split.TEST)
        arm.outcome = study.run_arm(options, data, test.texts, store.runtime(checkpoints), relay(work.report))
        arm.seconds = time.monotonic() - began
        with work.still_mine():
            arm.save(update_fields=["outcome", "seconds"])
    shutil.rmtree(checkpoints, ignore_errors=True)
    summarise(found)


def summarise(found: Study) -> None:
    """Outside any transaction, since it takes a while; repeated if another worker finished an arm meanwhile."""
    finished, test = found.arms.exclude(seconds=None).order_by("pk"), dataset.labels(found.snapshot, Split.TEST)
    while True:
        arms = list(finished.all())
        found.results = study.summarise([arm.planned for arm in arms], [arm.outcome for arm in arms], test.scores)
        plain = {arm.seed: arm.outcome for arm in arms if not arm.samples and arm.outcome}
        if plain and found.options["model"] in registry.ENSEMBLES:
            found.comparison = study.compare_members(
                plain, dataset.labels(found.snapshot, Split.VALIDATION), test.scores
            )
        found.save(update_fields=["results", "comparison"])
        if finished.count() == len(arms):
            return


def describe(found: Study) -> dict[str, Any]:
    """As the command and the API give it."""

    def keyed(rows: list[Row]) -> list[Row]:
        return [row | {"dimensions": found.project.by_key(row["dimensions"])} for row in rows]

    return {
        "id": found.pk,
        **{choice: found.options[choice] for choice in ("model", "encoder", "settings")},
        **found.plan,
        "unfinished": unfinished(found).count(),
        "unreviewed_samples": True,
        "measured_on": "test",
        "results": keyed(found.results),
        "models": keyed(found.comparison),
    }


def _models(options: Options) -> list[str]:
    return [member.model for member in study.members(options)]


def _require_same_paraphraser(found: Study) -> None:
    current = paraphrasers.require(found.project).model
    if (planned := found.plan.get("paraphraser", current)) != current:
        raise Refusal(_("This study's paraphrases are by %s. Set that model again, or start a new study.") % planned)
