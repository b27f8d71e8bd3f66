"""The store for the workers of one machine.

The file is in WAL mode, so reading it and writing it never wait for each other. Each commit is
flushed to the disk, so a claim outlasts a power cut.
"""

from __future__ import annotations

import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .base import FORMAT_VERSION, TIMEOUT, AllowanceSpent, Charge, StoreError, charge_for
from .sqlite_connection import connection

#: 1 GiB in pages of 4 KiB. A full store refuses writes, as dropping a claim could run a call twice.
MAX_PAGES = 262_144
#: How many bytes of expired records one write deletes, beyond the room that it needs itself.
EXPIRY_STEP = 256 * 1024

_SECONDS_BETWEEN_TRIES = 0.005


class SQLiteStore:
    """A :class:`~.base.Store` in the file at ``path``, which is created on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, key: str) -> bytes | None:
        return self._run(lambda database: _read(database, key))

    def put(self, key: str, value: bytes, seconds: int, visitor: str = "") -> None:
        def put(database: sqlite3.Connection) -> None:
            with _transaction(database):
                _write(database, key, value, seconds)
                _charge(database, charge_for(visitor, value, seconds, is_claim=False), seconds)

        self._run(put)

    def add(self, key: str, value: bytes, seconds: int, visitor: str = "") -> bytes | None:
        def add(database: sqlite3.Connection) -> bytes | None:
            # Reading first lets a repeated call find its record while another worker is writing.
            if (found := _read(database, key)) is not None:
                return found
            with _transaction(database):
                if (found := _read(database, key)) is None:
                    _write(database, key, value, seconds)
                    _charge(database, charge_for(visitor, value, seconds, is_claim=True), seconds)
                return found

        return self._run(add)

    def take(self, key: str) -> bytes | None:
        def take(database: sqlite3.Connection) -> bytes | None:
            with _transaction(database):
                found = _read(database, key)
                database.execute("DELETE FROM records WHERE key = ?", (key,))
                return found

        return self._run(take)

    def charge(self, charge: Charge, seconds: int) -> None:
        def add_to_total(database: sqlite3.Connection) -> None:
            with _transaction(database):
                _delete_expired(database, EXPIRY_STEP)
                _charge(database, charge, seconds)

        self._run(add_to_total)

    def check(self) -> None:
        try:
            if self.path.exists():
                return self._try_writing()
            folder = next(parent for parent in self.path.absolute().parents if parent.exists())
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                SQLiteStore(Path(scratch, self.path.name))._try_writing()
        except OSError as error:
            raise StoreError(f"{self.path} cannot be created: {error.strerror}") from error

    def _try_writing(self) -> None:
        # An open connection could write where a new worker cannot.
        connection.close()
        # A value of a whole page does not fit in the gaps of a full file.
        self.put("check", bytes(4096), 1)
        self.take("check")
        connection.close()

    def _run(self, operation: Callable[[sqlite3.Connection], bytes | None]) -> bytes | None:
        """Run the operation, and try again for up to ``TIMEOUT`` while the file is locked.

        SQLite could do the waiting, but it sleeps in C. Under gevent, that would stop every
        request of the worker, whereas ``time.sleep`` lets the others run.
        """
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                with connection.to(self.path) as database:
                    self._prepare(database)
                    return operation(database)
            except (sqlite3.Error, OSError) as error:
                if not _is_locked(error) or time.monotonic() >= deadline:
                    raise StoreError(f"{self.path}: {error}") from error
            time.sleep(_SECONDS_BETWEEN_TRIES)

    def _prepare(self, database: sqlite3.Connection) -> None:
        """Create the table if the file is new."""
        if self._has_table(database):
            return
        with _transaction(database):
            # Another worker may have created the table in the meantime.
            if not self._has_table(database):
                database.execute(
                    "CREATE TABLE records (key TEXT PRIMARY KEY, expires REAL, value BLOB)"
                )
                database.execute("CREATE INDEX records_by_expiry ON records (expires)")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _has_table(self, database: sqlite3.Connection) -> bool:
        """Return whether the file is set up. Raise if it holds anything else, to leave it alone."""
        version, has_content = database.execute(
            "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version != FORMAT_VERSION and (version or has_content):
            raise StoreError(
                f"{self.path} is not a call store of format {FORMAT_VERSION}. Upgrade"
                " flask-webmcp, or point 'WEBMCP_STORE_URL' at a file of its own."
            )
        return bool(version)


def _is_locked(error: Exception) -> bool:
    # The low byte leaves out the detail of an extended code, such as SQLITE_BUSY_RECOVERY.
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


@contextmanager
def _transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Hold the write lock. After an exception, closing the connection rolls the changes back."""
    database.execute(f"PRAGMA max_page_count = {MAX_PAGES}")
    # This also converts a file that is still in SQLite's default mode.
    database.execute("PRAGMA journal_mode = WAL")
    # Some builds of SQLite would otherwise flush the log only when they copy it into the file.
    database.execute("PRAGMA synchronous = FULL")
    database.execute("BEGIN IMMEDIATE")
    yield
    database.execute("COMMIT")


def _read(database: sqlite3.Connection, key: str) -> bytes | None:
    query = "SELECT value FROM records WHERE key = ? AND expires > ?"
    row = database.execute(query, (key, time.time())).fetchone()
    return bytes(row[0]) if row else None


def _write(database: sqlite3.Connection, key: str, value: bytes, seconds: int) -> None:
    _delete_expired(database, EXPIRY_STEP + len(value))
    database.execute("REPLACE INTO records VALUES (?, ?, ?)", (key, time.time() + seconds, value))


def _charge(database: sqlite3.Connection, charge: Charge | None, seconds: int) -> None:
    if charge is None:
        return
    query, now = "SELECT expires, value FROM records WHERE key = ? AND expires > ?", time.time()
    expires, spent = database.execute(query, (charge.key, now)).fetchone() or (now + seconds, 0)
    if (total := int(spent) + charge.size) > charge.limit:
        raise AllowanceSpent
    database.execute("REPLACE INTO records VALUES (?, ?, ?)", (charge.key, expires, b"%d" % total))


def _delete_expired(database: sqlite3.Connection, size: int) -> None:
    """Delete expired records, oldest first, until about ``size`` bytes have been freed."""
    query = (
        "SELECT rowid, length(key) + length(value) FROM records WHERE expires <= ? ORDER BY expires"
    )
    rows, freed = [], 0
    with closing(database.execute(query, (time.time(),))) as expired:
        for row_id, row_size in expired:
            rows.append((row_id,))
            freed += row_size
            if freed >= size:
                break
    database.executemany("DELETE FROM records WHERE rowid = ?", rows)
