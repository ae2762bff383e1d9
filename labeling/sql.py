"""Runs the statements of save-and-next.

They are SQL, the same for SQLite and PostgreSQL, because the ORM takes several times as long to build them as the
database takes to run them.
"""

from typing import Any

from django.db import connection

LARGEST_ID = 2**63 - 1


def rows(statement: str, **values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def locking(statement: str, *, skip_locked: bool = False) -> str:
    """A transaction on SQLite holds the whole database already."""
    if not connection.features.has_select_for_update:
        return statement
    return f"{statement} FOR UPDATE{' SKIP LOCKED' if skip_locked else ''}"
