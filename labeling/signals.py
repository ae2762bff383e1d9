"""How news travels up to the apps above this one. All are sent after the commit."""

from typing import Any

from django.db import transaction
from django.dispatch import Signal

from labeling.models import Project

# Labels, rulings or flags were saved. `revised` holds the ids of texts whose earlier final score has changed.
labels_saved = Signal()

# Biographies, directors or companies were added, changed, merged or removed.
corpus_changed = Signal()


def announce(signal: Signal, project: Project, **news: Any) -> None:
    """A receiver's failure is logged: it must not make a saved label look lost."""
    transaction.on_commit(lambda: signal.send_robust(Project, project=project, **news))
