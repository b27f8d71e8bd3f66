"""One SQLite file in the instance folder, with a connection for each request."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from flask import Flask, current_app, g

#: Raise this, and upgrade older files in ``init_app``, whenever schema.sql changes.
FORMAT_VERSION = 1


def init_app(app: Flask) -> None:
    path = _path(app)
    path.touch(mode=0o600)
    with closing(_connect(path)) as db:
        [version] = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise RuntimeError(
                f"{path} has format {version}, but this version of the app reads only up to"
                f" {FORMAT_VERSION}. Use a newer version of the app, or move the file away."
            )
        if version == 0:
            schema = Path(app.root_path, "schema.sql").read_text("utf-8")
            db.executescript(
                f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
    app.teardown_appcontext(_close)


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
