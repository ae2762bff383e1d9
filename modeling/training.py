"""From a manager's wish to a new model version."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version as library_version
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from augmentation import paraphrasers
from jobs import kinds
from jobs.errors import Refusal
from jobs.models import Job, Queue
from jobs.running import Work
from labeling.models import Label, Project, Split
from modeling import corpus_files, dataset, scoring, store, versions
from modeling.background import model_errors, model_job, queue_for, relay
from modeling.ml import metrics, registry
from modeling.ml.interface import Examples, Model, ModelError, Options, Progress, Step, TrainingData
from modeling.ml.neural.settings import check
from modeling.models import Run

MOST_WAITING = 5
DEFAULT_SAMPLES = 3000  # The 2025 paper's choice.


def options_for(model: str = "fast", encoder: str = "", **choices: Any) -> Options:
    return Options(model, encoder=encoder or (settings.ENCODER if model == "fast" else ""), **choices)


@transaction.atomic
def plan(
    project: Project,
    options: Options,
    *,
    augment: str = "",
    samples: int | None = None,
    members: Sequence[int] = (),
    corpus: File[Any] | None = None,
    user: User | None = None,
) -> Run:
    """A run with its job, which nobody has been told of yet. Without `augment` it uses the reviewed samples."""
    dataset.require_enough(project)
    if samples and not augment:
        raise Refusal(_("A number of samples needs a method to generate them with."))
    if augment == "paraphrase":
        paraphrasers.require(project)
    with model_errors():
        check(options.settings)
    run = Run(
        project=project, options=asdict(options), augment=augment, created_by=user, last_label_id=_last_label_id()
    )
    run.samples = 0 if augment in ("", "none") else DEFAULT_SAMPLES if samples is None else samples
    if options.model in registry.ENSEMBLES:
        if run.samples:
            raise Refusal(_("An ensemble combines versions as they are. Train its members with the samples."))
        run.members, run.augment, run.samples = _members(project, members), "none", 0
    if corpus:
        corpus_files.keep(corpus, run.corpus, [options.model])
    run.save()
    run.job = train.create(project.pk, user=user, queue=queue_for(options.model, Queue.TRAINING), run_id=run.pk)
    run.save(update_fields=["job"])
    return run


def start(project: Project, options: Options, **choices: Any) -> Run:
    if Job.objects.open().filter(kind=train.name, project_id=project.pk).count() >= MOST_WAITING:
        raise Refusal(_("Several trainings are waiting already. Let them finish, or cancel one."))
    run = plan(project, options, **choices)
    assert run.job
    transaction.on_commit(partial(kinds.publish, run.job))
    return run


def unfinished(project: Project) -> list[Run]:
    """The runs that are under way, after the last one if that failed."""
    runs = project.runs.select_related("job").order_by("pk")
    last = runs.last()
    failed = [last] if last and last.job and last.job.state == Job.State.FAILED else []
    return failed + list(runs.filter(number=None, job__in=Job.objects.open()))


@model_job(gettext_lazy("Training the model"))
def train(work: Work, run_id: int) -> None:
    run = Run.objects.select_related("project").get(pk=run_id)
    if run.number:  # The worker died just after it had finished.
        return
    began = time.monotonic()
    if run.snapshot is None:  # A run that was killed goes on with the data that its checkpoints are of.
        run.started_at, run.last_label_id = timezone.now(), _last_label_id()
        run.snapshot = dataset.take(run.project, reviewed_samples=not run.augment)
        run.digest, run.labels = dataset.digest(run.snapshot), len(run.snapshot[Split.TRAIN])
        run.save()
    if run.augment:
        data = dataset.augmented(work, run.snapshot, run.augment, run.samples, run.options["seed"])
    else:
        data = dataset.training_data(run.snapshot)
    model, progress = _fit(work, run, data), relay(work.report)
    run.samples, run.notes, run.environment = len(data.samples), model.notes, _environment(run)
    run.metrics = _measure(model, {"validation": data.validation}, progress)
    run.rival = _rival(run.project, data.validation, progress)
    # The test labels are read only here, and what follows never looks at the result.
    run.metrics |= _measure(model, {"test": dataset.examples(run.snapshot, Split.TEST)}, progress)
    run.file.name = store.save(model)
    run.seconds = time.monotonic() - began
    try:
        with work.still_mine():
            _publish(run)
    except BaseException:
        default_storage.delete(run.file.name)
        raise


def _last_label_id() -> int:
    return Label.objects.aggregate(last=Max("pk", default=0))["last"]


def _fit(work: Work, run: Run, data: TrainingData) -> Model:
    checkpoints, options = store.checkpoints(f"run-{run.pk}"), Options(**run.options)
    runtime, report, saved_at = store.runtime(checkpoints), relay(work.report), 0.0

    def progress(step: Step) -> None:
        nonlocal saved_at
        report(step)
        if step.phase == "training" and step.loss is not None:
            run.losses = [
                *(row for row in run.losses if row[0] < step.done),
                [step.done, step.loss, step.validation_loss],
            ]
            if time.monotonic() - saved_at > 1:
                saved_at = time.monotonic()
                run.save(update_fields=["losses"])

    with store.scratch() as folder:
        members = [store.unpack(versions.require(run.project, number), folder / f"v{number}") for number in run.members]
        model = registry.create(corpus_files.using(run.corpus, options, [run.name], checkpoints), runtime)
        model.fit(replace(data, members=members), progress)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return model


def _measure(model: Model, splits: dict[str, Examples], progress: Progress) -> dict[str, Any]:
    return {
        name: metrics.evaluate(split.scores, model.predict(split.texts, progress))
        for name, split in splits.items()
        if split.texts
    }


def _rival(project: Project, validation: Examples, progress: Progress) -> dict[str, Any] | None:
    project.refresh_from_db(fields=["active_version"])
    if (active := versions.active(project)) is None:
        return None
    try:
        measured = _measure(store.load(active), {"validation": validation}, progress)
    except (Refusal, ModelError):  # Any model that works is better than one that cannot be loaded.
        measured = {}
    return {"number": active.number, "mae": measured.get("validation", {}).get("mae")}


def _publish(run: Run) -> None:
    project = Project.objects.select_for_update().get(pk=run.project_id)
    run.number = (project.runs.aggregate(last=Max("number"))["last"] or 0) + 1
    run.save()
    if _deserves_activation(run, project):
        scoring.activate(project, run)


def _deserves_activation(run: Run, project: Project) -> bool:
    if project.active_version is None:
        return True
    if run.rival is None or run.rival["number"] != project.active_version:
        return False  # It was not compared with the version that has become active since.
    if run.name == "stacking":
        return False  # It is fitted on the validation labels, which therefore cannot judge it.
    return run.rival["mae"] is None or run.metrics["validation"]["mae"] <= run.rival["mae"]


def _members(project: Project, numbers: Sequence[int]) -> list[int]:
    """By default the newest version of each kind of model, or the newest three if all are of one kind."""
    chosen = [versions.require(project, number) for number in dict.fromkeys(numbers)]
    if not chosen:
        single = [version for version in versions.usable(project) if version.name not in registry.ENSEMBLES]
        newest = list({version.name: version for version in reversed(single)}.values())
        chosen = newest if len(newest) > 1 else single[:3]
    if len(chosen) < 2:
        raise Refusal(_("An ensemble combines two or more versions. Train or choose more of them."))
    return [version.number for version in chosen if version.number]


def _environment(run: Run) -> dict[str, Any]:
    from modeling.ml.hub import choose_device  # Imports torch.

    members = run.project.runs.filter(number__in=run.members)
    return {
        "device": choose_device(store.runtime()).type,
        "libraries": {name: library_version(name) for name in ("torch", "transformers", "shap", "numpy")},
        "unreviewed_members": any(member.uses_unreviewed_samples for member in members),
    }


def describe(run: Run) -> dict[str, Any]:
    """As the command and the API give it."""
    project = run.project
    return {
        "id": run.pk,
        "version": run.number,
        "active": run.number is not None and run.number == project.active_version,
        "job": run.job_id,
        "model": run.name,
        "options": run.options,
        "members": run.members,
        "labels": run.labels,
        "augment": run.augment or None,
        "samples": run.samples,
        "unreviewed_samples": run.uses_unreviewed_samples,
        "seconds": run.seconds,
        "compared_with": run.rival,
        "notes": run.notes,
        **{
            split: (figures := run.metrics.get(split))
            and figures | {"dimensions": project.by_key(figures["dimensions"])}
            for split in ("validation", "test")
        },
    }
