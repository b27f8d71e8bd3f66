"""Our headers grant nothing: a marked request does and reveals no more than an unmarked one."""

import functools
import itertools
import random

import pytest
from flask import Blueprint, Flask, abort, request
from flask.views import MethodView, View
from flask_login import current_user, login_required
from flask_wtf import CSRFProtect
from flask_wtf.csrf import generate_csrf

from flask_webmcp import WebMCP, _protocol, expose, expose_endpoint
from tests.guards import SHAPES
from tests.support import add_login, form_header

METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
DISPATCHED = ["GET", "POST", "PUT", "PATCH", "DELETE"]
KINDS = ["function", "class", "method", "async", "static", "endpoint"]
GUARDS = ["decorator", "View.decorators", "before_request", "dispatch_request", "identity"]
GUARDS += list(SHAPES)
SECRET = "for-members-only"
FORM = form_header("x")["X-WebMCP-Form"]

WELL_FORMED = {
    "X-WebMCP-Tool": "it",
    "X-WebMCP-Form": FORM,
    "X-WebMCP-Manifest": "include=private",
    "X-WebMCP-Call": "1",
    "X-WebMCP-Approval": "made-up",
    "X-WebMCP-Declined": "made-up",
    "X-WebMCP-Effect": "write",
    "X-WebMCP-User": "made-up",
    "X-WebMCP-Step": "prepare",
    "X-WebMCP-Input": _protocol.pack(b"[{}, {}]"),
    "X-WebMCP-Status": "ok",
    "X-WebMCP-Settled": "1",
}


def header_sets(seeded):
    """Each header alone in each state, and then seeded combinations of them."""
    for name, good in WELL_FORMED.items():
        for value in (good, "", "%ff{["):
            yield {name: value}
    for step in ("prepare", "page"):
        yield {"X-WebMCP-Step": step} | {
            k: WELL_FORMED[k] for k in ("X-WebMCP-Tool", "X-WebMCP-Input")
        }
    for _ in range(4):
        # Only these three mark a request, so each combination has one.
        mark = seeded.choice(["X-WebMCP-Tool", "X-WebMCP-Form", "X-WebMCP-Manifest"])
        yield dict(seeded.sample(sorted(WELL_FORMED.items()), 3)) | {mark: WELL_FORMED[mark]}


def test_every_header_is_tried():
    names = {value for value in vars(_protocol).values() if str(value).startswith("X-WebMCP-")}
    assert names == set(WELL_FORMED)


def members_only():
    if not current_user.is_authenticated:
        abort(403)


def make_view(kind, body, guard, folder):
    if kind == "static":
        (folder / "file.txt").write_text(SECRET)
        files = Blueprint("files", __name__, static_folder=folder)
        view = functools.wraps(body)(lambda: body() and files.send_static_file("file.txt"))
    elif kind == "async":

        async def view():
            return body()

    elif kind in ("function", "endpoint"):
        view = body
    else:
        base, names = (MethodView, DISPATCHED) if kind == "method" else (View, ["dispatch_request"])
        members = {name.lower(): lambda self: body() for name in names}
        if guard == "View.decorators":
            members["decorators"] = [login_required]
        view = type("It", (base,), members).as_view("it")
    if guard in SHAPES:
        return SHAPES[guard](members_only)(view)
    return login_required(view) if guard == "decorator" else view


def create_app(kind, guard, folder):
    class App(Flask):
        def dispatch_request(self):
            if guard == "dispatch_request" and request.blueprint == "private":
                members_only()
            return super().dispatch_request()

    app = App(__name__, instance_path=str(folder))
    app.config.update(SECRET_KEY="for tests", WEBMCP_DECLARATIVE_FORMS=True)
    app.ran = []
    CSRFProtect(app)
    WebMCP(app)
    add_login(app)
    app.add_url_rule("/token", "token", generate_csrf)

    def body():
        app.ran.append(request.method)
        return {"secret": SECRET}

    @app.before_request
    def guard_by_identity():
        if guard == "identity" and app.view_functions.get(request.endpoint) in guarded_views:
            members_only()

    private = Blueprint("private", __name__, static_folder=folder, static_url_path="/files")
    if guard == "before_request":
        private.before_request(members_only)
    view = make_view(kind, body, guard, folder)
    # The view is a tool for this method, and no tool for the others.
    options = {
        "effect": "write",
        "name": "it",
        "method": "PUT",
        "page": "private.it",
        "description": "Do it.",
    }
    view = view if kind == "endpoint" else expose(**options)(view)
    private.add_url_rule("/it", "it", view, methods=DISPATCHED)
    app.register_blueprint(private)
    if kind == "endpoint":
        expose_endpoint(app, "private.it", **options)
    guarded_views = [app.view_functions[name] for name in ("private.it", "private.static")]
    return app


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "guard"),
    [
        (kind, guard)
        for kind, guard in itertools.product(KINDS, GUARDS)
        if guard != "View.decorators" or kind in ("class", "method")
        if guard != "identity" or kind in ("function", "endpoint")
        if guard not in SHAPES or kind == "endpoint"
    ],
)
def test_a_marked_request_against_the_unmarked_one(kind, guard, tmp_path, soak_size):
    app = create_app(kind, guard, tmp_path)
    paths = ["/it", "/files/file.txt"] if kind == "static" else ["/it"]
    seeded = random.Random(f"{kind} {guard}")
    ids, marked_runs = itertools.count(), 0

    def send(client, path, method, headers):
        app.ran.clear()
        if headers.get("X-WebMCP-Call") == "1":
            headers = headers | {"X-WebMCP-Call": str(next(ids))}
        return client.open(path, method=method, headers=headers, buffered=True), len(app.ran)

    for signed_in, has_token in itertools.product([False, True], repeat=2):
        client = app.test_client()
        client.get("/login?as=member" if signed_in else "/login")
        token = {"X-CSRFToken": client.get("/token").text} if has_token else {}
        for path, method in itertools.product(paths, METHODS):
            plain, plain_runs = send(client, path, method, token)
            first, *others = header_sets(seeded)
            # Over the methods and the users, even the short run tries each of them several times.
            for marks in [first, *seeded.sample(others, soak_size(10, len(others)))]:
                marked, runs = send(client, path, method, token | marks)
                case = (path, method, marks, signed_in, has_token)
                assert runs <= plain_runs, case
                assert (SECRET in marked.text) <= (SECRET in plain.text), case
                if method == "OPTIONS":
                    assert (marked.status, marked.data) == (plain.status, plain.data), case
                marked_runs += runs * ("X-WebMCP-Status" in marked.headers)
                # The guards' flashes would otherwise pile up in the cookie.
                if not signed_in and marked.status_code == 302:
                    client.get("/login")
        if not signed_in:
            # No marked request has changed what a plain one may do.
            assert send(client, "/it", "GET", {})[1] == 0
    assert marked_runs > 0
