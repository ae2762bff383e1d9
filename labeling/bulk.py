"""Writes many rows at once.

On SQLite an expert's save waits for any other transaction, such as an import. Rows are therefore made ready, ids and
all, before it begins, and go to the driver as they are: `bulk_create` would hold the lock ten times as long.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

T = TypeVar("T")
CHUNK = 900  # Ids in one query, within what any SQLite allows.


def chunks(items: Sequence[T], size: int = CHUNK) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """Takes them from the table's own sequence. Call it in a transaction."""
    if not count:
        return []
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)", [table, count]
            )
            return [pk for (pk,) in cursor.fetchall()]
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone() or (0,)
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count])
        return range(last + 1, last + count + 1)


def insert(model: type[Model], fields: Sequence[str], rows: Sequence[Sequence[Any]], **constants: Any) -> None:
    """Values in `rows` are as the database takes them: JSON as text. Other fields get `constants` or their default."""
    if not rows:
        return
    others = [field for field in model._meta.concrete_fields if field.name not in fields and not field.primary_key]
    same = [field.get_db_prep_save(constants.get(field.name, field.get_default()), connection) for field in others]
    names = [*fields, *(field.name for field in others)]
    target = f"{_table(model)} ({', '.join(_columns(model, names))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row((*row, *same))
        else:
            places = ", ".join(["%s"] * len(names))
            cursor.executemany(f"INSERT INTO {target} VALUES ({places})", [(*row, *same) for row in rows])


def update(model: type[Model], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row has the fields' values, then the id."""
    if rows:
        changes = ", ".join(f"{column} = %s" for column in _columns(model, fields))
        statement = f"UPDATE {_table(model)} SET {changes} WHERE id = %s"
        with connection.cursor() as cursor:
            if len(rows) == 1:  # As at every save, where psycopg's pipeline for many rows would only cost time.
                cursor.execute(statement, rows[0])
            else:
                cursor.executemany(statement, rows)


@contextmanager
def room_to_write() -> Iterator[None]:
    """SQLite's own cache is too small for the indexes, which would be written out again and again."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute("PRAGMA cache_size = -65536")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA cache_size = {usual}")


def _table(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(model: type[Model], names: Iterable[str]) -> list[str]:
    columns = {field.name: field.column for field in model._meta.concrete_fields}
    return [connection.ops.quote_name(str(columns[name])) for name in names]
