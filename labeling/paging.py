"""Pages of a list by key, so that the last costs no more than the first. labeling/pager.html draws the links."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from labeling import parameters

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    next_key: int | None


def page_of(request: HttpRequest, rows: QuerySet[Any], *, by: str = "pk", size: int = PAGE_SIZE) -> Page:
    """`by` is a field to sort on, with "-" for descending. The address names the row after which the page starts."""
    field, beyond = by.lstrip("-"), "lt" if by.startswith("-") else "gt"
    rows = rows.order_by(by, "pk")
    after = parameters.number(request.GET, "after")
    if after and (mark := rows.model.objects.filter(pk=after).values_list(field, flat=True).first()):
        tied = rows.filter(**{field: mark}, pk__gt=after) if field != "pk" else rows.none()
        rows = rows.filter(**{f"{field}__{beyond}": mark}) | tied
    found = list(rows[: size + 1])
    return Page(found[:size], found[size - 1].pk if len(found) > size else None)
