"""What modeling does about the news from the apps below it."""

from typing import Any

from django.dispatch import receiver

from augmentation.signals import reviews_saved, samples_made
from labeling.models import Project
from labeling.signals import corpus_changed, labels_saved
from modeling import explanations, retraining, scoring


@receiver([labels_saved, reviews_saved])
def consider_retraining(project: Project, **news: Any) -> None:
    retraining.start_if_due(project)


@receiver(labels_saved)
def keep_explanations_ahead(project: Project, **news: Any) -> None:
    explanations.start_ahead(project)


@receiver([corpus_changed, samples_made])
def score_what_is_new(project: Project, **news: Any) -> None:
    scoring.start_catching_up(project)
