"""The error against the number of labels, and what another hundred would probably buy."""

from django.utils.translation import gettext_lazy as _

from jobs.running import Work
from labeling.models import Project
from modeling import dataset, store, training
from modeling.analyses import Question
from modeling.background import model_job, project_of, relay


def question(project: Project) -> Question:
    return Question(project, "learning-curve", measure)


@model_job(_("Measuring the learning curve"))
def measure(work: Work) -> None:
    from modeling.ml import advice  # Imports torch.

    project = project_of(work)
    data = dataset.training_data(dataset.take(project, reviewed_samples=False))
    curve = advice.learning_curve(data, training.options_for(quick=True), store.runtime(), relay(work.report))
    question(project).keep(work, curve)
