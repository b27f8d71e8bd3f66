import os
import sqlite3
import stat
import sys
import time
from contextlib import closing

import pytest

from flask_webmcp import WebMCP, tool
from flask_webmcp._store import open_store, sqlite
from tests.servers import redis_server
from tests.support import post, stored_bytes


@pytest.fixture
def orders(app, monkeypatch):
    monkeypatch.setattr(sqlite, "TIMEOUT", 0.05)
    orders = []

    def order(item: str = "tea", password: str = "") -> int:
        """Order an item."""
        orders.append(item)
        return len(orders)

    tool(app, effect="write")(order)
    tool(app, effect="write", idempotent=True, name="set_order")(order)
    tool(app, effect="read_only", name="read")(order)
    return orders


@pytest.fixture
def path(app, tmp_path):
    return tmp_path / "instance" / "webmcp.sqlite3"


def assert_nothing_runs(client, orders):
    before = list(orders)
    answer = post(client, "order", id="new").json
    assert (answer["status"], answer["retryable"], orders) == ("unavailable", True, before)


@pytest.mark.slow
def test_the_operations_and_expiry(store_url):
    store = open_store(store_url, "")
    assert [store.add("key", value, 60) for value in (b"a", b"b")] == [None, b"a"]
    store.put("key", b"c", 60)
    assert [store.get("key"), store.take("key"), store.take("key")] == [b"c", b"c", None]
    store.put("brief", b"a", 1)
    time.sleep(1.1)
    assert store.get("brief") is None


def test_the_file_is_made_by_the_first_write_and_is_private(orders, tools, path):
    assert {tools.call(name)["status"] for name in ("read", "set_order")} == {"ok"}
    assert not path.parent.exists()
    tools.call("order", {"password": "hunter2"})
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert b"hunter2" not in stored_bytes(path.parent)


def test_expired_records_make_room(tmp_path):
    store = open_store(None, tmp_path)
    for number in range(200):
        store.put(str(number), bytes(10_000), 0)
    assert len(stored_bytes(tmp_path)) < 100_000


def test_every_redis_key_expires(app, orders, tools, redis):
    app.config["WEBMCP_STORE_URL"] = redis.url
    tools.call("order")
    record, total = map(redis.client.ttl, redis.client.keys())
    assert (0 < record <= 24 * 60 * 60, 0 < total <= 24 * 60 * 60) == (True, True)


def test_a_full_store(orders, client, monkeypatch):
    monkeypatch.setattr(sqlite, "MAX_PAGES", 6)
    statuses = [post(client, "order", id=str(n)).json["status"] for n in range(150)]
    assert statuses[0] == "ok"
    assert statuses.count("ok") == len(orders) < 150
    assert set(statuses) == {"ok", "unavailable"}


def test_a_locked_store(orders, client, path):
    post(client, "order")
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_nothing_runs(client, orders)
    assert post(client, "order", id="new").json["status"] == "ok"


def test_a_store_that_cannot_be_made(orders, client, path):
    path.parent.write_text("A file is in the folder's place.")
    assert_nothing_runs(client, orders)


def test_a_newer_format_is_left_alone(orders, client, path, caplog):
    post(client, "order")
    with closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA user_version = 2")
    before = stored_bytes(path.parent)
    assert_nothing_runs(client, orders)
    assert stored_bytes(path.parent) == before
    assert "Upgrade flask-webmcp" in caplog.text


@pytest.mark.redis
def test_redis_read_only_and_then_down(app, orders, client, tmp_path):
    with redis_server(tmp_path) as server:
        app.config["WEBMCP_STORE_URL"] = server.url
        assert post(client, "order").json["status"] == "ok"
        server.client.config_set("min-replicas-to-write", 1)
        assert_nothing_runs(client, orders)
    assert_nothing_runs(client, orders)


def test_redis_without_its_package(bare_app, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    bare_app.config["WEBMCP_STORE_URL"] = "redis://127.0.0.1:1/0"
    with pytest.raises(RuntimeError, match="pip install redis"):
        WebMCP(bare_app)


# What format 1 stores for the call below. Every later release must answer from it.
KEY = "call:6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"
RECORD = (
    b'{"fingerprint":"a177a8ac79e43a4277db4030ddef9980ae5961dfbae5d77bde9682371fda1756",'
    b'"envelope":{"status":"ok","input":{"item":"tea","password":"**********"},"data":41}}'
)


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_a_record_of_format_1_is_recalled(app, orders, client, path, redis, kind):
    if kind == "redis":
        app.config["WEBMCP_STORE_URL"] = redis.url
        redis.client.set(f"webmcp:1:{KEY}", RECORD)
    else:
        os.mkdir(path.parent)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(
                "CREATE TABLE records (key TEXT PRIMARY KEY, expires REAL, value BLOB)"
            )
            database.execute(
                "INSERT INTO records VALUES (?, ?, ?)", (KEY, time.time() + 60, RECORD)
            )
            database.execute("PRAGMA user_version = 1")
    assert post(client, "order", {"item": "tea"}, id="1").json["data"] == 41
    assert orders == []
