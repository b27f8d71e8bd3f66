"""One call is one write, whatever happens between the agent's tries."""

import threading
from types import SimpleNamespace

import pytest
from cachelib import SimpleCache
from flask import Flask, abort, request, session
from flask_jwt_extended import (
    JWTManager,
    create_access_token,
    get_jwt_identity,
    verify_jwt_in_request,
)
from flask_login import current_user, login_required, login_user
from flask_session import Session
from playwright.sync_api import expect
from pydantic import BaseModel

from flask_webmcp import Result, Unavailable, WebMCP, expose, tool
from flask_webmcp._views import follow
from tests.chromium import Agent
from tests.servers import nginx
from tests.support import User, add_login, add_page

TEA = {"item": "tea"}


class Item(BaseModel):
    item: str


@pytest.fixture
def shop():
    """What the app has sold. A sale waits while ``open`` is clear."""
    shop = SimpleNamespace(sold=[], open=threading.Event(), began=threading.Event())
    shop.open.set()
    yield shop
    shop.open.set()


def add_shop(app, shop, kind="function", effect="write", decorators=(), **options):
    def sell(item):
        shop.began.set()
        shop.open.wait(60)
        shop.sold.append(item)
        return len(shop.sold)

    options |= {"effect": effect, "name": "buy", "description": "Buy an item."}
    if kind == "function":

        @tool(app, decorators=decorators, **options)
        def buy(item: str) -> int:
            return sell(item)

    else:

        def view():
            return {"number": sell(request.json["item"])}

        mark = expose(json=Item, **options)
        for decorator in [mark, *decorators] if kind == "guarded view" else [*decorators, mark]:
            view = decorator(view)
        app.post("/buy")(view)


class Proxy:
    """WSGI middleware that answers with a 502 of its own in place of some replies to writes."""

    def __init__(self, app):
        self.app = app
        self.replies_to_lose = 0
        self.ids = []

    def __call__(self, environ, start_response):
        only_prepares = environ["PATH_INFO"].startswith("/_webmcp/views/")
        if (call_id := environ.get("HTTP_X_WEBMCP_CALL")) and not only_prepares:
            self.ids.append(call_id)
            if self.replies_to_lose:
                self.replies_to_lose -= 1
                self.app(environ, lambda *reply: None).close()
                start_response("502 Bad Gateway", [])
                return [b"Bad gateway"]
        return self.app(environ, start_response)


def lose_a_reply(proxy, agent, input=TEA):
    proxy.replies_to_lose = 1
    assert agent.call("buy", input)["status"] == "unknown_outcome"


def wait_until(page, condition):
    for _ in range(1500):
        if condition():
            return
        page.wait_for_timeout(20)
    raise AssertionError("The condition did not come true.")


@pytest.mark.parametrize("kind", ["function", "guarded view", "view"])
def test_a_retry_after_signing_in_again(app, shop, serve, page, agent, kind):
    add_login(app)
    add_shop(app, shop, kind, decorators=[login_required])
    site = serve(proxy := Proxy(app))
    page.goto(f"{site}/login?as=ann")
    lose_a_reply(proxy, agent)

    page.request.get(f"{site}/logout")
    refusal = agent.call("buy", TEA)
    assert (refusal["status"], refusal["retryable"]) == ("unauthenticated", False)
    assert "An earlier try may have taken effect" in refusal["error"]
    page.goto(site)
    # A guard below @expose stands after the gate, which finds the id taken by another user.
    expected = "unknown_outcome" if kind == "view" else "unauthenticated"
    assert agent.call("buy", TEA)["status"] == expected

    page.goto(f"{site}/login?as=ann")
    assert (agent.call("buy", TEA)["status"], shop.sold) == ("ok", ["tea"])
    # The agent has its answer, so the same input is now a new write.
    assert (agent.call("buy", TEA)["status"], shop.sold) == ("ok", ["tea", "tea"])


def test_another_user_or_another_tab_makes_a_write_of_its_own(app, shop, serve, page, agent):
    add_login(app)
    add_shop(app, shop)
    site = serve(proxy := Proxy(app))
    page.goto(f"{site}/login?as=ann")
    lose_a_reply(proxy, agent)
    page.goto(f"{site}/login?as=bob")
    assert agent.call("buy", TEA)["data"] == 2

    page.goto(f"{site}/login?as=ann")
    tab = page.context.new_page()
    tab.goto(site)
    assert Agent(tab).call("buy", TEA)["data"] == 3
    assert agent.call("buy", TEA)["data"] == 1


def test_a_write_that_outlasts_nginxs_timeout(app, shop, serve, page, agent, tmp_path):
    add_shop(app, shop)
    timeout = "location /_webmcp/tools/ { proxy_read_timeout 1s; proxy_pass %s; }"
    site = serve(app)
    with nginx(tmp_path, site, location=timeout % site) as url:
        page.goto(url)
        shop.open.clear()
        with page.expect_response(lambda response: response.status == 504):
            tries = [agent.call("buy", TEA)]
        tries += [agent.call("buy", TEA) for _ in range(3)]
        assert [answer["status"] for answer in tries] == ["unknown_outcome"] * 4
        shop.open.set()
        wait_until(page, lambda: agent.call("buy", TEA).get("data") == 1)
    assert shop.sold == ["tea"]


def test_a_session_on_the_server_without_flask_login(app, serve, page, agent):
    app.config.update(SESSION_TYPE="cachelib", SESSION_CACHELIB=SimpleCache())
    Session(app)
    app.add_url_rule("/enter", "enter", lambda: (session.update(cart=[]), "")[1])

    @tool(app, effect="write")
    def buy(item: str) -> list[str]:
        """Put an item into the cart."""
        session["cart"] = [*session["cart"], item]
        return session["cart"]

    site = serve(proxy := Proxy(app))
    page.request.get(f"{site}/enter")
    page.goto(site)
    lose_a_reply(proxy, agent)
    assert agent.call("buy", TEA)["data"] == ["tea"]
    assert agent.call("buy", {"item": "rum"})["data"] == ["tea", "rum"]


def test_a_commit_that_fails_in_teardown_is_never_a_success(app, shop, serve, page, agent):
    add_shop(app, shop)

    @app.teardown_request
    def commit(error):
        if shop.sold:
            shop.sold.clear()
            raise OSError("The disk is full.")

    page.goto(serve(app))
    assert [agent.call("buy", TEA)["status"] for _ in range(2)] == ["unknown_outcome"] * 2


def test_a_views_final_refusal_ends_the_doubt(app, serve, page, agent):
    @app.post("/buy")
    @expose(effect="write", json=Item, description="Buy an item.")
    def buy():
        abort(409, "Sold out.")

    page.goto(serve(proxy := Proxy(app)))
    lose_a_reply(proxy, agent)
    assert [agent.call("buy", TEA)["error"] for _ in range(2)] == ["Sold out."] * 2
    assert [proxy.ids.index(call_id) for call_id in proxy.ids] == [0, 0, 2]


@pytest.mark.parametrize(
    ("idempotent", "expected"), [(False, ("unknown_outcome", False)), (True, ("unavailable", True))]
)
def test_a_refusal_does_not_deny_an_earlier_try(
    app, shop, serve, page, agent, idempotent, expected
):
    is_down = []

    @app.before_request
    def maintenance():
        if is_down:
            raise Unavailable("Closed for the night.")

    add_shop(app, shop, "view", idempotent=idempotent)
    page.goto(serve(proxy := Proxy(app)))
    lose_a_reply(proxy, agent)
    is_down.append(True)
    answers = [agent.call("buy", input) for input in (TEA, {"item": "rum"})]
    assert [(answer["status"], answer["retryable"]) for answer in answers] == [
        expected,
        ("unavailable", True),
    ]


def test_a_call_joins_the_same_write_on_its_way(app, shop, serve, page, agent):
    add_shop(app, shop)
    page.goto(serve(proxy := Proxy(app)))
    shop.open.clear()
    abandoned = agent.start("buy", TEA)
    wait_until(page, shop.began.is_set)
    agent.abort(abandoned)
    page.evaluate("document.addEventListener('webmcp:call', () => window.retried = true)")
    retry = agent.start("buy", TEA)
    page.wait_for_function("window.retried")
    shop.open.set()
    assert agent.finish(retry) == {"status": "ok", "input": TEA, "data": 1, "repeated": True}
    assert (len(proxy.ids), agent.call("buy", TEA)["data"]) == (1, 2)


@pytest.mark.parametrize("interruption", ["abort", "reload"])
def test_a_result_that_the_agent_missed(app, shop, serve, page, agent, interruption):
    add_shop(app, shop)
    page.goto(serve(app))
    page.evaluate("""document.addEventListener("webmcp:result", () => window.ended = true);
        document.modelContext.ontoolcancel = () => window.cancelled = true""")
    shop.open.clear()
    call = agent.start("buy", TEA)
    wait_until(page, shop.began.is_set)
    if interruption == "abort":
        agent.abort(call)
        page.wait_for_function("window.cancelled")
        shop.open.set()
        page.wait_for_function("window.ended")
    else:
        page.reload()
        shop.open.set()
    wait_until(page, lambda: agent.call("buy", TEA)["status"] == "ok")
    assert shop.sold == ["tea"]


def test_the_id_is_kept_by_a_hash_of_the_input_for_a_day(app, serve, page, agent):
    @tool(app, effect="write")
    def buy(item: str, password: str) -> None:
        """Buy an item."""

    page.clock.install()
    page.goto(serve(proxy := Proxy(app)))
    lose_a_reply(proxy, agent, {"item": "tea", "password": "hunter2"})
    stored = page.evaluate("JSON.stringify(sessionStorage)")
    assert (proxy.ids[0] in stored, "hunter2" in stored) == (True, False)

    page.clock.fast_forward("23:00:00")
    lose_a_reply(proxy, agent, {"password": "hunter2", "item": "tea"})
    lose_a_reply(proxy, agent, {"password": "hunter3", "item": "tea"})
    page.clock.fast_forward("25:00:00")
    lose_a_reply(proxy, agent, {"password": "hunter2", "item": "tea"})
    assert [proxy.ids.index(call_id) for call_id in proxy.ids] == [0, 0, 2, 3]


def test_many_refusals_do_not_push_out_an_id_in_doubt(app, shop, serve, page, agent):
    add_shop(app, shop)
    page.goto(serve(proxy := Proxy(app)))
    lose_a_reply(proxy, agent)
    page.evaluate("""async () => {
        for (let wrong = 0; wrong < 110; wrong++) await flaskWebMCP.call("buy", {wrong});
    }""")
    assert page.evaluate("JSON.parse(sessionStorage['webmcp:calls']).length") == 101
    assert (agent.call("buy", TEA)["data"], shop.sold) == (1, ["tea"])


@pytest.mark.parametrize("method", ["setItem", "getItem = Storage.prototype.setItem"])
def test_storage_that_is_full_or_refused(app, shop, serve, page, agent, method):
    add_shop(app, shop)
    page.add_init_script(f"Storage.prototype.{method} = () => {{ throw new DOMException(); }}")
    page.goto(serve(proxy := Proxy(app)))
    lose_a_reply(proxy, agent)
    assert [agent.call("buy", TEA)["data"] for _ in range(2)] == [1, 2]


@pytest.fixture
def deploy(shop, serve, page, agent, tmp_path):
    """``deploy(kind, old, new)`` changes a tool's effect while the page stays open."""

    def version(kind, effect):
        app = Flask(__name__, instance_path=str(tmp_path))
        WebMCP(app)
        add_page(app)
        add_shop(app, shop, kind, effect)
        return app

    def deploy(kind, old, new):
        proxy = Proxy(version(kind, old))
        page.goto(serve(proxy))
        agent.wait_for("buy")
        proxy.app = version(kind, new)
        return proxy

    return deploy


@pytest.mark.parametrize("kind", ["function", "view"])
def test_a_read_that_has_become_a_write(deploy, shop, page, agent, kind):
    lose_a_reply(deploy(kind, "read_only", "write"), agent)
    wait_until(page, lambda: "Changes data" in agent.tools().get("buy", {}).get("description", ""))
    assert (agent.call("buy", TEA)["status"], shop.sold) == ("ok", ["tea"])


@pytest.mark.parametrize(("kind", "old"), [("function", "read_only"), ("view", "write")])
def test_a_tool_that_has_become_consequential(deploy, shop, agent, kind, old):
    deploy(kind, old, "consequential")
    assert (agent.confirm("buy", TEA)["status"], shop.sold) == ("ok", ["tea"])


@pytest.fixture
def accounts(app, serve):
    add_login(app)
    add_page(app, "/me", "<h1>{{ current_user.id }}</h1>")
    app.add_url_rule("/me", "posted", app.view_functions["page/me"], methods=["POST"])
    tool(app, effect="write", name="sign", description="Sign.")(lambda: current_user.id)

    @tool(app, effect="write")
    def become(name: str) -> None:
        """Sign in."""
        login_user(User(name))

    return serve(app)


def test_someone_else_has_signed_in_from_another_tab(accounts, page, agent):
    page.goto(f"{accounts}/login?as=ann")
    with page.expect_navigation():
        page.evaluate("""const form = document.body.appendChild(document.createElement("form"));
            Object.assign(form, {method: "post", action: "/me#top"}).submit()""")
    agent.wait_for("sign", "become")
    page.request.get(f"{accounts}/login?as=bob")
    with page.expect_request(f"{accounts}/me") as reloaded:
        answer = agent.call("sign")
    assert (answer["status"], reloaded.value.method) == ("conflict", "GET")
    expect(page.locator("h1")).to_have_text("bob")
    assert (agent.call("sign")["data"], page.url) == ("bob", f"{accounts}/me#top")


def test_only_a_call_changes_the_pages_user(accounts, page, agent):
    page.goto(f"{accounts}/login?as=ann")
    agent.call("become", {"name": "bob"})
    assert agent.call("sign")["data"] == "bob"
    page.request.get(f"{accounts}/login?as=cat")
    page.evaluate("flaskWebMCP.refresh()")
    assert agent.call("sign")["status"] == "conflict"


def test_a_cached_page_reloads_only_once_for_a_new_user(accounts, page, agent, tmp_path):
    cache = "location = /me { proxy_cache pages; proxy_cache_valid 1m; %s proxy_pass %s; }"
    careless = "proxy_ignore_headers Vary Set-Cookie; proxy_hide_header Set-Cookie;"
    zone = "proxy_cache_path cache keys_zone=pages:1m;"
    with nginx(tmp_path, accounts, location=cache % (careless, accounts), http=zone) as url:
        page.goto(f"{url}/login?as=ann")
        page.goto(f"{url}/me")
        page.request.get(f"{url}/login?as=bob")
        with page.expect_navigation(), page.expect_event("load"):
            assert agent.call("sign")["status"] == "conflict"
        assert (agent.call("sign")["data"], page.inner_text("h1")) == ("bob", "ann")


def test_a_hanging_write_does_not_hold_the_page_for_ever(app, shop, serve, page, agent):
    add_shop(app, shop)
    add_page(app, "/next")
    tool(app, effect="read_only", name="go", description="Go.")(lambda: Result(1, navigate="/next"))
    page.goto(site := serve(app))
    shop.open.clear()
    hanging = agent.start("buy", TEA)
    wait_until(page, shop.began.is_set)
    agent.call("go")
    assert agent.finish(hanging)["status"] == "unknown_outcome"
    page.wait_for_url(f"{site}/next")

    shop.open.set()
    wait_until(page, lambda: agent.call("buy", TEA)["status"] == "ok")
    assert shop.sold == ["tea"]


def test_a_body_over_nginxs_limit(app, shop, serve, page, agent, tmp_path):
    app.config["WEBMCP_MAX_INPUT_BYTES"] = 5_000_000
    add_shop(app, shop)
    with nginx(tmp_path, serve(app)) as url:
        page.goto(url)
        answer = agent.call("buy", {"item": "x" * 1_100_000})
    assert (answer["status"], answer["retryable"], shop.sold) == ("invalid_input", False, [])


def test_a_caller_that_stops_and_still_gets_the_answer_can_write_again(
    app, shop, serve, page, agent
):
    add_shop(app, shop, effect="consequential")
    page.goto(serve(app))
    agent.wait_for("buy")
    shop.open.clear()
    page.evaluate("""() => {
        window.control = new AbortController();
        window.answer = flaskWebMCP.call("buy", {item: "tea"}, control);
    }""")
    page.click("dialog button[value=confirm]")
    wait_until(page, shop.began.is_set)
    page.evaluate("control.abort()")
    shop.open.set()
    assert page.evaluate("answer")["data"] == 1
    assert agent.confirm("buy", TEA) == {"status": "ok", "input": TEA, "data": 2}


def test_a_write_by_get_is_not_run_by_the_move_to_its_expired_page(
    app, serve, page, agent, monkeypatch
):
    votes = []

    @app.get("/vote")
    @expose(effect="write", follow=True, name="buy", description="Vote.")
    def vote():
        votes.append(1)
        return "<p>Thanks.</p>"

    monkeypatch.setattr(follow, "_SECONDS_KEPT", 0)
    page.goto(site := serve(proxy := Proxy(app)))
    lose_a_reply(proxy, agent, {})
    with page.expect_response(f"{site}/vote") as move:
        assert agent.call("buy")["repeated"] is True
    assert (move.value.status, votes, page.url) == (204, [1], f"{site}/")
    page.goto(f"{site}/vote")
    assert votes == [1, 1]


def test_the_session_names_the_pages_user_without_flask_login(app, shop, serve, page, agent):
    add_shop(app, shop)
    app.add_url_rule("/as/<name>", "enter", lambda name: session.update(user=name) or "")
    site = serve(app)
    page.request.get(f"{site}/as/ann")
    page.goto(site)
    page.request.get(f"{site}/as/bob")
    assert (agent.call("buy", TEA)["status"], shop.sold) == ("conflict", [])


@pytest.mark.parametrize("names_user", [False, True])
def test_two_users_whose_token_is_in_a_cookie(app, shop, serve, page, agent, names_user):
    def user():
        verify_jwt_in_request()
        return get_jwt_identity()

    def use_token(name):
        with app.app_context():
            cookie = {"name": "access_token_cookie", "value": create_access_token(name)}
        page.context.add_cookies([cookie | {"url": site}])

    def sign_in(name):
        use_token(name)
        page.goto(site)

    app.config.update(JWT_SECRET_KEY="k" * 32, JWT_TOKEN_LOCATION=["cookies"])
    app.config.update(JWT_COOKIE_CSRF_PROTECT=False, WEBMCP_USER=user if names_user else None)
    JWTManager(app)
    add_shop(app, shop)
    site = serve(proxy := Proxy(app))
    sign_in("ann")
    lose_a_reply(proxy, agent)
    sign_in("bob")
    answer = agent.call("buy", TEA)
    assert (answer["status"], answer.get("data"), len(shop.sold)) == ("ok", 2, 2)
    use_token("ann")
    assert (agent.call("buy", TEA)["status"], len(shop.sold)) == ("conflict", 2)
