"""An app for gunicorn whose one write suffers the fault that its input names, once."""

import os
import signal
import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from flask import Flask, request
from flask_login import login_required

from flask_webmcp import Unavailable, WebMCP, tool
from flask_webmcp._store import StoreError
from tests.support import add_login, add_page


def create_app():
    """Serve the release that the file ``old-release`` selects, so that a test can deploy."""
    folder = Path(os.environ["FAULTS_FOLDER"])
    old, current = old_release(folder), current_release(folder)

    def deployed(environ, start_response):
        app = old if (folder / "old-release").exists() else current
        return app(environ, start_response)

    return deployed


def base_app(folder):
    app = Flask(__name__, instance_path=str(folder))
    app.config.update(SECRET_KEY="for tests", WEBMCP_STORE_URL=os.environ["FAULTS_STORE"])
    app.logger.disabled = True
    WebMCP(app)
    add_page(app)
    add_login(app)
    return app


def old_release(folder):
    """In this release the tool only read, so a page from it sends its calls without an id."""
    app = base_app(folder)

    @tool(app, effect="read_only")
    def book(key: int, fault: str) -> str:
        """Say how to book a seat."""
        return "Telephone us."

    return app


def current_release(folder):
    app = base_app(folder)

    def strikes(fault):
        if request.endpoint != "webmcp:book" or request.json["fault"] != fault:
            return False
        try:
            (folder / f"struck-{request.json['key']}").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    @app.before_request
    def before():
        if strikes("killed before the claim"):
            die()

    @tool(app, effect="write", decorators=[login_required])
    def book(key: int, fault: str) -> int:
        """Book a seat."""
        if strikes("killed before the body"):
            die()
        if strikes("refused"):
            raise Unavailable("Not now.")
        if strikes("raced"):
            time.sleep(0.03)
        if strikes("outlasts the proxy"):
            # nginx closes this connection when it gives up, which ends the wait.
            request.environ["gunicorn.socket"].recv(1)
        with (
            closing(sqlite3.connect(folder / "bookings.sqlite3", timeout=30)) as database,
            database,
        ):
            database.execute("PRAGMA synchronous = OFF")
            database.execute("INSERT INTO bookings VALUES (?)", (key,))
        if strikes("killed after the commit"):
            die()
        if strikes("raised after the commit"):
            raise OSError
        return key

    @app.teardown_request
    def after(error):
        if strikes("killed in teardown"):
            die()
        if strikes("reply lost"):
            request.environ["gunicorn.socket"].shutdown(socket.SHUT_RDWR)
        request.environ["dies after the record"] = strikes("killed after the record")
        request.environ["bad gateway"] = strikes("bad gateway")

    # Unlike the real outages that the tests also cause, these strike one call, at one step.
    store = app.extensions["webmcp"].store
    add, put = store.add, store.put
    unrecordable = set()

    def faulty_add(key, *arguments):
        if strikes("store down at the claim"):
            raise StoreError
        if strikes("store down at the record"):
            unrecordable.add(key)
        return add(key, *arguments)

    def faulty_put(key, *arguments):
        if key in unrecordable:
            raise StoreError
        return put(key, *arguments)

    store.add, store.put = faulty_add, faulty_put

    def after_the_record(environ, start_response):
        head = []
        body = app(environ, lambda *status_and_headers: head.extend(status_and_headers))
        if environ.get("dies after the record"):
            die()
        if environ.get("bad gateway"):
            body.close()
            head, body = ["502 Bad Gateway", []], []
        start_response(*head)
        return body

    return after_the_record
