"""One SQLite file in the instance folder, with a connection for each request."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from flask import Flask, current_app, g

from . import spelling

#: Each file takes the database from one format to the next. To change the tables, add a file.
_MIGRATIONS = sorted(
    Path(__file__).with_name("migrations").glob("*.sql"),
    key=lambda path: int(path.name.partition("_")[0]),
)
FORMAT_VERSION = len(_MIGRATIONS)


def init_app(app: Flask) -> None:
    """Create the database, or bring an older one up to date."""
    app.teardown_appcontext(_close)
    path = _path(app)
    path.touch(mode=0o600)
    # Workers that start together take the lock in turn, so only the first finds work to do.
    with app.app_context(), transaction() as db:
        [version] = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise RuntimeError(
                f"{path} has format {version}, but this version of the app reads only up to"
                f" {FORMAT_VERSION}. Use a newer version of the app, or move the file away."
            )
        db.create_function("key", 1, spelling.key)
        db.create_function("caseless", 1, spelling.caseless)
        for migration in _MIGRATIONS[version:]:
            # executescript() would commit first, and so give up the lock.
            for statement in migration.read_text("utf-8").split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def connection() -> sqlite3.Connection:
    if "db" not in g:
        g.db = _connect(_path(current_app))
    return cast(sqlite3.Connection, g.db)


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Hold the write lock from the first read to the commit. An exception rolls back."""
    with connection() as db:
        db.execute("BEGIN IMMEDIATE")
        yield db


def new_reference() -> str:
    """A code to read out, so without the letters and digits that look alike."""
    return "".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))


def _path(app: Flask) -> Path:
    return Path(app.instance_path, "sample.sqlite3")


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=20, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    return db


def _close(error: BaseException | None) -> None:
    if db := g.pop("db", None):
        db.close()
