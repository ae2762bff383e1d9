from typing import Any

from django.core.management.base import CommandParser

from augmentation.methods import METHODS
from jobs import kinds
from labeling.models import Project
from modeling import training
from semblanza.management import arguments
from semblanza.management.base import ProjectCommand, progress_bar


class Command(ProjectCommand):
    help = "Trains and evaluates a model. It becomes active unless it is worse on validation."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_model_choices(parser)
        parser.add_argument("--augment", choices=METHODS, default="", help="without it, the reviewed samples are used")
        parser.add_argument("--samples", type=arguments.sample_count, metavar="N")
        parser.add_argument("--seed", type=arguments.seed, default=0, metavar="N")
        parser.add_argument("--quick", action="store_true", help="the version of fast that the scoring loop trains")
        parser.add_argument("--members", type=arguments.several(int), default=[], help="an ensemble's versions: 1,2,3")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        chosen = training.options_for(**arguments.model_choices(options), seed=options["seed"], quick=options["quick"])
        run = training.plan(project, chosen, **{name: options[name] for name in ("augment", "samples", "members")})
        assert run.job
        with progress_bar() as watch:
            kinds.run_here(run.job, watch)
        return training.describe(Project.objects.get(pk=project.pk).runs.get(pk=run.pk))

    def describe(self, result: dict[str, Any]) -> str:
        samples = f"{result['samples']} {'unreviewed' if result['unreviewed_samples'] else 'reviewed'} samples"
        lines = [
            f"Version {result['version']} ({result['model']}) learned from {result['labels']} labels and {samples}"
            f" in {result['seconds']:.0f} s. It is {'now' if result['active'] else 'not'} the active one.",
            *result["notes"],
        ]
        for split in ("validation", "test"):
            if figures := result[split]:
                rows = {**figures["dimensions"], "mean": figures}
                lines += ["", arguments.measure_table(f"{split} ({figures['count']})", rows)]
        return "\n".join(lines)
