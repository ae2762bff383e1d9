from django.apps import AppConfig


class SemblanzaConfig(AppConfig):
    name = "semblanza"

    def ready(self) -> None:
        from semblanza import celery  # noqa: F401
