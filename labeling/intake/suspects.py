"""Entries for a person to look at: repaired, very short, with fields in the wrong columns, or empty."""

from typing import Any

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length
from django.utils.translation import gettext_lazy as _

from labeling.intake.report import Outcome
from labeling.models import Biography, Import, Project

SHORTEST = 40
LONGEST_NAME = 80
COMPANY_ENDING = r"[ ,](S\.? ?A\.?(U\.?)?|S\.? ?L\.?|Inc\.?|Corp\.?|[Pp]lc)$"
PROSE = r" [a-zñáéíóú]{5,}([ .,]|$)|[a-z]{4}\.$"  # Names have no long word in lower case, and no full stop.
COURTESY = r"^(DON|DOÑA|Doña|Dña\.) "

KINDS = {
    "swapped": (
        _("Swapped fields"),
        _("The name looks like a company or a biography, or the company or the text looks like a name."),
    ),
    "short": (_("Very short"), _("Fewer than 40 characters: there may be too little to score.")),
    "repaired": (
        _("Repaired"),
        _("Garbled accents, words broken at a line's end or page numbers were mended. The original is kept."),
    ),
}


def of_kind(project: Project, kind: str) -> QuerySet[Biography]:
    """Each name is tested once, not once for each of its biographies: SQLite runs a pattern in Python."""
    directors, companies = (named.alias(length=Length("name")) for named in (project.directors, project.companies))
    generic = project.texts.filter(generic=True).alias(length=Length("content"))
    company_for_name = Q(director__in=directors.filter(name__regex=COMPANY_ENDING))
    company_for_name &= ~Q(company__in=companies.filter(name__regex=COMPANY_ENDING))
    name_for_text = Q(text__content=F("spelling")) | Q(text__content=F("company_spelling"))
    name_for_text |= Q(director__name__regex=PROSE) | Q(text__content__regex=COURTESY + r"[^.,]*$")
    with_short_text = project.biographies.filter(text__in=generic.filter(length__lt=LONGEST_NAME))
    rules = {
        "swapped": Q(director__in=directors.filter(length__gt=LONGEST_NAME))
        | company_for_name
        | Q(company__in=companies.filter(Q(length__gt=2 * LONGEST_NAME) | Q(name__regex=COURTESY)))
        | Q(pk__in=with_short_text.filter(name_for_text)),
        "short": Q(text__in=generic.filter(length__lt=SHORTEST)),
        "repaired": ~Q(original=""),
    }
    return project.biographies.filter(rules[kind]).select_related("text", "director", "company")


def empty_rows(project: Project) -> list[dict[str, Any]]:
    """They were not imported, so they are known only by their place in a file."""
    sources = project.imports.filter(state=Import.State.DONE, counts__empty__gt=0).order_by("pk")
    notes = (note for found in sources.values_list("report__notes", flat=True) for note in found)
    places = {(note["file"], note["row"], note["page"]): note for note in notes if note["outcome"] == Outcome.EMPTY}
    return list(places.values())
