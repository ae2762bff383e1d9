"""Encoded pieces on disk, shared by every worker. Imports no torch, so the web process may clear it.

The cache only saves time: when it is busy, full or damaged, the pieces are encoded again.
"""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

FILE = "pieces.sqlite3"
MOST_BYTES = 4 * 1024**3
WAIT_SECONDS = 30

logger = logging.getLogger(__name__)


def read(cache_folder: Path, keys: Iterable[bytes]) -> dict[bytes, bytes]:
    found = {}
    with _tolerating_failure(cache_folder), _connect(cache_folder) as database:
        database.execute("BEGIN")
        for key in keys:
            if row := database.execute("SELECT states FROM piece WHERE key = ?", (key,)).fetchone():
                found[key] = row[0]
    return found


def write(cache_folder: Path, entries: Mapping[bytes, bytes]) -> None:
    """Adds the entries, then evicts the oldest until the file is within its bound."""
    with _tolerating_failure(cache_folder), _connect(cache_folder) as database:
        database.execute("BEGIN IMMEDIATE")
        database.executemany("INSERT OR IGNORE INTO piece (key, states) VALUES (?, ?)", entries.items())
        while _used_bytes(database) > MOST_BYTES:
            oldest = database.execute("DELETE FROM piece WHERE id IN (SELECT id FROM piece ORDER BY id LIMIT 16)")
            if not oldest.rowcount:
                break


def clear(cache_folder: Path) -> None:
    """Forgets everything. The states of a text can give its words away, so erasing a person's data calls this."""
    if not (cache_folder / FILE).exists():
        return
    try:
        with _connect(cache_folder) as database:
            database.execute("DELETE FROM piece")
            database.execute("VACUUM")
    except sqlite3.Error:
        (cache_folder / FILE).unlink(missing_ok=True)


@contextmanager
def _connect(cache_folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection for each use, because one that is kept would not survive a worker's fork."""
    cache_folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache_folder / FILE, timeout=WAIT_SECONDS, isolation_level=None)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS piece (id INTEGER PRIMARY KEY, key BLOB UNIQUE, states BLOB)")
        with database:
            yield database


@contextmanager
def _tolerating_failure(cache_folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        logger.warning("The cache of encoded texts could not be used: %s", error)
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            (cache_folder / FILE).unlink(missing_ok=True)


def _used_bytes(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
