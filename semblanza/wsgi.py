import gc
import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.template.loader import get_template
from django.urls import reverse
from django.utils import translation


def _get_ready() -> None:
    """Loads what the first request would otherwise wait for."""
    import numpy.ma  # numpy imports these two only when they are first used.
    import numpy.random  # noqa: F401

    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            reverse("health")  # Imports every view, and compiles the addresses.
    get_template("base.html")
    gc.freeze()  # All of this stays. Looking through it again at each full collection would stop every request.


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "semblanza.settings")
application = get_wsgi_application()
_get_ready()
