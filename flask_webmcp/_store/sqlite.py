"""The store for the workers of one machine."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .base import FORMAT_VERSION, TIMEOUT, StoreError

#: 1 GiB in pages of 4 KiB. A full store refuses writes: dropping a claim could run a call twice.
MAX_PAGES = 262_144


class SQLiteStore:
    """Each operation has its own connection, so threads and forks share nothing but the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._creating = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._transaction() as database:
            return _read(database, key)

    def put(self, key: str, value: bytes, seconds: int) -> None:
        with self._transaction() as database:
            _write(database, key, value, seconds)

    def add(self, key: str, value: bytes, seconds: int) -> bytes | None:
        with self._transaction() as database:
            if (found := _read(database, key)) is None:
                _write(database, key, value, seconds)
            return found

    def take(self, key: str) -> bytes | None:
        with self._transaction() as database:
            found = _read(database, key)
            database.execute("DELETE FROM records WHERE key = ?", (key,))
            return found

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Closing a file that another thread has open would drop that thread's locks.
            with self._creating, suppress(FileExistsError):
                self.path.touch(0o600, exist_ok=False)
            database = sqlite3.connect(self.path, timeout=TIMEOUT, isolation_level=None)
            with closing(database):
                database.execute(f"PRAGMA max_page_count = {MAX_PAGES}")
                database.execute("BEGIN IMMEDIATE")
                self._prepare(database)
                database.execute("DELETE FROM records WHERE expires <= ?", (time.time(),))
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self.path}: {error}") from error

    def _prepare(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version == FORMAT_VERSION:
            return
        if version or database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StoreError(
                f"{self.path} is not a call store of format {FORMAT_VERSION}. Upgrade"
                " flask-webmcp, or point 'WEBMCP_STORE_URL' at a file of its own."
            )
        database.execute("CREATE TABLE records (key TEXT PRIMARY KEY, expires REAL, value BLOB)")
        database.execute("CREATE INDEX records_by_expiry ON records (expires)")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _read(database: sqlite3.Connection, key: str) -> bytes | None:
    row = database.execute("SELECT value FROM records WHERE key = ?", (key,)).fetchone()
    return bytes(row[0]) if row else None


def _write(database: sqlite3.Connection, key: str, value: bytes, seconds: int) -> None:
    database.execute("REPLACE INTO records VALUES (?, ?, ?)", (key, time.time() + seconds, value))
