"""A database from before the second migration opens whole."""

import multiprocessing
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from flask_webmcp.testing import ToolClient
from sample_app import create_app, database

from .support import sign_in, submit
from .test_setup import start_worker

TABLES = ["users", "bookings", "held_seats", "assistance_requests"]


@pytest.fixture
def old_database(tmp_path):
    path = tmp_path / "sample.sqlite3"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    return path


def contents(path):
    """The format, and every row without the columns that were added later."""
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        rows = {table: list(map(dict, db.execute(f"SELECT * FROM {table}"))) for table in TABLES}
        for booking in rows["bookings"]:
            booking.pop("form_key", None)
        return db.execute("PRAGMA user_version").fetchone()[0], rows


def test_every_row_is_kept_and_its_owner_can_use_it(old_database, tmp_path):
    version, rows = contents(old_database)
    assert (version, [len(rows[table]) for table in TABLES]) == (1, [2, 4, 6, 2])

    client = create_app({"INSTANCE_PATH": tmp_path}).test_client()
    assert contents(old_database) == (database.FORMAT_VERSION, rows)
    sign_in(client, "旅行者", "long enough")
    owned = ToolClient(client).call("list_bookings")["data"]
    assert [(booking["passengers"], booking["status"]) for booking in owned] == [
        (["مسافر"], "cancelled"),
        (["乘客一", "Passenger O'Two"], "confirmed"),
    ]


def test_an_old_cookie_works_until_its_owner_signs_out(old_database, tmp_path):
    user_id = contents(old_database)[1]["users"][1]["id"]
    client = create_app({"INSTANCE_PATH": tmp_path}).test_client()
    with client.session_transaction() as session:
        session["_user_id"] = user_id
    cookie = client.get_cookie("session").value
    assert "乘客一" in client.get("/bookings/").text

    submit(client, "/sign-out")
    client.set_cookie("session", cookie)
    assert client.get("/bookings/").status_code == 302


def test_a_migration_that_fails_changes_nothing(old_database, tmp_path):
    with closing(sqlite3.connect(old_database)) as db:
        db.execute("ALTER TABLE bookings ADD COLUMN form_key")  # Fails the last statement.
    before = old_database.read_bytes()
    with pytest.raises(sqlite3.OperationalError, match="duplicate column"):
        create_app({"INSTANCE_PATH": tmp_path})
    assert old_database.read_bytes() == before


@pytest.mark.slow
def test_workers_that_start_together_migrate_once(old_database, tmp_path):
    _, rows = contents(old_database)
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(4, spawn) as pool:
        list(pool.map(start_worker, [tmp_path] * 4, [manager.Barrier(4)] * 4))
    assert contents(old_database) == (database.FORMAT_VERSION, rows)
