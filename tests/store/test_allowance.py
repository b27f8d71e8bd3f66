"""One visitor cannot fill the store."""

import pytest
from flask import redirect, request

from flask_webmcp import WebMCP, tool
from flask_webmcp._store import AllowanceSpent, base, open_store
from tests.support import form_header, post, stored_bytes


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(base, "ALLOWANCE", 10_000)


@pytest.mark.slow
def test_a_form_calls_record_does_not_grow_with_its_input(bare_app, tmp_path):
    bare_app.config["WEBMCP_DECLARATIVE_FORMS"] = True
    WebMCP(bare_app)
    bare_app.post("/")(lambda: redirect("/"))
    for number in range(50):
        headers = form_header("note", text="string") | {"X-WebMCP-Call": str(number)}
        reply = bare_app.test_client().post("/", data={"text": "😀" * 30_000}, headers=headers)
        assert reply.json["status"] == "submitted"
    assert len(stored_bytes(tmp_path / "instance")) < 50 * 2000


@pytest.mark.parametrize(
    ("addresses", "other"),
    [(["192.0.2.1"], "192.0.2.2"), (["2001:db8::1", "2001:db8::2"], "2001:db8:1::1")],
)
def test_only_the_visitor_who_floods_it_is_refused(
    app, store_url, small_allowance, addresses, other
):
    def order(address, id, **session):
        client = app.test_client()
        client.environ_base["REMOTE_ADDR"] = address
        with client.session_transaction() as stored:
            stored.update(session)
        return post(client, "order", id=id).json["status"]

    app.config["WEBMCP_STORE_URL"], ran = store_url, []
    tool(app, effect="write", name="order", description="Order.")(lambda: ran.append(request.path))
    statuses = [order(addresses[n % len(addresses)], str(n)) for n in range(30)]
    assert (statuses[0], statuses[-1], statuses.count("ok")) == ("ok", "rate_limited", len(ran))
    assert len(ran) < 15
    # Each call that ran has its record, and a repeat stores nothing.
    assert {order(addresses[0], str(n)) for n in range(len(ran))} == {"ok"}
    assert [order(other, "a"), order(addresses[0], "b", user_id=1)] == ["ok", "ok"]


def test_each_lifetime_has_its_own_allowance(store_url, small_allowance):
    store = open_store(store_url, "")
    store.put("page", bytes(9000), 60, "visitor")
    with pytest.raises(AllowanceSpent):
        store.put("another", bytes(9000), 60, "visitor")
    store.put("small", b"", 60, "visitor")
    assert [store.get("another"), store.add("call", bytes(8000), 600, "visitor")] == [None, None]
