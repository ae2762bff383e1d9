"""Versions side by side, on the current test labels."""

from django.utils.translation import gettext_lazy

from jobs.running import Work
from labeling.models import Project, Split
from modeling import dataset, store, versions
from modeling.analyses import Question
from modeling.background import model_job, project_of, relay
from modeling.ml import comparison, registry


def question(project: Project) -> Question:
    return Question(project, "comparison", compare_versions)


@model_job(gettext_lazy("Comparing versions"))
def compare_versions(work: Work, numbers: list[int]) -> None:
    project = project_of(work)
    dataset.require_test_labels(project)
    test = dataset.examples(dataset.take(project, reviewed_samples=False), Split.TEST)
    chosen = {f"v{number}": versions.require(project, number) for number in numbers}
    scores = {name: [store.load(version).predict(test.texts, relay(work.report))] for name, version in chosen.items()}
    single = [name for name, version in chosen.items() if version.name not in registry.ENSEMBLES]
    rows = comparison.compare_models(scores, test.scores, single if len(single) > 1 else ())
    for row, version in zip(rows, chosen.values(), strict=False):
        row |= {"kind": version.name, "unreviewed_samples": version.uses_unreviewed_samples}
    question(project).keep(work, rows)
