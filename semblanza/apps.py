from django.apps import AppConfig


class SemblanzaConfig(AppConfig):
    name = "semblanza"

    def ready(self) -> None:
        from labeling.signals import corpus_changed
        from semblanza import celery, installation  # noqa: F401

        corpus_changed.connect(installation.update_statistics)
