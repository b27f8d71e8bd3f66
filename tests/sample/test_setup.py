import multiprocessing
import sqlite3
import stat
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import pytest

from sample_app import create_app, database

from .support import sign_in


def test_the_environment_moves_the_instance_folder_and_its_files_are_private(monkeypatch, tmp_path):
    instance = tmp_path / "new" / "instance"
    monkeypatch.setenv("FLASK_INSTANCE_PATH", str(instance))
    create_app()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in instance.iterdir()}
    assert modes == {"secret_key": 0o600, "sample.sqlite3": 0o600}


def start_worker(instance, together):
    together.wait(60)
    return create_app({"INSTANCE_PATH": instance}).secret_key


def test_workers_that_start_together_share_one_key_and_one_database(tmp_path):
    # Not threads: on Python 3.11, compiling URL rules in several at once can raise SystemError.
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(4, spawn) as pool:
        keys = set(pool.map(start_worker, [tmp_path] * 4, [manager.Barrier(4)] * 4))
    assert keys == {(tmp_path / "secret_key").read_text()}
    assert sign_in(create_app({"INSTANCE_PATH": tmp_path}).test_client()).status_code == 303


def test_each_installation_has_its_own_key(app, tmp_path):
    assert len(app.secret_key) == 64
    assert create_app({"INSTANCE_PATH": tmp_path / "other"}).secret_key != app.secret_key


def test_a_newer_database_is_refused_and_left_alone(app, tmp_path):
    path = tmp_path / "sample.sqlite3"
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (database.FORMAT_VERSION,)
        db.execute(f"PRAGMA user_version = {database.FORMAT_VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(RuntimeError, match=r"sample\.sqlite3 has format .* Use a newer version"):
        create_app({"INSTANCE_PATH": tmp_path})
    assert path.read_bytes() == before


def test_the_environment_turns_form_tools_off(monkeypatch, client, tmp_path):
    monkeypatch.setenv("FLASK_WEBMCP_DECLARATIVE_FORMS", "false")
    plain = create_app({"INSTANCE_PATH": tmp_path}).test_client()
    for page in ("/status", "/assistance"):
        assert "toolname" in client.get(page).text
        assert "toolname" not in plain.get(page).text


def test_check_finds_nothing(app):
    pages = ["/", "/status", "/assistance", "/sign-in", "/sign-up"]
    result = app.test_cli_runner().invoke(args=["webmcp", "check", *pages])
    *sizes, verdict = result.output.splitlines()
    assert (result.exit_code, verdict) == (0, "No problems found.")
    assert [line.split()[0] for line in sizes] == pages
