"""An app for gunicorn whose one write suffers the fault that its input names, once."""

import os
import signal
import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from flask import Flask, request

from flask_webmcp import Unavailable, WebMCP, tool
from flask_webmcp._store import StoreError
from tests.support import add_page


def create_app():
    folder = Path(os.environ["FAULTS_FOLDER"])
    app = Flask(__name__, instance_path=str(folder))
    app.config["WEBMCP_STORE_URL"] = os.environ["FAULTS_STORE"]
    app.logger.disabled = True
    WebMCP(app)
    add_page(app)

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

    @tool(app, effect="write")
    def book(key: int, fault: str) -> int:
        """Book a seat."""
        if strikes("killed before the body"):
            die()
        if strikes("refused"):
            raise Unavailable("Not now.")
        if strikes("raced"):
            time.sleep(0.03)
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
        if strikes("killed after the record"):
            die()
        if strikes("reply lost"):
            request.environ["gunicorn.socket"].shutdown(socket.SHUT_RDWR)

    # Unlike the real outages that the tests also cause, these strike one call, at one step.
    store = app.extensions["webmcp"].store

    def failing(operation, fault):
        def faulty(*arguments):
            if strikes(fault):
                raise StoreError(fault)
            return operation(*arguments)

        return faulty

    store.add = failing(store.add, "store down at the claim")
    store.put = failing(store.put, "store down at the record")
    return app
