"""Labels that out-of-fold predictions dispute. Only training labels: mending held-out ones would flatter the model."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext_lazy as _

from jobs.running import Work
from labeling import blindness
from labeling.models import Biography, Membership, Project, Split
from modeling import dataset, store, training
from modeling.analyses import Question
from modeling.background import model_job, project_of, relay
from modeling.models import Confirmation

SHARE_LISTED = 0.1
FEWEST_LISTED, MOST_LISTED = 10, 200


@dataclass(frozen=True)
class Suspect:
    biography: Biography
    expected: list[float]  # From a model that never saw this director.

    @property
    def dimension(self) -> int:
        """The position of the one most disputed."""
        return int(np.argmax(np.abs(np.subtract(self.biography.text.final or [], self.expected))))


def question(project: Project) -> Question:
    return Question(project, "recheck", find_suspects)


@model_job(_("Looking for labels to recheck"))
def find_suspects(work: Work) -> None:
    from modeling.ml import advice  # Imports torch.

    project = project_of(work)
    snapshot = dataset.take(project, reviewed_samples=False)
    data, rows = dataset.training_data(snapshot), snapshot[Split.TRAIN]
    expected = advice.out_of_fold(data, training.options_for(quick=True), store.runtime(), relay(work.report))
    order = np.argsort(-advice.suspicion(data.train.scores, expected), kind="stable")
    listed = order[: int(np.clip(SHARE_LISTED * len(rows), FEWEST_LISTED, MOST_LISTED))]
    question(project).keep(work, [[rows[row][0], rows[row][2], expected[row].tolist()] for row in listed])


def suspects(member: Membership) -> list[Suspect]:
    """The most suspect first. One leaves the list when its score is changed or confirmed."""
    answer = question(member.project).answer
    listed = answer.result if answer else []
    text_ids = {row[0] for row in listed} - blindness.hidden_from(member)
    found = Biography.objects.filter(text__in=text_ids).select_related("text", "director", "company").order_by("-pk")
    biographies = {biography.text_id: biography for biography in found}
    confirmed = dict(Confirmation.objects.filter(text__in=text_ids).values_list("text", "final"))
    return [
        Suspect(biographies[text_id], expected)
        for text_id, final, expected in listed
        if text_id in biographies and biographies[text_id].text.final == final != confirmed.get(text_id)
    ]


def confirm(biography: Biography) -> None:
    if biography.text.final:
        Confirmation.objects.update_or_create(text=biography.text, defaults={"final": biography.text.final})
