"""What a person needs to see to tell whether two directors, or two companies, are one."""

from typing import Any

from django.utils.text import Truncator

from labeling import searching
from labeling.intake.aliases import MODELS, SPELLINGS
from labeling.models import Company, Director, Project, Proposal

MOST_FOUND = 20
EXCERPT = 240


def of(entry: Director | Company) -> dict[str, Any]:
    kind = "director" if isinstance(entry, Director) else "company"
    rows = list(entry.biographies.values_list(SPELLINGS[kind], "company__name", "year"))
    years = sorted({year for _spelling, _company, year in rows if year})
    found = {
        "kind": kind,
        "id": entry.pk,
        "name": entry.name,
        "spellings": sorted({spelling for spelling, _company, _year in rows} - {"", entry.name}),
        "biographies": len(rows),
        "years": "–".join(map(str, dict.fromkeys(years[:1] + years[-1:]))),
    }
    if isinstance(entry, Company):
        return found | {"details": [detail for detail in (entry.nif, entry.sector) if detail], "excerpt": ""}
    latest = entry.biographies.order_by("year", "pk").values_list("text__content", flat=True).last() or ""
    companies = sorted({company for _spelling, company, _year in rows if company})
    return found | {"details": companies, "excerpt": Truncator(latest).chars(EXCERPT)}


def of_proposal(proposal: Proposal) -> list[dict[str, Any]]:
    return [of(entry) for entry in proposal.entries]


def search(project: Project, kind: str, query: str) -> list[dict[str, Any]]:
    if not searching.terms(query):
        return []
    found = MODELS[kind].objects.filter(searching.matching(query), project=project)
    return [of(entry) for entry in found.order_by("search")[:MOST_FOUND]]
