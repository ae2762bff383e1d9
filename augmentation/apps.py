from typing import Any

from django.apps import AppConfig


class AugmentationConfig(AppConfig):
    name = "augmentation"

    def ready(self) -> None:
        from augmentation import review
        from labeling.signals import labels_saved

        def reopen(project: Any, revised: list[int], **news: Any) -> None:
            if revised:
                review.reopen_stale(project, revised)

        labels_saved.connect(reopen, weak=False)
