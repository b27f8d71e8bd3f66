"""The SQLite store beside other readers, writers, threads and processes."""

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from flask_webmcp import tool
from flask_webmcp._store import StoreError, open_store, sqlite
from flask_webmcp._store.sqlite_connection import connection
from tests.servers import ROOT
from tests.support import post


@pytest.fixture
def store(app):
    """The app's store, with one record."""
    store = open_store(None, app.instance_path)
    store.put("old", b"record", 60)
    return store


@pytest.fixture
def other(store, monkeypatch):
    """Another program's connection to the store. Waiting for its locks ends quickly."""
    monkeypatch.setattr(sqlite, "TIMEOUT", 0.05)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as database:
        yield database


OPEN = "import sys; from flask_webmcp._store import open_store"
READ = f"{OPEN}; print(open_store(None, sys.argv[1]).get('old').decode())"


def run_python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_a_reader_blocks_neither_a_write_nor_its_replay(app, client, other):
    runs = []

    @tool(app, effect="write")
    def order() -> int:
        """Order."""
        runs.append(1)
        return 41

    other.execute("BEGIN")
    other.execute("SELECT * FROM records").fetchall()
    assert [post(client, "order", id="1").json.get("data") for _ in range(2)] == [41, 41]
    assert runs == [1]


def test_a_record_is_found_while_another_program_holds_the_write_lock(store, other):
    other.execute("BEGIN EXCLUSIVE")
    other.execute("DELETE FROM records")
    assert [store.get("old"), store.add("old", b"new", 60)] == [b"record", b"record"]
    with pytest.raises(StoreError, match="locked"):
        store.add("new", b"claim", 60)


def test_all_three_files_are_private(store, other):
    other.execute("SELECT * FROM records").fetchall()
    store.put("new", b"record", 60)
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in store.path.parent.iterdir()}
    assert modes == {f"webmcp.sqlite3{ending}": 0o600 for ending in ("", "-wal", "-shm")}


def test_a_file_from_before_wal_is_switched_over_with_its_records(store):
    connection.close()
    with closing(sqlite3.connect(store.path)) as database:
        assert database.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",)
        database.execute("BEGIN")
        database.execute("SELECT * FROM records").fetchall()
        assert store.add("old", b"claim", 60) == b"record"
    assert [store.add(key, b"claim", 60) for key in ("new", "old")] == [None, b"record"]
    with closing(sqlite3.connect(store.path)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_the_database_of_an_app_is_left_alone(tmp_path):
    store = open_store(None, tmp_path)
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("CREATE TABLE users (name)")
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match="a file of its own"):
        store.check()
    assert store.path.read_bytes() == before


@pytest.mark.slow
def test_a_deleted_store_is_not_written_to_any_more(store):
    shutil.rmtree(store.path.parent)
    assert store.add("old", b"claim", 60) is None
    assert run_python(READ, store.path.parent) == ["claim"]


@pytest.mark.slow
def test_a_claim_outlasts_its_worker(store):
    claim = "open_store(None, sys.argv[1]).put('old', b'claim', 60); os._exit(0)"
    connection.close()
    run_python(f"import os; {OPEN}; {claim}", store.path.parent)
    assert store.get("old") == b"claim"


def test_one_thread_wins_each_claim(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "TIMEOUT", 60)
    store = open_store(None, tmp_path)
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda n: store.add(str(n // 8), b"%d" % n, 60), range(80)))
    assert [found[start : start + 8].count(None) for start in range(0, 80, 8)] == [1] * 10


FORKS = """
import os, sys, threading
from flask_webmcp._store import open_store, sqlite

sqlite.TIMEOUT = 30
busy, claims = open_store("sqlite:///busy", sys.argv[1]), open_store(None, sys.argv[1])
writing, forked = threading.Event(), threading.Event()

def write():
    while not forked.wait(0.001):
        busy.put("key", bytes(100_000), 60)
        writing.set()

threading.Thread(target=write).start()
writing.wait()
children = []
for number in range(6):
    if child := os.fork():
        children.append(child)
        continue
    busy.put("key", b"", 60)
    for key in "abcde":
        if claims.add(key, b"%d" % number, 60) is None:
            os.write(1, key.encode() + b" ")
    os._exit(0)
forked.set()
sys.exit(any([os.waitpid(child, 0)[1] for child in children]))
"""


@pytest.mark.slow
def test_workers_forked_during_a_write_share_the_claims_of_a_new_file(tmp_path):
    assert sorted(run_python(FORKS, tmp_path)) == list("abcde")


GEVENT = """
from gevent import monkey
monkey.patch_all()

import sqlite3, sys, gevent
from flask import Flask
from flask_webmcp import WebMCP, tool
from flask_webmcp._store import open_store, sqlite
from tests.support import post

sqlite.TIMEOUT = 30
app = Flask("app", instance_path=sys.argv[1])
app.secret_key = "for tests"
WebMCP(app)
for effect in ("read_only", "write"):
    tool(app, effect=effect, name=effect, description="Count.")(lambda: 1)

def call(name, id=None):
    return post(app.test_client(), name, id=id).json["status"]

call("write", "first")
other = sqlite3.connect(open_store(None, sys.argv[1]).path)
other.execute("BEGIN EXCLUSIVE")
writes = [gevent.spawn(call, "write", str(number)) for number in range(4)]
gevent.sleep(0.05)
print(call("read_only"), call("write", "first"), any(write.ready() for write in writes))
other.close()
print(*(write.get() for write in writes))
"""


@pytest.mark.slow
def test_under_gevent_only_new_writes_wait_for_a_lock(tmp_path):
    assert run_python(GEVENT, tmp_path) == ["ok", "ok", "False", "ok", "ok", "ok", "ok"]


def add_expired(database, count, size):
    rows = ((f"{number:064}", time.time() - 1, bytes(size)) for number in range(count))
    database.execute("BEGIN")
    database.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
    database.execute("COMMIT")


@pytest.mark.parametrize(("count", "size"), [(10_000, 100), (8, 300_000)])
def test_each_write_deletes_a_bounded_part_of_what_has_expired(store, other, count, size):
    def expired():
        query = "SELECT count(*) FROM records WHERE expires < ?"
        return other.execute(query, (time.time(),)).fetchone()[0]

    add_expired(other, count, size)
    store.put("new", b"record", 60)
    assert 0 < (count - expired()) * size <= sqlite.EXPIRY_STEP + size
    assert store.get(f"{count - 1:064}") is None
    assert store.add(f"{count - 1:064}", b"claim", 60) is None
    for _ in range(8):
        store.put("new", b"record", 60)
    assert (expired(), store.get("old")) == (0, b"record")


def test_a_store_full_of_expired_records_takes_a_large_one(store, other, monkeypatch):
    add_expired(other, 200, 10_000)
    monkeypatch.setattr(sqlite, "MAX_PAGES", other.execute("PRAGMA page_count").fetchone()[0])
    store.put("new", bytes(1_000_000), 60)
    assert store.get("new") == bytes(1_000_000)


def test_check_leaves_nothing_behind(tmp_path, store, other):
    connection.close()
    before = sorted(tmp_path.rglob("*"))
    open_store(None, tmp_path / "new" / "instance").check()
    assert sorted(tmp_path.rglob("*")) == before
    store.check()
    assert other.execute("SELECT key FROM records").fetchall() == [("old",)]


def test_check_finds_a_full_store(store, monkeypatch):
    monkeypatch.setattr(sqlite, "MAX_PAGES", 1)
    with pytest.raises(StoreError, match="full"):
        store.check()


def test_check_finds_a_file_in_the_place_of_the_folder(tmp_path):
    (tmp_path / "instance").touch()
    with pytest.raises(StoreError, match="cannot be created"):
        open_store(None, tmp_path / "instance").check()


@contextmanager
def as_an_ordinary_user():
    """Permissions do not bind root, so a test that runs as root acts as ``nobody``."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("exists", ["nothing", "the folder", "the file"])
def test_check_finds_a_read_only_folder(exists):
    with as_an_ordinary_user(), tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = open_store(None, folder / "instance" if exists == "nothing" else folder)
        if exists == "the file":
            store.put("old", b"record", 60)
        store.check()
        folder.chmod(0o500)
        with pytest.raises(StoreError, match=r"webmcp\.sqlite3"):
            store.check()
        with pytest.raises(StoreError):
            store.add("new", b"claim", 60)
