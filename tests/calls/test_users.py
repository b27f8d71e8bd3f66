"""Who makes a call, and where they sign in, in an app without Flask-Login."""

import functools
import secrets

import jwt
import pytest
from flask import flash, jsonify, redirect, request, session, url_for
from flask_jwt_extended import (
    JWTManager,
    create_access_token,
    get_jwt_identity,
    verify_jwt_in_request,
)

from flask_webmcp import WebMCP, expose, expose_endpoint, tool
from flask_webmcp._page.manifest import manifests_in
from tests.support import post, stored_bytes


@pytest.fixture
def orders(app):
    orders = []
    tool(app, effect="write", name="order", description="Order.")(
        lambda: orders.append(1) or len(orders)
    )
    return orders


def tag_of(client):
    return manifests_in(client.get("/").text)[0].get("user", "")


def sign_in(client, **entries):
    with client.session_transaction() as stored:
        stored.update(entries)


@pytest.mark.parametrize("cookie", ["token", "__Host-session", "_oauth2_proxy"])
def test_a_result_never_goes_to_the_holder_of_another_cookie(client, orders, cookie):
    def order_as(name):
        client.set_cookie(cookie, name)
        client.set_cookie("_ga", str(len(answers)))
        return post(client, "order", id="1").json

    answers = []
    for name in ("ann", "bob", "ann"):
        answers.append(order_as(name))
    assert ([answer.get("data") for answer in answers], orders) == ([1, None, 1], [1])


def test_a_cookie_that_changes_at_each_request_does_not_spoil_an_approval(app, tools):
    numbers = iter(range(100))
    app.after_request(lambda reply: reply.set_cookie("rolling", str(next(numbers))) or reply)
    tool(app, effect="consequential", name="pay", description="Pay.")(lambda: 1)
    assert tools.call("pay", confirm=True)["status"] == "ok"


def test_the_apps_function_names_the_user(app, client, orders):
    def user():
        verify_jwt_in_request()
        return get_jwt_identity()

    def use_token(name):
        with app.app_context():
            client.set_cookie("access_token_cookie", create_access_token(name))

    app.config.update(WEBMCP_USER=user, JWT_SECRET_KEY="k" * 32, JWT_TOKEN_LOCATION=["cookies"])
    app.config["JWT_COOKIE_CSRF_PROTECT"] = False
    JWTManager(app)
    assert tag_of(client) == ""
    use_token("ann")
    anns_page = {"X-WebMCP-User": tag_of(client)}
    assert post(client, "order", id="1", headers=anns_page).json["data"] == 1
    use_token("bob")
    assert post(client, "order", id="1", headers=anns_page).json["status"] == "conflict"
    assert post(client, "order", id="1").json["status"] == "unknown_outcome"
    use_token("ann")
    assert (post(client, "order", id="1", headers=anns_page).json["data"], orders) == (1, [1])


@pytest.mark.parametrize(
    ("cookie", "claim"), [("access_token_cookie", "sub"), ("jwt", "user_id"), ("club", "sub")]
)
def test_a_page_never_writes_as_the_holder_of_another_jwt(app, client, orders, cookie, claim):
    def order_as(name):
        token = jwt.encode({claim: name, "jti": secrets.token_hex()}, "k" * 32)
        client.set_cookie(cookie, token)
        return post(client, "order", headers=anns_page).json["status"]

    app.config["JWT_ACCESS_COOKIE_NAME"] = "club"
    anns_page = {}
    order_as("ann")
    anns_page["X-WebMCP-User"] = tag_of(client)
    assert ([order_as("bob"), order_as("ann")], orders) == (["conflict", "ok"], [1, 1])
    client.delete_cookie(cookie)
    assert post(client, "order", headers=anns_page).json["status"] == "ok"


@pytest.mark.parametrize("token", ["opaque", "a.b.c", "a.W10.c", "a.é.c", "a.e30.c"])
def test_a_cookie_that_is_no_jwt_names_nobody(client, token):
    client.set_cookie("token", token)
    assert tag_of(client) == ""


@pytest.mark.parametrize(
    ("key", "first", "again", "second"),
    [
        ("user_id", 0, 0, 1),
        ("username", "a", "a", "b"),
        ("user", {"sub": "a", "token": 1}, {"sub": "a", "token": 2}, {"sub": "b", "token": 2}),
        ("user", {"login": "a", "at": 1}, {"login": "a", "at": 2}, {"login": "b", "at": 2}),
    ],
)
def test_the_session_names_the_pages_user(client, orders, key, first, again, second):
    sign_in(client, **{key: first})
    page = {"X-WebMCP-User": tag_of(client)}
    sign_in(client, **{key: again}, theme="dark")
    assert post(client, "order", id="1", headers=page).json["data"] == 1
    sign_in(client, **{key: second})
    answer = post(client, "order", id="2", headers=page).json
    assert (answer["status"], answer["_page"], orders) == ("conflict", {"reload": True}, [1])


@pytest.mark.parametrize("shared", [{"user": True}, {"user_id": 1}, {"user": {"role": "admin"}}])
def test_a_guessed_key_alone_gives_nobody_a_result(client, orders, shared):
    answers = []
    for account in ("ann", "bob", "ann"):
        sign_in(client, **shared, account=account)
        answers.append(post(client, "order", id="1").json.get("data"))
    assert (answers, orders) == ([1, None, 1], [1])


def test_a_repeat_brings_the_cookies_that_a_lost_reply_held(app, tmp_path):
    @app.post("/enter")
    @expose(effect="write", description="Sign in.")
    def enter():
        (reply := jsonify(1)).set_cookie("token", "the-secret-token", httponly=True)
        return reply

    headers = {"X-WebMCP-Tool": "enter", "X-WebMCP-Call": "1"}
    first, again = (app.test_client().post("/enter", headers=headers) for _ in "12")
    assert (again.json["repeated"], again.headers["Set-Cookie"]) == (
        True,
        first.headers["Set-Cookie"],
    )
    assert b"the-secret-token" not in stored_bytes(tmp_path / "instance")


def test_a_call_that_signs_in_tells_the_page(app, client):
    tool(app, effect="write", name="enter", description="Enter.")(lambda: session.update(user="a"))
    assert post(client, "enter").json["_page"] == {"user": tag_of(client)} != {"user": ""}


def test_a_visitors_page_does_not_vary_by_cookie(client):
    assert "Cookie" not in client.get("/").vary


@pytest.mark.parametrize("setting", ["authenticate", "/authenticate", "/authenticate/"])
@pytest.mark.parametrize("effect", ["read_only", "write"])
@pytest.mark.parametrize("guard_is_first", [True, False])
def test_the_apps_own_login_view(app, tools, setting, effect, guard_is_first):
    def guarded(view):
        return functools.wraps(view)(
            lambda: flash("No.", "error") or redirect(url_for("authenticate"))
        )

    app.config.update(WEBMCP_LOGIN_VIEW=setting, WEBMCP_FLASH_STATUSES={"error": "invalid_input"})
    app.get("/authenticate", endpoint="authenticate")(lambda: "")
    options = {"effect": effect, "name": "it", "description": "Do it."}
    view = expose(**options)(lambda: {}) if guard_is_first else lambda: {}
    app.route("/it", endpoint="it", methods=["GET", "POST"])(guarded(view))
    if not guard_is_first:
        expose_endpoint(app, "it", **options)
    answer = tools.call("it")
    assert (answer["status"], answer["login_url"]) == ("unauthenticated", "/authenticate")
    is_in_doubt = effect == "write" and not guard_is_first
    assert ("may have taken effect" in answer["error"]) == is_in_doubt


def test_signing_out_ends_at_the_login_view_too(app, client, tools):
    app.config["WEBMCP_LOGIN_VIEW"] = "/authenticate"
    view = expose(effect="write", name="out", description="Sign out.")
    app.post("/out")(view(lambda: session.clear() or redirect("/authenticate")))
    sign_in(client, project="a")
    assert tools.call("out")["status"] == "submitted"


def test_a_401_leads_to_the_login_view_and_back(app, tools):
    app.config["WEBMCP_LOGIN_VIEW"] = "/authenticate"
    app.before_request(lambda: ("", 401) if request.method == "POST" else None)
    tool(app, effect="read_only", name="it", description="Read.")(lambda: 1)
    assert tools.call("it")["login_url"] == "/authenticate?next=%2F"


@pytest.mark.parametrize(
    ("key", "value"), [("WEBMCP_USER", "user_id"), ("WEBMCP_LOGIN_VIEW", print)]
)
def test_a_bad_setting_is_named(bare_app, key, value):
    bare_app.config[key] = value
    with pytest.raises(ValueError, match=key):
        WebMCP(bare_app)
