"""The one SQLite connection that a process keeps to a store.

Closing a file's last connection copies its log into it, which takes several flushes to the disk. So
the connection stays open, and a commit flushes only the log.
"""

from __future__ import annotations

import atexit
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class KeptConnection:
    """Lends the connection to one thread at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._files: object = None
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._before_fork,
                after_in_parent=self._lock.release,
                after_in_child=self._lock.release,
            )

    @contextmanager
    def to(self, path: Path) -> Iterator[sqlite3.Connection]:
        """After an exception the connection is closed, which rolls its transaction back."""
        with self._lock:
            # Records in a file that has been deleted or replaced would be this worker's alone.
            if self._database is None or self._files != _files_at(path):
                self._close()
                self._database = _connect(path)
            try:
                yield self._database
                self._files = _files_at(path)
            except BaseException:
                self._close()
                raise

    def close(self) -> None:
        with self._lock:
            self._close()

    def _before_fork(self) -> None:
        """A child would inherit SQLite's note that the file is locked, but not the lock."""
        self._lock.acquire()
        self._close()

    def _close(self) -> None:
        database, self._database = self._database, None
        if database is not None:
            database.close()


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    # SQLite gives the -wal and -shm files the permissions of this one.
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    return sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)


def _files_at(path: Path) -> list[tuple[int, int]]:
    """Tell the database and its log from any others that come to have their names."""
    found = []
    for name in (path, f"{path}-wal"):
        with suppress(FileNotFoundError):
            status = os.stat(name)
            found.append((status.st_dev, status.st_ino))
    return found


connection = KeptConnection()
