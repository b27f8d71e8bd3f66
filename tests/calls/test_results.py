import datetime
import json
from types import SimpleNamespace

import pytest
from flask import abort, flash, got_request_exception, redirect, session
from pydantic import BaseModel
from werkzeug.exceptions import HTTPException, default_exceptions

from flask_webmcp import Fragment, InvalidInput, Result, Unavailable, tool, tool_called
from tests.support import add_templates, post

BY_CODE = {
    400: "invalid_input",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "invalid_input",
    422: "invalid_input",
    429: "rate_limited",
    503: "unavailable",
}


@pytest.fixture
def offer(app):
    def offer(function, effect="read_only", **options):
        tool(app, effect=effect, name="f", description="Do it.", **options)(function)

    return offer


def raising(error):
    def function():
        raise error

    return function


@pytest.mark.parametrize(
    ("value", "effect", "expected"),
    [
        (0, "read_only", {"status": "ok", "data": 0}),
        (Result([1], message="Hi."), "read_only", {"status": "ok", "data": [1], "message": "Hi."}),
        ([], "read_only", {"status": "empty"}),
        (None, "read_only", {"status": "empty"}),
        (None, "write", {"status": "ok"}),
        (Result.empty("Full."), "read_only", {"status": "empty", "message": "Full."}),
        (Result.partial(1, "Some."), "write", {"status": "partial", "data": 1, "message": "Some."}),
        (datetime.date(2030, 1, 2), "read_only", {"status": "ok", "data": "2030-01-02"}),
        (2**60, "read_only", {"status": "ok", "data": str(2**60)}),
    ],
)
def test_what_a_function_returns(offer, tools, value, effect, expected):
    offer(lambda: value, effect)
    assert tools.call("f") == {"input": {}, **expected}


def test_data_passes_through_the_annotation_by_attributes(offer, tools):
    class Public(BaseModel):
        name: str

    def users() -> Result[list[Public]]:
        return Result([SimpleNamespace(name="a", hash="x"), {"name": "b", "hash": "y"}])

    offer(users)
    assert tools.call("f")["data"] == [{"name": "a"}, {"name": "b"}]


@pytest.mark.parametrize(
    ("effect", "status"), [("read_only", "failed"), ("write", "unknown_outcome")]
)
@pytest.mark.parametrize("value", ["<h1>Denied</h1>", object()], ids=["page", "object"])
def test_data_that_does_not_fit_is_no_success(offer, tools, value, effect, status):
    def count() -> int:
        return value

    offer(count, effect)
    answer = tools.call("f")
    assert (answer["status"], answer["retryable"]) == (status, False)


@pytest.mark.parametrize("wrap", [lambda items: items, lambda items: {"total": 99, "rows": items}])
def test_a_long_list_is_cut_at_whole_items(app, offer, client, wrap):
    app.config["WEBMCP_MAX_OUTPUT_CHARS"] = 500
    items = [{"n": n, "text": "字" * 20} for n in range(99)]
    offer(lambda: wrap(items))
    reply = post(client, "f")
    kept = json.dumps(reply.json["data"]).count('"n"')
    assert reply.json["status"] == "partial"
    assert reply.json["data"] == wrap(items[:kept])
    assert f"first {kept} of 99 items" in reply.json["message"]
    assert 300 < len(reply.text) <= 500


def test_our_own_exceptions(app, offer, tools):
    errors = [InvalidInput("Pick a later day.", field="day"), Unavailable("Down.", retry_after=30)]
    offer(lambda: raising(errors.pop(0))())
    assert tools.call("f") == {
        "status": "invalid_input",
        "input": {},
        "error": "day: Pick a later day.",
        "fields": {"day": "Pick a later day."},
        "retryable": False,
    }
    answer = tools.call("f")
    assert (answer["error"], answer["retryable"], answer["retry_after"]) == ("Down.", True, 30)


@pytest.mark.parametrize("source", ["function", "decorator", "before_request", "handled"])
def test_every_http_error_from_every_source(app, offer, client, source):
    def refuse(*args):
        raise error

    if source == "before_request":
        app.before_request(refuse)
    if source == "handled":
        app.errorhandler(HTTPException)(lambda error: "<h1>Sorry</h1>")
    decorators = [lambda view: refuse] if source == "decorator" else []
    offer(lambda: refuse(), decorators=decorators)
    for code, kind in default_exceptions.items():
        error = kind()
        answer = post(client, "f").json
        assert answer["status"] == BY_CODE.get(code, "failed"), code
        assert answer["error"]
        assert answer["retryable"] == (code in (429, 503))


def test_a_description_and_retry_after_are_passed_on(offer, tools):
    offer(lambda: abort(429, "Five a minute", retry_after=12))
    answer = tools.call("f")
    assert ("Five a minute" in answer["error"], answer["retry_after"]) == (True, 12)


@pytest.mark.parametrize(
    ("effect", "status"), [("read_only", "failed"), ("write", "unknown_outcome")]
)
def test_an_exception_reaches_the_log_and_the_signal_but_not_the_agent(
    app, offer, tools, caplog, effect, status
):
    offer(raising(KeyError("db password")), effect)
    seen = []
    with got_request_exception.connected_to(lambda _, exception: seen.append(exception), app):
        answer = tools.call("f")
    assert answer["status"] == status
    assert "db password" not in json.dumps(answer)
    assert "db password" in caplog.text
    assert [type(error) for error in seen] == [KeyError]


@pytest.mark.parametrize("code", [200, 400, 500])
def test_a_handler_cannot_leak_an_exception_or_make_it_a_success(app, offer, tools, code):
    app.errorhandler(Exception)(lambda error: ({"error": str(error)}, code))
    offer(raising(OSError("db password")), "write")
    answer = tools.call("f")
    assert answer["status"] == "unknown_outcome"
    assert "db password" not in json.dumps(answer)


def test_an_apps_own_exception_takes_its_handlers_code(app, offer, tools):
    class SoldOut(Exception): ...

    app.errorhandler(SoldOut)(lambda error: ("Sold out", 409))
    offer(raising(SoldOut()), "write")
    assert tools.call("f")["status"] == "conflict"


def test_exceptions_propagate_when_the_app_asks(app, offer, tools):
    app.testing = True
    offer(raising(KeyError("x")))
    with pytest.raises(KeyError):
        tools.call("f")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (lambda: ({"message": "Staff only."}, 403), "forbidden"),
        (lambda: redirect("/account/login"), "unauthenticated"),
        (lambda: redirect("/confirm-your-email"), "failed"),
        (lambda: ("<h1>Maintenance</h1>", 200), "failed"),
    ],
)
@pytest.mark.parametrize("stacked", [True, False])
def test_a_guards_reply_is_never_a_success(offer, tools, reply, status, stacked):
    if stacked:
        offer(reply)
    else:
        offer(lambda: "data", decorators=[lambda view: reply])
    assert tools.call("f")["status"] == status


def test_a_write_that_fails_late_does_not_invite_a_retry(app, offer, client):
    app.after_request(lambda response: abort(503) if response.status_code == 200 else response)
    offer(lambda: "saved", "write")
    answer = post(client, "f").json
    assert (answer["status"], answer["retryable"]) == ("unknown_outcome", False)


def test_the_agent_gets_its_calls_flashes_and_the_person_keeps_theirs(offer, client):
    offer(lambda: flash("Saved."), "write")
    with client.session_transaction() as stored:
        stored["_flashes"] = [("message", "Welcome.")]
    with client:
        assert post(client, "f").json["messages"] == ["Saved."]
        assert session["_flashes"] == [("message", "Welcome.")]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, "forbidden"),
        ({"Sec-Fetch-Site": "same-site"}, "forbidden"),
        ({"Origin": "http://other.test"}, "forbidden"),
        ({"Origin": "null"}, "forbidden"),
        ({"Origin": "https://localhost"}, "ok"),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://public.test"}, "ok"),
    ],
)
def test_calls_must_be_same_origin(offer, client, headers, status):
    ran = []
    offer(lambda: ran.append(1), "write")
    assert post(client, "f", headers=headers).json["status"] == status
    assert len(ran) == (status == "ok")


def test_a_plain_form_post_is_refused(offer, client):
    offer(lambda: "ran")
    reply = client.post("/_webmcp/tools/f", data="{}", content_type="text/plain")
    assert reply.json["status"] == "invalid_input"


def test_the_signal_is_sent_once_a_call_and_cannot_break_it(app, offer, tools):
    def pay(amount: int, password: str) -> str:
        return "paid"

    def receive(sender, **facts):
        seen.append(facts)
        raise OSError("The audit log is full.")

    offer(pay, "consequential")
    seen, input = [], {"amount": 5, "password": "abc"}
    with tool_called.connected_to(receive, app):
        assert tools.call("f", input, confirm=True)["status"] == "ok"
        tools.call("f", input)
        tools.call("f", {})
    assert all(facts.pop("duration") > 0 for facts in seen)
    about = {"name": "f", "effect": "consequential", "input": input | {"password": "**********"}}
    assert seen == [
        about | {"status": "ok"},
        about | {"status": "declined"},
        about | {"status": "invalid_input", "input": None},
    ]


def test_an_outage_can_be_shown_to_the_person(app, offer, client):
    add_templates(app, outage="Down: {{ who }}")
    show = [Fragment("#results", "outage.html", who="all")]
    offer(raising(Unavailable("Down.", 30, show=show, url="/?q=1")))
    answer = post(client, "f").json
    assert (answer["status"], answer["retry_after"]) == ("unavailable", 30)
    assert answer["_page"] == {"show": [["#results", "Down: all"]], "url": "/?q=1"}
