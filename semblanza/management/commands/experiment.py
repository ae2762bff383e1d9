import time
from argparse import ArgumentTypeError
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from augmentation.methods import METHODS
from jobs import kinds
from jobs.errors import Refusal
from labeling.formatting import duration
from labeling.models import Project
from modeling import designs, estimates, store, studies
from modeling.background import model_errors
from modeling.ml.study import Arm
from modeling.models import Study
from semblanza.management import arguments
from semblanza.management.base import ProjectCommand, progress_bar

SECONDS_BETWEEN_LOOKS = 0.5


def method(name: str) -> str:
    if name not in METHODS:
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(METHODS)}")
    return name


class Command(ProjectCommand):
    help = "Runs the papers' study. Given again with the same labels, it goes on where it stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_model_choices(parser)
        parser.add_argument(
            "--augment", type=arguments.several(method), default=designs.DEFAULT_METHODS, metavar="M1,M2"
        )
        parser.add_argument(
            "--samples", type=arguments.several(arguments.sample_count), default=designs.DEFAULT_COUNTS, metavar="N1,N2"
        )
        parser.add_argument("--seeds", type=arguments.between(1, 20), default=1, metavar="K")
        parser.add_argument("--workers", action="store_true", help="spread the trainings over the running workers")
        parser.add_argument("--estimate", action="store_true", help="only say how long it would take")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        self.project, self.on_workers = project, options["workers"]
        self.chosen = designs.options_for(**arguments.model_choices(options))
        design = designs.Design(self.chosen, options["augment"], options["samples"], options["seeds"])
        design.require_possible(project)
        if self.on_workers and not estimates.workers_for(self.chosen.model).exists():
            raise Refusal("No training worker is running. Start one, or leave out --workers.")
        if options["estimate"]:
            return self.estimate(design.arms)
        study = studies.plan(project, design)
        (self.follow_workers if self.on_workers else self.train_here)(study)
        studies.summarise(study)
        return studies.describe(study)

    def train_here(self, study: Study) -> None:
        studies.stop(study)  # This process takes over whatever was left to the workers.
        arms = list(studies.unfinished(study))
        for done, arm in enumerate(arms):
            left = self.describe(self.estimate([later.planned for later in arms[done:]]))
            self.stderr.write(f"{left} Next: {arm.augment}, {arm.samples} samples, seed {arm.seed}.", str)
            with progress_bar() as watch:
                kinds.run_here(studies.new_job(arm), watch)

    def follow_workers(self, study: Study) -> None:
        """Interrupting this leaves the workers at it."""
        studies.resume(study)
        told = 0
        while arms := list(studies.unfinished(study)):
            if len(arms) != told:
                self.stderr.write(self.describe(self.estimate([arm.planned for arm in arms])), str)
                told = len(arms)
            if not studies.open_job(arms):
                raise Refusal(studies.failure(arms) or "The study was stopped.")
            time.sleep(SECONDS_BETWEEN_LOOKS)

    @model_errors()
    def estimate(self, arms: list[Arm]) -> dict[str, Any]:
        if self.on_workers:
            return asdict(estimates.on_workers(self.project, self.chosen, arms))
        from modeling.ml.hub import choose_device  # Imports torch.

        gpu = choose_device(store.runtime()).type == "cuda"
        return asdict(estimates.estimate(self.project, self.chosen, arms, workers=1, gpu=gpu))

    def describe(self, result: dict[str, Any]) -> str:
        if "trainings" in result:
            guess = "" if result["measured"] else " (a rough guess)"
            return f"Trainings to do: {result['trainings']}, in about {duration(result['seconds'])}{guess}."
        methods = {f"{row['augment']} {row['samples']}": row for row in result["results"]}
        parts = [arguments.measure_table("method, samples", methods)]
        if result["models"]:
            parts.append(arguments.measure_table("no augmentation", {row["model"]: row for row in result["models"]}))
        return "\n\n".join([*parts, studies.CAVEAT])
