import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand

ROOT = Path(__file__).parents[3]
IGNORED = ["tests", "benchmarks", "docs", "migrations"]


class Command(BaseCommand):
    help = "For developers: brings the Spanish catalogue up to date with the source, and compiles it. Needs gettext."

    def handle(self, *args: Any, **options: Any) -> None:
        os.chdir(ROOT)
        settings.LOCALE_PATHS = [ROOT / "semblanza" / "locale"]  # One catalogue for all the apps.
        call_command(
            "makemessages", locale=["es"], ignore_patterns=IGNORED, no_location=True, no_obsolete=True, no_wrap=True
        )
        call_command("compilemessages", locale=["es"], ignore_patterns=[".*"])
