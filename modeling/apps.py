from django.apps import AppConfig
from django.utils.translation import gettext

from modeling.ml import wording


class ModelingConfig(AppConfig):
    name = "modeling"

    def ready(self) -> None:
        from modeling import reactions  # noqa: F401

        wording.translator = gettext
