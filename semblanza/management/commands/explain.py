from typing import Any

from django.core.management.base import CommandParser

from labeling.models import Project
from modeling import explanations, trials, versions
from modeling.background import model_errors
from semblanza.management import arguments
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Prints the SHAP value of each word of a text, for each dimension, as JSON. The text is not stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--text", required=True)
        arguments.add_version(parser)

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        trials.check(options["text"])
        version = versions.require(project, options["model_version"])
        with model_errors():
            return explanations.describe(project, version, explanations.shap_values(version, options["text"]))
