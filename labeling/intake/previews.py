"""An import's report as one person may see it."""

from typing import Any

from labeling import blindness
from labeling.intake.cleaning import one_line
from labeling.models import Biography, Import, Membership

COMPARED = 80  # Characters.


def report_for(member: Membership, source: Import) -> dict[str, Any]:
    """A file may hold the scores of a text that this manager is scoring blind. Such a row's cells are withheld."""
    if not source.report.get("tables") or not (hidden := blindness.hidden_from(member)):
        return source.report
    signs = set()
    for pk, reference, *texts in Biography.objects.filter(text__in=hidden).values_list(
        "pk", "reference", "text__content", "original"
    ):
        parts = [part for text in texts for part in (text, text.partition("\n")[0])]
        signs |= {reference or str(pk), *(one_line(part)[:COMPARED] for part in parts)} - {""}

    def shown(row: list[str], roles: list[str]) -> list[str] | None:
        cells = (cell for cell, role in zip(row, roles, strict=True) if not role.startswith("score:"))
        return None if signs.intersection(cell[:COMPARED] for cell in cells) else row

    tables = [
        table | {"rows": [shown(row, table["roles"]) for row in table["rows"]]} for table in source.report["tables"]
    ]
    return source.report | {"tables": tables}
