"""Records and approvals that the last release stored still hold.

``released.json`` is what commit a96d130 left in its store for these calls, for each kind of user.
"""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from flask_webmcp import expose, tool
from tests.support import add_login, post

TEA = {"item": "tea"}
USERS = ["nobody", "cookie", "session", "flask-login"]


class Item(BaseModel):
    item: str


def add_shop(app, orders):
    def order(item: str) -> int:
        """Order an item."""
        orders.append(item)
        return len(orders)

    tool(app, effect="write")(order)
    tool(app, effect="consequential", name="buy")(order)

    @app.post("/orders")
    @expose(effect="write", json=Item, description="Order an item.")
    def place():
        return {"number": order("tea")}


def client_of(app, user):
    client = app.test_client()
    if user == "flask-login":
        add_login(app)
        client.get("/login?as=ann")
    elif user == "session":
        with client.session_transaction() as stored:
            stored.update(user_id=7, theme="dark")
    elif user == "cookie":
        client.set_cookie("theme", "dark")
    return client


def write_twice(client):
    marks = {"X-WebMCP-Tool": "place", "X-WebMCP-Call": "2"}
    return [post(client, "order", TEA, id="1"), client.post("/orders", json=TEA, headers=marks)]


@pytest.mark.parametrize("user", USERS)
def test_a_record_replays_and_an_approval_is_good(app, store_url, user):
    released = json.loads(Path(__file__).with_name("released.json").read_text())[user]
    app.config["WEBMCP_STORE_URL"], orders = store_url, []
    add_shop(app, orders)
    client = client_of(app, user)
    for key, value in released["store"].items():
        app.extensions["webmcp"].store.put(key, value.encode(), 60)

    answers = [reply.json for reply in write_twice(client)]
    assert [(a["data"], a["repeated"]) for a in answers] == [(1, True), ({"number": 2}, True)]
    assert orders == []
    assert post(client, "buy", TEA, id="3", approval=released["approval"]).json["status"] == "ok"
