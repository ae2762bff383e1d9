from argparse import ArgumentTypeError
from typing import Any

from django.core.management.base import CommandParser

from augmentation.methods import METHODS
from jobs import kinds
from labeling.models import Project
from modeling import studies
from modeling.forms import study_options
from semblanza.management import arguments
from semblanza.management.base import ProjectCommand, progress_bar


def method(name: str) -> str:
    if name not in METHODS:
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(METHODS)}")
    return name


class Command(ProjectCommand):
    help = "Runs the augmentation study. Given again with the same labels, it goes on where it stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_model_choices(parser)
        parser.add_argument(
            "--augment", type=arguments.several(method), default=studies.DEFAULT_METHODS, metavar="M1,M2"
        )
        parser.add_argument(
            "--samples", type=arguments.several(arguments.sample_count), default=studies.DEFAULT_COUNTS, metavar="N1,N2"
        )
        parser.add_argument("--seeds", type=arguments.between(1, 20), default=1, metavar="K")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        chosen = study_options(**arguments.model_choices(options))
        study = studies.plan(project, chosen, options["augment"], options["samples"], options["seeds"])
        studies.stop(study)  # This process takes over whatever was left to the workers.
        arms = list(studies.unfinished(study))
        for done, arm in enumerate(arms):
            seconds = studies.estimate(project, chosen.model, len(arms) - done)
            left = f", about {seconds / 60:.1f} min left" if seconds else ""
            self.stderr.write(
                f"Training {done + 1} of {len(arms)}: {arm.augment}, {arm.samples} samples, seed {arm.seed}{left}", str
            )
            with progress_bar() as watch:
                kinds.run_here(studies.new_job(arm), watch)
        studies.summarise(study)
        return studies.describe(study)

    def describe(self, result: dict[str, Any]) -> str:
        rows = {f"{row['augment']} {row['samples']}": row for row in result["results"]}
        return f"{arguments.measure_table('method, samples', rows)}\n{studies.CAVEAT}"
