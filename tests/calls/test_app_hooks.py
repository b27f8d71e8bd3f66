"""An app's decorators and hooks may do anything with a call, and its answer stays true."""

import functools
import itertools
import uuid
from typing import Annotated

import pytest
from flask import abort, flash, jsonify, redirect, request, session
from pydantic import Field

from flask_webmcp import expose, tool, tool_called
from tests.support import post


@pytest.fixture
def ran():
    return []


@pytest.fixture
def offer(app, ran):
    def f(n: int = 1) -> int:
        """Do it."""
        ran.append(n)
        if n == 0:
            raise OSError("secret")
        return n

    return lambda effect, **options: tool(app, effect=effect, **options)(f)


def catching(view):
    @functools.wraps(view)
    def wrapper(*args, **kwargs):
        try:
            return view(*args, **kwargs)
        except Exception as error:
            flash(f"Sorry: {error}")
            return {"error": str(error)}, 400

    return wrapper


def converting(view):
    @functools.wraps(view)
    def wrapper(*args, **kwargs):
        try:
            return view(*args, **kwargs)
        except Exception:
            abort(503)

    return wrapper


@pytest.mark.parametrize("guard", [catching, converting])
def test_a_decorator_that_catches_everything(offer, ran, client, guard):
    offer("write", decorators=[guard])
    for n, status in [(1, "ok"), (0, "unknown_outcome"), ("x", "invalid_input")]:
        for _ in range(2):
            reply = post(client, "f", {"n": n}, id=f"call {n}")
            assert (reply.json["status"], "secret" in reply.text) == (status, False)
    assert ran == [1, 0]


@pytest.mark.parametrize("guard", [catching, converting])
def test_it_does_not_swallow_the_question(app, offer, tools, guard):
    offer("consequential", decorators=[guard])
    view = expose(effect="consequential", name="view", description="Do it.")(lambda: {"n": 1})
    app.add_url_rule("/view", "view", guard(view), methods=["POST"])
    for name in ("f", "view"):
        declined = tools.call(name)
        assert (declined["status"], "approval" in str(declined)) == ("declined", False)
        assert tools.call(name, confirm=True)["status"] == "ok"


@pytest.mark.parametrize(
    "guard", [lambda view: lambda: view(7), lambda view: lambda: view(n=7)], ids=["place", "name"]
)
def test_the_agent_never_stands_in_for_a_decorators_argument(offer, ran, tools, caplog, guard):
    offer("write", decorators=[guard])
    assert (tools.call("f", {"n": 1})["status"], ran) == ("failed", [])
    assert "put the value in 'g'" in caplog.text


@pytest.mark.parametrize(
    ("value", "status"),
    [(("No.", "403 FORBIDDEN"), "forbidden"), ((None, 403), "failed"), ((100, 200), "ok")],
)
def test_a_reply_is_told_from_data(app, tools, value, status):
    tool(app, effect="read_only", name="f", description="Do it.")(lambda: value)
    assert tools.call("f")["status"] == status


def in_place(response):
    response.status_code = 500
    return response


@pytest.mark.parametrize(
    "hook", [in_place, lambda response: in_place(jsonify())], ids=["same", "new"]
)
def test_a_commit_that_fails_afterwards_is_never_recalled_as_ok(app, offer, ran, client, hook):
    offer("write")
    hooks = iter([hook, lambda response: response])
    app.after_request(lambda response: next(hooks)(response))
    statuses = []
    with tool_called.connected_to(lambda app, status, **more: statuses.append(status), app):
        answers = [post(client, "f", id="1").json["status"] for _ in range(2)]
    assert (answers, statuses, ran) == (["unknown_outcome"] * 2, answers, [1])


@pytest.mark.parametrize("hook", [in_place, lambda response: 1 / 0], ids=["code", "crash"])
def test_a_late_fault_in_a_repeat_does_not_hide_that_the_write_ran(app, offer, ran, client, hook):
    offer("write")
    hooks = iter([None, hook])
    app.after_request(lambda response: (next(hooks, None) or (lambda same: same))(response))
    answers = [post(client, "f", id="1").json["status"] for _ in range(3)]
    assert (answers, ran) == (["ok", "unknown_outcome", "ok"], [1])


def test_a_late_refusal_keeps_the_data_back(app, offer, client):
    offer("read_only")
    app.after_request(lambda response: app.response_class("No.", 403))
    answer = post(client, "f").json
    assert (answer["status"], "data" in answer) == ("forbidden", False)


def wrap_json(response):
    response.set_data(jsonify(code=0, data=response.json).data)
    return response


@pytest.mark.parametrize(
    "hook", [wrap_json, lambda r: r.__class__("<h1>Oh</h1>", r.status_code, {"X-Mine": "1"})]
)
def test_a_hook_that_rewrites_bodies_leaves_the_envelope(app, offer, client, hook):
    offer("read_only")
    app.after_request(hook)
    assert post(client, "f").json == {"status": "ok", "input": {"n": 1}, "data": 1}
    assert post(client, "f", {"n": "x"}).json["status"] == "invalid_input"


def drop_email(response):
    body = response.json
    del body["data"]["email"]
    response.set_data(jsonify(body).data)
    return response


def blank_email(response):
    return response.__class__(
        response.data.replace(b',"email":"a@b.example"', b""), 200, response.headers
    )


@pytest.mark.parametrize("hooks", [[drop_email], [blank_email], [wrap_json, drop_email]])
@pytest.mark.parametrize("effect", ["read_only", "write"])
def test_what_a_hook_takes_out_of_a_functions_data_stays_out(app, client, hooks, effect):
    data = {"name": "Ann", "email": "a@b.example"}
    tool(app, effect=effect, name="f", description="Give.")(lambda: data)
    for hook in hooks:
        app.after_request(hook)
    assert post(client, "f").json == {"status": "ok", "input": {}, "data": {"name": "Ann"}}


def test_a_hook_that_uses_up_the_body_does_not_leave_the_defaults_to_run(app, offer, ran, client):
    offer("write")
    app.before_request(lambda: request.stream.read() and None)
    assert (post(client, "f", {"n": 5}).json["status"], ran) == ("failed", [])


def test_what_changes_on_every_request_does_not_spoil_an_approval(app, tools):
    ticks = itertools.count()
    app.after_request(lambda response: session.update(seen=str(next(ticks))) or response)

    @tool(app, effect="consequential")
    def pay(key: Annotated[uuid.UUID, Field(default_factory=uuid.uuid4)], amount: int = 5) -> int:
        """Pay."""
        return amount

    assert post(app.test_client(), "pay").json["_page"]["confirm"]["text"] == "pay\namount: 5"
    assert tools.call("pay", confirm=True)["data"] == 5


def test_a_guards_redirect_says_where_to(app, offer, client):
    offer("write")
    app.before_request(lambda: redirect("/unconfirmed"))
    answer = post(client, "f").json
    assert (answer["status"], answer["location"]) == ("failed", "/unconfirmed")


def test_clearing_the_session_clears_the_waiting_flashes(app, client):
    tool(app, effect="write", name="leave", description="Sign out.")(lambda: session.clear())
    with client.session_transaction() as stored:
        stored["_flashes"] = [("message", "For the last user.")]
    post(client, "leave")
    with client.session_transaction() as stored:
        assert dict(stored) == {}
