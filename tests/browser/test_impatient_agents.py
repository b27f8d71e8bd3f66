"""Agents that stop waiting without a word, and agents that call again while the page is leaving."""

from unittest.mock import ANY

import pytest
from flask import abort, redirect, request
from playwright.sync_api import expect

from flask_webmcp import Result, expose, tool
from tests.apps import blog
from tests.apps.common import stored_posts
from tests.browser import forms_app
from tests.browser.test_confirm import CONFIRM, DIALOG, NOTICE
from tests.browser.test_retries import TEA, Proxy, add_shop, shop, wait_until  # noqa: F401
from tests.chromium import LIST_AGAIN
from tests.support import add_page, html

# ruff: noqa: F811

KINDS = pytest.mark.parametrize("kind", ["function", "view"])
HELLO = {"text": "hello"}


@pytest.fixture
def late(page):
    """``late(32)`` lets that many seconds pass in the page."""
    page.clock.install()
    return lambda seconds: page.clock.fast_forward(seconds * 1000)


@pytest.fixture
def ask(app, shop, serve, page, agent, late):
    """Open a shop, and begin a call whose dialog is open."""

    def ask(kind="function"):
        add_shop(app, shop, kind, "consequential")
        shop.proxy = Proxy(app)
        page.goto(serve(shop.proxy))
        started = agent.start("buy", TEA)
        page.wait_for_selector(DIALOG)
        return started

    return ask


@KINDS
def test_a_late_confirmation_is_the_answer_of_the_next_call(shop, page, agent, ask, late, kind):
    started = ask(kind)
    late(32)
    page.click(CONFIRM)
    first = agent.finish(started)
    again = agent.call("buy", TEA)
    assert (again["data"], again["repeated"], shop.sold) == (first["data"], True, ["tea"])
    assert "repeated" not in agent.confirm("buy", TEA)
    assert shop.sold == ["tea", "tea"]


def test_an_answer_within_25_seconds_was_heard(shop, page, agent, ask, late):
    started = ask()
    late(20)
    page.click(CONFIRM)
    agent.finish(started)
    assert (agent.confirm("buy", TEA)["data"], shop.sold) == (2, ["tea", "tea"])


def test_the_pages_own_scripts_hear_every_answer(app, shop, serve, page, agent, late):
    add_shop(app, shop, effect="consequential")
    page.goto(serve(app))
    started = page.evaluate_handle("(input) => [flaskWebMCP.call('buy', input)]", TEA)
    page.wait_for_selector(DIALOG)
    late(32)
    page.click(CONFIRM)
    started.evaluate("([answer]) => answer")
    assert agent.confirm("buy", TEA)["data"] == 2


@KINDS
def test_a_second_call_joins_the_open_dialog(shop, page, agent, ask, late, kind):
    ask(kind)
    late(31)
    second = agent.start("buy", TEA)
    late(1)
    page.click(CONFIRM)
    assert (agent.finish(second)["repeated"], page.locator(DIALOG).count()) == (True, 0)
    assert shop.sold == ["tea"]
    # The second call has heard the answer, so a third is a new write.
    assert "repeated" not in agent.confirm("buy", TEA)


def test_a_late_refusal_is_repeated_once(shop, page, agent, ask, late):
    started = ask()
    late(32)
    page.keyboard.press("Escape")
    agent.finish(started)
    again = agent.call("buy", TEA)
    assert (again["status"], again["repeated"], shop.sold) == ("declined", True, [])
    assert agent.confirm("buy", TEA)["status"] == "ok"


def test_a_slow_write(app, shop, serve, page, agent, late):
    add_shop(app, shop)
    page.goto(serve(app))
    shop.open.clear()
    started = agent.start("buy", TEA)
    wait_until(page, shop.began.is_set)
    late(32)
    shop.open.set()
    agent.finish(started)
    assert (agent.call("buy", TEA)["repeated"], shop.sold) == (True, ["tea"])


def test_a_late_deletion_is_repeated_on_the_page_that_follows(tmp_path, serve, page, agent, late):
    site = serve(app := blog.create_app(tmp_path))
    page.request.get(f"{site}/login?as=author")
    page.goto(site)
    agent.start("delete_post", {"id": 3})
    page.wait_for_selector(DIALOG)
    late(32)
    with page.expect_event("load"):
        page.click(CONFIRM)
    again = agent.call("delete_post", {"id": 3})
    assert (again["status"], again["repeated"], list(stored_posts(app))) == ("ok", True, [1, 2])


def test_the_person_is_told_that_the_dialog_timed_out(shop, page, agent, ask, late):
    started = ask()
    late(121)
    assert agent.finish(started)["status"] == "declined"
    expect(page.locator(NOTICE)).to_contain_text("timed out before you answered")
    assert (agent.confirm("buy", TEA)["status"], page.locator(NOTICE).count()) == ("ok", 0)


@KINDS
def test_a_retry_takes_the_doubt_off_the_screen(shop, page, agent, ask, kind):
    started = ask(kind)
    shop.proxy.replies_to_lose = 1
    page.click(CONFIRM)
    assert agent.finish(started)["status"] == "unknown_outcome"
    expect(page.locator(NOTICE)).to_contain_text("may or may not have been done")
    assert (agent.call("buy", TEA)["status"], page.locator(NOTICE).count()) == ("ok", 0)


def test_a_retry_that_learns_of_a_refusal_says_so(app, serve, page, agent):
    tool(app, effect="consequential", name="buy", description="Buy.")(lambda: abort(409, "Gone."))
    page.goto(serve(proxy := Proxy(app)))
    started = agent.start("buy")
    page.wait_for_selector(DIALOG)
    proxy.replies_to_lose = 1
    page.click(CONFIRM)
    assert agent.finish(started)["status"] == "unknown_outcome"
    assert agent.call("buy")["status"] == "conflict"
    expect(page.locator(NOTICE)).to_contain_text(["did not succeed.Buy.The agent was told: Gone."])


@pytest.fixture
def notes(tmp_path, serve, page, agent, late):
    """A form that an agent filled in 32 seconds ago, and that the person has edited since."""
    app = forms_app.create_app(tmp_path)
    app.site = serve(app)
    page.goto(f"{app.site}/manual")
    app.started = agent.start("note", HELLO)
    page.wait_for_selector("form[data-webmcp-filled]")
    page.fill("#author", "Me")
    late(32)
    return app


def test_a_second_call_joins_a_form_that_waits(notes, page, agent):
    page.fill("#text", "quiet")
    second = agent.start("note", HELLO)
    page.wait_for_timeout(100)
    page.click("button")
    first = agent.finish(notes.started)
    assert agent.finish(second) == first | {"repeated": True}
    assert (first["input"]["text"], len(notes.received)) == ("quiet", 1)
    agent.start("note", HELLO)
    page.wait_for_selector("form[data-webmcp-filled]")


def test_a_call_that_has_joined_a_form_outlives_the_first_callers_abort(notes, page, agent):
    second = agent.start("note", HELLO)
    page.wait_for_timeout(100)
    agent.abort(notes.started)
    page.wait_for_timeout(100)
    page.click("form[data-webmcp-filled] button")
    assert (agent.finish(second)["status"], len(notes.received)) == ("submitted", 1)


def test_a_late_submission_is_the_answer_of_the_next_call(notes, page, agent):
    with page.expect_navigation():
        page.click("button")
    again = agent.call("note", HELLO)
    assert (again["repeated"], again["input"]["author"]) == (True, "Me")
    assert (again["messages"], page.input_value("#text")) == (["Noted."], "")
    assert "earlier try, at /manual. Nothing was sent now." in again["message"]
    assert "Noted" not in page.evaluate("JSON.stringify(sessionStorage)")

    started = agent.start("note", HELLO | {"author": "Me"})
    page.click("form[data-webmcp-filled] button")
    assert ("repeated" in agent.finish(started), len(notes.received)) == (False, 2)


def test_a_late_submission_that_the_pages_script_answers(notes, page, agent):
    page.evaluate("""document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        event.respondWith({number: (window.count = (window.count ?? 0) + 1)});
    }, null""")
    page.click("button")
    agent.finish(notes.started)
    assert agent.call("note", HELLO) == {"number": 1, "repeated": True, "message": ANY}


@pytest.mark.parametrize("then", ["", "location.reload()"], ids=["stays", "reloads"])
@pytest.mark.parametrize("method", ["get", "post"])
def test_a_late_submission_that_the_pages_script_sends(tmp_path, serve, page, agent, method, then):
    app = forms_app.create_app(tmp_path)
    send = f"fetch('/order', {{method: 'POST'}}).then(() => {{ {then} }})"
    script = f"""<script>
        document.forms[0].method = '{method}';
        document.forms[0].onsubmit = (event) => {{ event.preventDefault(); {send} }};
    </script>"""
    app.order = {"controls": f"<input name=text><button>Send</button>{script}", "attributes": ""}
    page.goto(serve(app) + "/order")
    started = agent.start("order", HELLO)
    page.wait_for_selector("form[data-webmcp-filled]")
    # Playwright's clock would also move the times by which the script's request is seen.
    page.evaluate("{ const { now } = Date; Date.now = () => now() + 32000 } null")
    if then:
        with page.expect_navigation():
            page.click("button")
    else:
        page.click("button")
        agent.finish(started)
    again = agent.call("order", HELLO)
    assert (again["status"], again["repeated"], len(app.received)) == ("submitted", True, 1)


def test_a_late_submissions_answer_does_not_go_to_another_user(notes, page, agent):
    page.fill("#text", "quiet")
    page.click("button")
    agent.finish(notes.started)
    page.goto(f"{notes.site}/login?as=another")
    page.goto(f"{notes.site}/manual")
    agent.start("note", HELLO)
    page.wait_for_selector("form[data-webmcp-filled]")


@pytest.fixture
def moving(app, serve, page, gate):
    """Each tool takes the person to the next page. That of "slow" waits for ``gate``."""

    @tool(app, effect="read_only")
    def go(to: str | None = None) -> Result[int]:
        """Go."""
        return Result(1, "Found.", navigate=to)

    @app.post("/publish")
    @expose(effect="write", follow=True, description="Publish.")
    def publish():
        return redirect("/next?published")

    @app.get("/next")
    def next_page():
        if "slow" in request.args:
            gate.wait(15)
        return html("Next")

    add_page(app, "/start", '<a href="/elsewhere">Elsewhere</a><p id=end>')
    add_page(app, "/elsewhere")
    site = serve(app)
    page.goto(f"{site}/start")
    return site


@pytest.mark.parametrize("gap", [0, 100, 150, 250, 500, 1000])
@pytest.mark.parametrize(
    ("name", "input", "url"), [("go", {"to": "/next"}, "/next"), ("publish", {}, "/next?published")]
)
def test_a_call_soon_after_a_move(moving, page, agent, name, input, url, gap):
    agent.wait_for("go", "publish")
    first = page.webmcp.call_tool(name, input)
    assert (first["navigating"], first["message"].endswith(LIST_AGAIN)) == (url, True)
    page.wait_for_timeout(gap)
    second = page.webmcp.call_tool("go", {})
    assert (second["status"] in ("ok", "unavailable"), second["navigating"]) == (True, url)
    page.wait_for_url(moving + url)


def test_a_call_while_the_next_page_loads_is_answered_at_once(moving, page, agent, gate):
    # Playwright cannot reach a page that is leaving, so the page reports through the console.
    page.evaluate("""addEventListener("beforeunload", () => setTimeout(async () => {
        console.log(JSON.stringify(await flaskWebMCP.call("go")));
    }))""")
    with page.expect_console_message() as logged:
        agent.call("go", {"to": "/next?slow"})
    gate.set()
    for words in ['"unavailable"', '"retryable":true', '"navigating":"/next?slow"']:
        assert words in logged.value.text


def test_a_move_within_the_page_is_no_navigation(moving, page, agent):
    answer = agent.call("go", {"to": "#end"})
    assert ("navigating" in answer, page.url) == (False, f"{moving}/start#end")


def test_the_person_may_go_elsewhere_first_and_come_back(moving, page, agent):
    agent.call("go", {"to": "/next"})
    page.click("a")
    page.wait_for_url(f"{moving}/elsewhere")
    page.evaluate("history.back()")
    page.wait_for_timeout(1800)
    assert page.evaluate("location.pathname") == "/start"
    assert "navigating" not in agent.call("go")


@pytest.mark.parametrize("is_first", [True, False], ids=["before", "after"])
def test_a_form_that_waits_is_answered_before_the_page_leaves(
    tmp_path, serve, page, agent, is_first
):
    app = forms_app.create_app(tmp_path)
    tool(app, effect="read_only", name="go", description="Go.")(lambda: Result(1, navigate="/auto"))
    page.goto(serve(app) + "/manual")
    if not is_first:
        agent.call("go")
    started = agent.start("note", HELLO)
    if is_first:
        page.wait_for_selector("form[data-webmcp-filled]")
        agent.call("go")
    answer = agent.finish(started)
    assert (answer["status"], answer["navigating"], app.received) == ("cancelled", "/auto", [])


def test_a_click_just_after_the_form_was_emptied_for_a_move_sends_nothing(
    tmp_path, serve, page, agent
):
    app = forms_app.create_app(tmp_path)
    app.order = {"controls": "<input name=text><button>Send</button>", "attributes": ""}
    tool(app, effect="read_only", name="go", description="Go.")(lambda: Result(1, navigate="/auto"))
    page.goto(serve(app) + "/order")
    agent.start("order", HELLO)
    page.wait_for_selector("form[data-webmcp-filled]")
    button = page.locator("button").bounding_box()
    agent.call("go")
    page.mouse.click(button["x"] + 5, button["y"] + 5)
    page.wait_for_url("**/auto")
    assert app.received == []
