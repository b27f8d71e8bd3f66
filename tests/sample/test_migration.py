"""A database of each older format opens whole."""

import datetime as dt
import multiprocessing
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from flask_webmcp.testing import ToolClient
from sample_app import create_app, database
from sample_app.travel import timetable

from .support import sign_in, sign_up, submit
from .test_setup import start_worker

# The columns that every format has.
COLUMNS = {
    "users": "id, name, password_hash",
    "bookings": "reference, owner, offer_id, itinerary, passengers, total_usd, status",
    "assistance_requests": "*",
}


@pytest.fixture(autouse=True)
def _before_the_stored_flights(monkeypatch):
    monkeypatch.setattr(timetable, "now", lambda: dt.datetime(2027, 1, 13, tzinfo=dt.UTC))


def restore(folder, version):
    path = folder / "sample.sqlite3"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(Path(__file__).with_name(f"format_{version}.sql").read_text("utf-8"))
    return path


@pytest.fixture
def old_database(tmp_path):
    return restore(tmp_path, 1)


def contents(path):
    """The format, and every row with the number of seats that each booking holds."""
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        [version] = db.execute("PRAGMA user_version").fetchone()
        queries = {table: f"SELECT {names} FROM {table}" for table, names in COLUMNS.items()}
        held = "sum(seats) AS n FROM held_seats" if version < 3 else "count(*) AS n FROM seats"
        queries["seats"] = f"SELECT flight_id, booking, {held} GROUP BY 1, 2 ORDER BY 1, 2"
        return version, {name: list(map(dict, db.execute(sql))) for name, sql in queries.items()}


@pytest.mark.parametrize(("version", "counts"), [(1, [2, 4, 2, 6]), (2, [3, 5, 0, 4])])
def test_every_row_is_kept(tmp_path, version, counts):
    path = restore(tmp_path, version)
    stored, rows = contents(path)
    assert (stored, list(map(len, rows.values()))) == (version, counts)
    create_app({"INSTANCE_PATH": tmp_path})
    assert contents(path) == (database.FORMAT_VERSION, rows)


def test_an_old_account_has_its_bookings(old_database, tmp_path):
    client = create_app({"INSTANCE_PATH": tmp_path}).test_client()
    sign_in(client, "旅行者", "long enough")
    owned = ToolClient(client).call("list_bookings")["data"]
    assert [(booking["passengers"], booking["status"]) for booking in owned] == [
        (["مسافر"], "cancelled"),
        (["乘客一", "Passenger O'Two"], "confirmed"),
    ]


@pytest.mark.parametrize(("version", "account"), [(1, ()), (2, ("Émile", "first password"))])
def test_an_old_pair_of_bookings_gets_no_third_and_each_can_be_cancelled(
    tmp_path, version, account
):
    restore(tmp_path, version)
    client = create_app({"INSTANCE_PATH": tmp_path}).test_client()
    sign_in(client, *account)
    tools = ToolClient(client)
    *_, newer, older = tools.call("list_bookings")["data"]
    order = {"offer_id": older["offer_id"], "passengers": ["PASSENGER ONE"]}
    for booking in (older, newer):
        assert tools.call("book_flight", order, confirm=True)["status"] == "conflict"
        cancelled = tools.call("cancel_booking", {"reference": booking["reference"]}, confirm=True)
        assert cancelled["data"] == booking | {"status": "cancelled"}
    assert tools.call("book_flight", order, confirm=True)["status"] == "ok"


def test_two_old_accounts_of_one_name_both_sign_in_and_get_no_third(tmp_path):
    restore(tmp_path, 2)
    app = create_app({"INSTANCE_PATH": tmp_path})
    for name, password, count in [("Émile", "first password", 4), ("émile", "second password", 1)]:
        client = app.test_client()
        assert f"<bdi>{name}</bdi>" in sign_in(client, name, password, follow_redirects=True).text
        assert len(ToolClient(client).call("list_bookings")["data"]) == count
    assert "taken" in sign_up(app.test_client(), "E\u0301MILE").text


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
        db.execute("CREATE INDEX users_by_name_key ON users (id)")  # Fails the last statement.
    before = old_database.read_bytes()
    with pytest.raises(sqlite3.OperationalError, match="already exists"):
        create_app({"INSTANCE_PATH": tmp_path})
    assert old_database.read_bytes() == before


def test_workers_that_start_together_migrate_once(old_database, tmp_path):
    _, rows = contents(old_database)
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(4, spawn) as pool:
        list(pool.map(start_worker, [tmp_path] * 4, [manager.Barrier(4)] * 4))
    assert contents(old_database) == (database.FORMAT_VERSION, rows)
