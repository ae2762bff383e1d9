"""The sections in the masthead and the tabs within each."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from labeling.models import Role

VIEWER, EXPERT, MANAGER = Role.VIEWER, Role.EXPERT, Role.MANAGER

SECTIONS = [
    (pgettext_lazy("section", "Score"), [("desk", _("Desk"), EXPERT)]),
    (pgettext_lazy("section", "Review"), [("review", _("Samples"), EXPERT), ("batches", _("Batches"), VIEWER)]),
    (
        _("Biographies"),
        [("biographies", _("All"), VIEWER), ("recheck", _("Recheck these"), EXPERT), ("flags", _("Flags"), MANAGER)],
    ),
    (_("Directors"), [("directors", _("Directors"), VIEWER)]),
    (
        _("Boards"),
        [("market", _("Market"), VIEWER), ("companies", _("Companies"), VIEWER), ("releases", _("Releases"), VIEWER)],
    ),
    (
        _("Models"),
        [
            ("models", _("Versions"), VIEWER),
            ("lessons", _("What it has learned"), VIEWER),
            ("try", _("Try a text"), VIEWER),
            ("learning-curve", _("Learning curve"), VIEWER),
            ("studies", _("Studies"), VIEWER),
        ],
    ),
    (
        _("Data"),
        [
            ("imports", _("Import"), MANAGER),
            ("cleaning", _("Cleaning"), MANAGER),
            ("aliases", _("Aliases"), MANAGER),
            ("exports", _("Export"), VIEWER),
        ],
    ),
    (
        _("Team"),
        [
            ("people", _("People"), MANAGER),
            ("agreement", _("Agreement"), VIEWER),
            ("disagreements", _("Disagreements"), MANAGER),
            ("audit", _("Audit trail"), MANAGER),
            ("settings", _("Settings"), MANAGER),
            ("status", _("Status"), MANAGER),
        ],
    ),
]


@dataclass
class Link:
    title: StrOrPromise
    path: str
    current: bool = False


def context(request: HttpRequest) -> dict[str, Any]:
    """A page belongs to the tab whose address its own begins with."""
    member = getattr(request, "member", None)
    if member is None or "HX-Request" in request.headers:
        return {}
    slug, sections, current_tabs = member.project.slug, [], []
    for title, pages in SECTIONS:
        tabs = [Link(label, reverse(name, args=[slug])) for name, label, role in pages if member.may(role)]
        for tab in tabs:
            if request.path.startswith(tab.path):
                tab.current, current_tabs = True, tabs
        if tabs:
            sections.append(Link(title, tabs[0].path, tabs is current_tabs))
    return {"navigation": {"sections": sections, "tabs": current_tabs}}
