"""One call is one write, whatever happens between its tries."""

import functools

import pytest
from cachelib import SimpleCache
from flask import request, session
from flask_login import login_required, login_user
from flask_session import Session
from werkzeug.debug import DebuggedApplication

from flask_webmcp import Fragment, Result, WebMCP, expose_endpoint, set_result, tool
from tests.support import User, add_login, add_templates, post


@pytest.fixture
def ran():
    return []


@pytest.fixture
def offer(app, ran):
    def order() -> int:
        """Order."""
        ran.append(1)
        session["cart"] = len(ran)
        return len(ran)

    return lambda effect="write", **options: tool(app, effect=effect, **options)(order)


def test_only_a_final_outcome_lets_the_page_forget_the_id(app, offer, ran, client):
    add_login(app)
    offer(decorators=[login_required])
    seen = []
    for path in ("/login?as=a", "/logout", "/login?as=a"):
        client.get(path)
        reply = post(client, "order", id="1")
        seen.append((reply.json["status"], "X-WebMCP-Settled" in reply.headers))
    assert (seen, ran) == ([("ok", True), ("unauthenticated", False), ("ok", True)], [1])


def test_a_session_on_the_server_that_the_write_changed(app, offer, ran, client):
    app.config.update(SESSION_TYPE="cachelib", SESSION_CACHELIB=SimpleCache())
    Session(app)
    offer()
    assert [post(client, "order", id="1").json["data"] for _ in "12"] == [1, 1]
    with (other := app.test_client()).session_transaction() as stored:
        stored["user"] = "other"
    assert (post(other, "order", id="1").json["status"], ran) == ("unknown_outcome", [1])


@pytest.mark.parametrize("hook", ["teardown_request", "teardown_appcontext"])
def test_a_commit_that_fails_in_teardown_is_never_recalled_as_ok(app, offer, ran, client, hook):
    faults = [OSError("The commit failed.")]

    @getattr(app, hook)
    def commit(error):
        if faults:
            raise faults.pop()

    offer()
    with pytest.raises(OSError, match="commit failed"):
        post(client, "order", id="1")
    assert (post(client, "order", id="1").json["status"], ran) == ("unknown_outcome", [1])


def test_the_result_is_not_given_out_while_teardown_runs(app, offer, client):
    during = []

    @app.teardown_request
    def commit(error):
        if "X-Second" not in request.headers:
            during.append(post(app.test_client(), "order", id="1", headers={"X-Second": "1"}).json)

    offer()
    assert post(client, "order", id="1").json["status"] == "ok"
    assert during[0]["status"] == "unknown_outcome"


@pytest.mark.parametrize("effect", ["write", "consequential"])
def test_a_page_that_takes_a_write_for_a_read_runs_nothing(offer, ran, client, effect):
    offer(effect)
    answer = post(client, "order", headers={"X-WebMCP-Effect": "read_only"}).json
    assert (answer["status"], answer["_page"], ran) == ("conflict", {"effect": effect}, [])


def test_a_page_that_shows_another_user_runs_nothing(app, offer, ran, client):
    def tag():
        return client.get("/", headers={"X-WebMCP-Manifest": ""}).json["user"]

    add_login(app)
    offer()
    tool(app, effect="write", name="switch", description="Go.")(lambda: login_user(User("first")))
    client.get("/login?as=first")
    first = tag()
    client.get("/login?as=second")
    answer = post(client, "order", headers={"X-WebMCP-User": first}).json
    assert (answer["status"], answer["_page"], ran) == ("conflict", {"reload": True}, [])
    assert post(client, "switch", headers={"X-WebMCP-User": tag()}).json["_page"] == {"user": first}
    assert post(client, "order", headers={"X-WebMCP-User": first}).json["status"] == "ok"


def test_tool_client_keeps_the_id_until_the_outcome_is_known(app, offer, ran, tools):
    inner, lost = app.wsgi_app, [True, True]

    def proxy(environ, start_response):
        if environ["REQUEST_METHOD"] == "POST" and lost and lost.pop():
            inner(environ, lambda *args: None)
            start_response("504 Gateway Timeout", [])
            return []
        return inner(environ, start_response)

    app.wsgi_app = proxy
    offer()
    answers = [tools.call("order") for _ in range(4)]
    assert [answer.get("data", answer["status"]) for answer in answers] == [
        *("unknown_outcome", "unknown_outcome", 1, 2)
    ]


def test_middleware_that_runs_the_app_lazily(bare_app, ran):
    bare_app.wsgi_app = DebuggedApplication(bare_app.wsgi_app)
    WebMCP(bare_app)
    tool(bare_app, effect="write", name="order", description="Order.")(lambda: ran.append(1))
    answers = [post(bare_app.test_client(), "order", id="1").json["status"] for _ in "12"]
    assert (answers, ran) == (["ok", "ok"], [1])


@pytest.mark.parametrize(("kind", "code"), [("function", 200), ("view", 500)])
def test_a_decorator_that_reports_a_failed_commit(app, offer, tools, kind, code):
    def committing(view):
        return functools.wraps(view)(lambda: (view(), ({"error": "No commit."}, code))[1])

    if kind == "function":
        offer(decorators=[committing])
    else:
        app.post("/", endpoint="order")(committing(lambda: set_result("Saved.")))
        expose_endpoint(app, "order", effect="write", description="Order.")
    assert tools.call("order")["status"] == "unknown_outcome"


def test_a_large_fragment_is_not_stored(app, client):
    add_templates(app, large="x" * 30_000)
    result = Result(1, show=[Fragment("#list", "large.html")])
    tool(app, effect="write", name="order", description="Order.")(lambda: result)
    first, again = (post(client, "order", id="1").json["_page"] for _ in "12")
    assert (list(first), again) == (["show"], {"follow": {"reload": True}})
