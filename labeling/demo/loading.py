"""Loads the demo into a project of its own, so that fiction never mixes with real data."""

from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import imports
from labeling.intake.entries import Options
from labeling.models import Membership, Project, Role

SLUG = "demo"
ANNOTATOR = "demo (model-labelled)"
FILE = Path(__file__).with_name("biographies.csv")


def load(manager: Membership) -> Project:
    """Makes the caller a manager of the demo. It takes a fraction of a second, so it needs no worker."""
    with transaction.atomic():
        demo, _created = Project.objects.get_or_create(slug=SLUG, defaults={"name": "Demo", "is_demo": True})
        if not demo.is_demo:
            raise Refusal(_("Another project already has the short name “demo”."))
        member, _joined = Membership.objects.get_or_create(
            project=demo, user=manager.user, defaults={"role": Role.MANAGER}
        )
    if not demo.biographies.exists():
        imports.import_here(member, {FILE.name: FILE}, Options(annotator=ANNOTATOR))
    return demo
