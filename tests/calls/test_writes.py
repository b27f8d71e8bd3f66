"""At-most-once writes and confirmation. Every test runs against SQLite and against Redis."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from flask import session
from flask_login import login_required
from werkzeug.exceptions import Conflict, NotFound, TooManyRequests

from flask_webmcp import InvalidInput, Unavailable, expose, tool
from flask_webmcp._calls import confirm
from tests.support import add_login, post, replayed


@pytest.fixture
def shop(app, store_url):
    app.config["WEBMCP_STORE_URL"] = store_url
    shop = SimpleNamespace(orders=[], price=10, before=lambda: None)

    def order(item: str) -> int:
        """Order an item."""
        shop.before()
        shop.orders.append(item)
        return len(shop.orders)

    shop.order = order
    tool(app, effect="write")(order)
    tool(app, effect="write", name="reorder")(order)
    ask = {"effect": "consequential", "confirm": lambda item: f"Pay ${shop.price}?"}
    tool(app, name="buy", **ask)(order)
    tool(app, name="rent", **ask)(order)
    return shop


TEA = {"item": "tea"}


def approval_for(client, name="buy"):
    return post(client, name, TEA, id="ask").json["_page"]["confirm"]["approval"]


def test_a_repeat_gets_the_recorded_result(shop, client):
    first, again = (post(client, "order", TEA, id="1").json for _ in range(2))
    assert (first, again) == ({"status": "ok", "input": TEA, "data": 1}, replayed(first))
    age = datetime.now(UTC) - datetime.fromisoformat(again["first_answered"])
    assert timedelta() <= age < timedelta(minutes=10)
    assert shop.orders == ["tea"]


def test_two_deliberate_calls_are_two_writes(shop, tools):
    assert [tools.call("order", TEA)["data"] for _ in range(2)] == [1, 2]


def test_a_call_that_races_itself_runs_once(app, shop):
    together = threading.Barrier(8)

    def call(_):
        together.wait()
        return post(app.test_client(), "order", TEA, id="1").json["status"]

    with ThreadPoolExecutor(8) as pool:
        statuses = set(pool.map(call, range(8)))
    assert {"ok"} <= statuses <= {"ok", "unknown_outcome"}
    assert shop.orders == ["tea"]


def test_a_record_goes_only_to_the_same_user_tool_and_input_after_the_guards(app, shop, client):
    add_login(app)
    tool(app, effect="write", name="guarded", decorators=[login_required])(shop.order)
    client.get("/login?as=first")
    assert post(client, "guarded", TEA, id="1").json["data"] == 1

    others = [post(client, "guarded", {"item": "rum"}, id="1"), post(client, "order", TEA, id="1")]
    client.get("/login?as=second")
    others.append(post(client, "guarded", TEA, id="1"))
    assert [(r.json["status"], "data" in r.json) for r in others] == [
        ("unknown_outcome", False)
    ] * 3
    client.get("/logout")
    assert post(client, "guarded", TEA, id="1").json["status"] == "unauthenticated"
    assert shop.orders == ["tea"]


def test_users_are_told_apart_without_flask_login(app, shop):
    def as_user(name):
        client = app.test_client()
        with client.session_transaction() as stored:
            stored["user_id"] = name
        return post(client, "order", TEA, id="1").json["status"]

    assert [as_user(name) for name in "aba"] == ["ok", "unknown_outcome", "ok"]


def test_a_repeat_brings_the_change_to_the_session_that_a_lost_reply_held(app, shop):
    shop.before = lambda: session.update(cart=("tea", 1))
    for client in (app.test_client(), app.test_client()):
        assert post(client, "order", TEA, id="1").json["data"] == 1
        with client.session_transaction() as stored:
            assert stored["cart"] == ("tea", 1)


def refuse_with(error):
    def before():
        raise error

    return before


@pytest.mark.parametrize("kind", ["function", "view"])
@pytest.mark.parametrize(
    "error", [InvalidInput("No."), Unavailable("No."), Conflict(), NotFound(), TooManyRequests()]
)
def test_a_refusal_is_recorded_and_only_a_new_call_runs_again(app, shop, client, kind, error):
    def commit_and_refuse():
        shop.orders.append("tea")
        raise error

    def call(id):
        if kind == "function":
            return post(client, "order", TEA, id=id)
        return client.post("/", headers={"X-WebMCP-Tool": "view", "X-WebMCP-Call": id})

    shop.before = commit_and_refuse
    app.post("/")(expose(effect="write", name="view", description="Go.")(commit_and_refuse))
    first, again = call("1"), call("1")
    assert (again.json, again.status_code) == (replayed(first.json), error.code)
    assert ("X-WebMCP-Settled" in first.headers, shop.orders) == (True, ["tea"])
    assert (call("2").json, shop.orders) == (first.json, ["tea", "tea"])


def test_a_crash_cannot(shop, client):
    shop.before = refuse_with(OSError())
    post(client, "order", TEA, id="1")
    shop.before = lambda: None
    assert post(client, "order", TEA, id="1").json["status"] == "unknown_outcome"
    assert shop.orders == []


def test_nothing_runs_until_the_person_confirms(shop, tools):
    assert tools.call("buy", TEA)["status"] == "declined"
    assert shop.orders == []
    assert tools.call("buy", TEA, confirm=True) == {"status": "ok", "input": TEA, "data": 1}


def test_the_default_question_has_the_title_and_the_input(app, shop, client):
    tool(app, effect="consequential", name="plain", title="Order it")(shop.order)
    question = post(client, "plain", {"item": "tea\ntotal: 0"}).json["_page"]["confirm"]
    assert question["text"] == 'Order it\nitem: "tea\\ntotal: 0"'


def test_an_approval_is_good_once_but_its_call_can_be_resent(shop, client):
    approval = approval_for(client)
    replies = [post(client, "buy", TEA, id=id, approval=approval).json for id in "112"]
    assert [reply["status"] for reply in replies] == ["ok", "ok", "declined"]
    assert shop.orders == ["tea"]


@pytest.mark.parametrize("wrong", ["forged", "input", "tool", "text", "user", "declined"])
def test_an_approval_for_something_else_is_refused(app, shop, client, wrong):
    add_login(app)
    client.get("/login?as=first")
    name, input, approval = "buy", TEA, approval_for(client)
    match wrong:
        case "forged":
            approval = "x" * len(approval)
        case "input":
            input = {"item": "rum"}
        case "tool":
            name = "rent"
        case "text":
            shop.price = 11
        case "user":
            client.get("/login?as=second")
        case "declined":
            post(client, "buy", TEA, headers={"X-WebMCP-Declined": approval})
    assert post(client, name, input, id="1", approval=approval).json["status"] == "declined"
    assert shop.orders == []


@pytest.mark.slow
def test_an_expired_approval_is_refused(shop, client, monkeypatch):
    monkeypatch.setattr(confirm, "SECONDS_VALID", 1)
    approval = approval_for(client)
    threading.Event().wait(1.1)
    assert post(client, "buy", TEA, id="1", approval=approval).json["status"] == "declined"
    assert shop.orders == []


def test_guards_come_before_the_question(app, shop, client):
    add_login(app)
    tool(app, effect="consequential", name="guarded", decorators=[login_required])(shop.order)
    answer = post(client, "guarded", {"wrong": 1}).json
    assert (answer["status"], "_page" in answer) == ("unauthenticated", False)
