from typing import Any

from django.apps import AppConfig


class AugmentationConfig(AppConfig):
    name = "augmentation"

    def ready(self) -> None:
        from augmentation import review
        from labeling.intake.foundations import who_builds_on
        from labeling.signals import labels_saved

        def reopen(project: Any, revised: list[int], **news: Any) -> None:
            if revised:
                review.reopen_stale(project, revised)

        def reviewed(project: Any, **question: Any) -> set[int]:
            return review.parents_of_reviewed(project)

        labels_saved.connect(reopen, weak=False)
        who_builds_on.connect(reviewed, weak=False)
