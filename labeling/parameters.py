"""Reads the plain parameters of an address or a form, the same for pages and the API."""

from collections.abc import Mapping
from typing import Any

from rest_framework.fields import BooleanField

MOST_DIGITS = 18  # Any such number fits the database.


def number(query: Mapping[str, Any], name: str) -> int | None:
    """None for anything but a whole number, so that the caller's default applies."""
    text = query.get(name, "")
    return int(text) if text.isdecimal() and len(text) <= MOST_DIGITS else None


def is_set(query: Mapping[str, Any], name: str) -> bool:
    return query.get(name, "").lower() in BooleanField.TRUE_VALUES
