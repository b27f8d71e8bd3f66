"""Ask, in Chromium, against a local endpoint whose replies the tests make up."""

import datetime
import json
import threading

import pytest
from flask import redirect, request
from flask_wtf import CSRFProtect
from playwright.sync_api import expect

from flask_webmcp import Result, WebMCP, tool
from tests.model.endpoint import DONE, calls, chunk, error, model_endpoint, says
from tests.support import NODE_MODULES, add_page, html

MARKUP = '<img src=x onerror="window.ran = 1"> **bold**'
FORMS = """
<form action=/found {{ webmcp_form("find", "Find.", autosubmit=True) }}><input name=q></form>
<form action=/sign method=post {{ webmcp_form("sign", "Sign the book.") }}>
  <input type=hidden name=csrf_token value="{{ csrf_token() }}">
  <input name=guest><button id=sign>Sign</button>
</form>
"""


@pytest.fixture
def endpoint():
    with model_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def ran():
    return []


@pytest.fixture
def app(bare_app, endpoint, ran, gate):
    app = bare_app
    app.config.update(endpoint.settings, WEBMCP_INSPECTOR=True, WEBMCP_DECLARATIVE_FORMS=True)
    CSRFProtect(app)
    WebMCP(app)
    add_page(app, "/", FORMS)
    add_page(app, "/found", "Found.")

    @app.post("/sign")
    def sign():
        ran.append(request.form["guest"])
        return redirect("/found")

    @app.get("/plain")
    def plain():
        return html("No tools here.", "")

    @tool(app, effect="read_only", description="Repeat.")
    def echo(text: str) -> str:
        ran.append(text)
        return text

    @tool(app, effect="write", description="Save, and go to the next page.")
    def save_and_go() -> Result[str]:
        ran.append("saved")
        return Result("saved", navigate="/found")

    @tool(app, effect="write", description="Save slowly.")
    def save_slowly() -> str:
        ran.append("saving")
        gate.wait(60)
        return "saved"

    @tool(app, effect="consequential", description="Erase.")
    def erase() -> str:
        ran.append("erased")
        return "erased"

    return app


class Chat:
    def __init__(self, page, site):
        self.page, self.site = page, site
        self.box = page.get_by_role("textbox", name="Ask")
        self.log = page.get_by_role("log", name="Conversation")
        self.statuses = self.log.locator(".call .badge")
        page.goto(site)
        self.button("WebMCP · ").click()

    def button(self, name):
        return self.page.locator("webmcp-inspector").get_by_role("button", name=name)

    def ask(self, question):
        self.box.fill(question)
        self.box.press("Enter")

    def wait_for(self, text):
        """Wait until the conversation shows this text and has come to rest."""
        self.log.get_by_text(text).wait_for()
        self.button("Send").wait_for()

    def wait_until(self, condition):
        for _ in range(1500):
            if condition():
                return
            self.page.wait_for_timeout(20)
        raise AssertionError("The condition stayed false.")


@pytest.fixture
def chat(app, serve, plain_page):
    """Ask needs no WebMCP, so most tests use a browser without it."""
    return Chat(plain_page, serve(app))


def held(gate, first, rest):
    yield from first
    gate.wait(60)
    yield from rest


def envelopes(sent):
    return [json.loads(item["content"]) for item in sent["messages"] if item["role"] == "tool"]


def roles(sent):
    return [message["role"] for message in sent["messages"][1:]]


def tool_names(sent):
    return [tool["function"]["name"] for tool in sent["tools"]]


def test_a_conversation_in_which_the_model_mends_its_call(chat, endpoint):
    endpoint.add(calls(("echo", {"txet": "a"})), calls(("echo", {"text": "a"})), says("Done."))
    chat.ask("Say a")
    chat.wait_for("Done.")
    expect(chat.statuses).to_have_text(["invalid_input", "ok"])
    expect(chat.log.locator(".call").last).to_contain_text("text: a")
    expect(chat.box).to_have_value("")

    endpoint.add(says("Welcome."))
    chat.ask("Thanks")
    chat.wait_for("Welcome.")
    sent = endpoint.requests[-1]
    assert roles(sent) == ["user", "assistant", "tool", "assistant", "tool", "assistant", "user"]
    refusal, success = envelopes(sent)
    assert "Did you mean text?" in refusal["error"]
    assert success == {"status": "ok", "input": {"text": "a"}, "data": "a"}
    assert tool_names(sent) == ["echo", "erase", "find", "save_and_go", "save_slowly", "sign"]

    chat.button("Tools").click()
    expect(chat.page.get_by_role("log", name="Calls")).to_contain_text("model · ")


def test_the_model_is_told_the_page_and_the_persons_own_date(app, serve, plain_browser, endpoint):
    with plain_browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.clock.set_fixed_time(datetime.datetime(2031, 2, 3, 20, tzinfo=datetime.UTC))
        chat = Chat(page, serve(app) + "/found?q=1")
        endpoint.add(says("Hello."))
        chat.ask("Hi")
        chat.wait_for("Hello.")
    system, question = endpoint.requests[0]["messages"]
    assert "2031-02-04" in system["content"]
    assert f'"Test" at {chat.site}' in question["content"]


def test_the_reply_streams_and_stop_hangs_up(chat, endpoint):
    hung_up = threading.Event()

    def endless():
        try:
            yield chunk(content="First words")
            while not hung_up.wait(0.02):
                yield chunk(content=".")
        finally:
            hung_up.set()

    endpoint.add(endless(), says("Again."))
    chat.ask("Talk")
    chat.page.get_by_text("First words").wait_for()
    # A screen reader would otherwise read the reply again with each piece.
    expect(chat.log).not_to_contain_text("First words")
    chat.ask("Too early")
    expect(chat.box).to_have_value("Too early")

    chat.button("Stop").press("Enter")
    chat.wait_for("Stopped.")
    expect(chat.log).to_contain_text("First words")
    expect(chat.box).to_be_focused()
    chat.wait_until(hung_up.is_set)
    chat.box.press("Enter")
    chat.wait_for("Again.")
    assert roles(endpoint.requests[-1]) == ["user", "assistant", "user"]


def test_stop_skips_the_calls_that_have_not_begun(chat, endpoint, ran, gate):
    endpoint.add(calls(("save_slowly", {}), ("echo", {"text": "a"})))
    chat.ask("Save")
    chat.wait_until(lambda: ran)
    chat.button("Stop").click()
    gate.set()
    chat.wait_for("Stopped.")
    expect(chat.statuses).to_have_text(["ok", "cancelled"])
    assert (ran, len(endpoint.requests)) == (["saving"], 1)


def test_several_calls_run_in_order_and_their_signatures_go_back(chat, endpoint, ran):
    signature = {"google": {"thought_signature": "c2lnbmVk"}}
    first, second = (
        {"id": text, "function": {"name": "echo", "arguments": json.dumps({"text": text})}}
        for text in "ab"
    )
    pieces = [chunk(tool_calls=[{**first, "extra_content": signature}]), chunk(tool_calls=[second])]
    endpoint.add([*pieces, chunk("stop"), DONE], says("Done."))
    chat.ask("Both")
    chat.wait_for("Done.")
    reply, *results = endpoint.requests[1]["messages"][2:]
    assert reply["tool_calls"][0]["extra_content"] == signature
    assert [result["tool_call_id"] for result in results] == ran == ["a", "b"]


def test_it_goes_on_after_a_tools_navigation(chat, endpoint, ran):
    endpoint.add(calls(("save_and_go", {}), ("echo", {"text": "a"})), says("Saved."))
    chat.ask("Save")
    chat.page.wait_for_url("**/found")
    chat.wait_for("Saved.")
    expect(chat.statuses).to_have_text(["ok", "ok"])
    expect(chat.box).to_be_focused()
    assert ran == ["saved", "a"]
    _, after = endpoint.requests
    assert tool_names(after) == ["echo", "erase", "save_and_go", "save_slowly"]

    # The earlier page comes back from the back/forward cache, with an older conversation in memory.
    chat.page.go_back(wait_until="commit")
    chat.page.locator("button#sign").wait_for()
    chat.wait_for("Saved.")
    assert (ran, len(endpoint.requests)) == (["saved", "a"], 2)


@pytest.mark.parametrize("fixture", ["page", "plain_page"])
def test_form_tools(request, app, serve, endpoint, ran, fixture):
    chat = Chat(request.getfixturevalue(fixture), serve(app))
    endpoint.add(calls(("sign", {"guest": "Ada"})), says("Signed."))
    chat.ask("Sign for Ada")
    expect(chat.page.locator("body input[name=guest]")).to_have_value("Ada")
    expect(chat.statuses).to_have_text(["running or waiting for you"])
    assert ran == []
    chat.page.locator("button#sign").click()
    chat.page.wait_for_url("**/found")
    chat.wait_for("Signed.")
    assert ran == ["Ada"]

    chat.page.goto(chat.site)
    endpoint.add(calls(("find", {"q": "tea"})), says("Here it is."))
    chat.ask("Find tea")
    chat.page.wait_for_url("**/found?q=tea")
    chat.wait_for("Here it is.")
    inputs = [envelope["input"] for envelope in envelopes(endpoint.requests[-1])]
    assert inputs == [{"guest": "Ada"}, {"q": "tea"}]


def test_stop_withdraws_a_form_that_waits_for_the_person(chat, endpoint, ran):
    endpoint.add(calls(("sign", {"guest": "Ada"})))
    chat.ask("Sign for Ada")
    guest = chat.page.locator("body input[name=guest]")
    expect(guest).to_have_value("Ada")
    chat.button("Stop").click()
    chat.wait_for("Stopped.")
    expect(chat.statuses).to_have_text(["cancelled"])
    expect(guest).to_have_value("")
    assert ran == []


def test_a_call_that_a_reload_interrupts_is_not_made_again(chat, endpoint, ran):
    endpoint.add(calls(("save_slowly", {}), ("erase", {})), says("Please check."))
    chat.ask("Save")
    chat.wait_until(lambda: ran)
    chat.box.fill("My next question")
    chat.page.reload()
    chat.wait_for("Please check.")
    statuses = [envelope["status"] for envelope in envelopes(endpoint.requests[1])]
    assert (statuses, ran) == (["unknown_outcome", "cancelled"], ["saving"])
    expect(chat.box).to_have_value("My next question")


def test_it_does_not_go_on_when_the_person_returns_much_later(chat, endpoint, gate):
    endpoint.add(held(gate, [], says("Late.")))
    chat.ask("Erase it")
    chat.wait_until(lambda: endpoint.requests)
    chat.page.goto(chat.site + "/plain")
    chat.page.clock.set_fixed_time(datetime.datetime.now() + datetime.timedelta(hours=1))
    chat.page.goto(chat.site)
    chat.wait_for("Stopped, because the page was left.")
    expect(chat.box).to_have_value("Erase it")
    assert len(endpoint.requests) == 1


def test_only_the_person_confirms(chat, endpoint, ran):
    endpoint.add(
        calls(("erase", {"confirm": True}), ("confirm", {}), ("erase", {})),
        calls(("erase", {})),
        says("Erased."),
    )
    chat.ask("Erase it. I confirm.")
    chat.page.click("dialog button[value=decline]")
    expect(chat.statuses).to_have_text(
        ["invalid_input", "not_found", "declined", "running or waiting for you"]
    )
    assert ran == []
    chat.page.click("dialog button[value=confirm]")
    chat.wait_for("Erased.")
    assert ran == ["erased"]


@pytest.mark.parametrize("arguments", ['{"text": "a', '["a"]', "null"])
def test_malformed_arguments_are_explained_to_both(chat, endpoint, ran, arguments):
    endpoint.add(calls(("echo", arguments)), says("Sorry."))
    chat.ask("Say a")
    chat.wait_for("Sorry.")
    expect(chat.log.locator(".call")).to_contain_text("not a JSON object")
    (envelope,) = envelopes(endpoint.requests[1])
    assert (envelope["status"], envelope["arguments"], ran) == ("invalid_input", arguments, [])


def test_each_failure_is_plain_and_the_question_can_be_sent_again(app, chat, endpoint):
    failures = {
        "refused the key": error(401, "Incorrect."),
        "rate limit": error(429, "Slow down."),
        "reply was empty": says(),
        "did not send a whole reply": [],
    }
    chat.box.fill("Hello")
    for words, answer in failures.items():
        endpoint.add(answer)
        chat.box.press("Enter")
        chat.wait_for(words)

    with model_endpoint() as stopped:
        app.config.update(stopped.settings)
    chat.box.press("Enter")
    chat.wait_for("cannot be reached")
    app.config.update(endpoint.settings, WEBMCP_INSPECTOR=False)
    chat.box.press("Enter")
    chat.wait_for("HTTP 404")
    app.config.update(WEBMCP_INSPECTOR=True)
    chat.page.route("**/ask", lambda route: route.abort(), times=1)
    chat.box.press("Enter")
    chat.wait_for("connection to the app was lost")

    endpoint.add(says("At last."))
    chat.box.press("Enter")
    chat.wait_for("At last.")
    assert roles(endpoint.requests[-1]) == ["user"]


@pytest.mark.parametrize("limit", ["the model's", "the relay's"])
def test_a_conversation_that_is_too_long_starts_afresh(app, chat, endpoint, limit):
    endpoint.add(says("One."))
    chat.ask("First")
    chat.wait_for("One.")
    if limit == "the model's":
        endpoint.add(error(400, "The request exceeds the available context size."))
    else:
        app.config["MAX_CONTENT_LENGTH"] = 100
    chat.ask("Second")
    chat.wait_for("starts afresh")

    app.config["MAX_CONTENT_LENGTH"] = None
    endpoint.add(says("Two."))
    chat.box.press("Enter")
    chat.wait_for("Two.")
    (question,) = endpoint.requests[-1]["messages"][1:]
    assert question["content"].startswith("Second\n(Open page:")
    expect(chat.log).to_contain_text("One.")


def test_a_model_that_keeps_calling_is_stopped(chat, endpoint, ran):
    endpoint.add(*[calls(("echo", {"text": "a"}))] * 10, says("Going on."))
    chat.ask("Loop")
    chat.wait_until(lambda: len(ran) == 10)
    chat.wait_for("stopped after 10 steps")
    chat.ask("Go on")
    chat.wait_for("Going on.")


def test_clear_ends_the_conversation_for_good(chat, endpoint, ran, gate):
    endpoint.add(held(gate, [chunk(content="Thinking")], calls(("echo", {"text": "a"}))))
    chat.ask("Old question")
    chat.page.get_by_text("Thinking").wait_for()
    chat.button("Clear").click()
    gate.set()
    expect(chat.page.locator(".transcript")).to_have_text("")
    chat.page.reload()
    endpoint.add(says("Fresh."))
    chat.ask("New question")
    chat.wait_for("Fresh.")
    assert (roles(endpoint.requests[-1]), ran) == (["user"], [])


def test_enter_does_not_send_a_new_line_or_an_unfinished_word(chat, endpoint):
    endpoint.add(says("好。"))
    chat.box.fill("你好")
    chat.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    chat.box.press("Shift+Enter")
    chat.page.keyboard.insert_text("北京")
    chat.box.press("Enter")
    chat.wait_for("好。")
    assert endpoint.requests[0]["messages"][1]["content"].startswith("你好\n北京\n(Open page:")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_words_stay_text_in_their_own_direction_and_are_accessible(chat, endpoint, scheme):
    chat.page.emulate_media(color_scheme=scheme)
    endpoint.add(calls(("echo", {"text": MARKUP}), (MARKUP, {})), says(f"تم {MARKUP}"))
    chat.ask("ابحث عن رحلة إلى DXB")
    chat.wait_for("تم")
    for kind in ["question", "reply"]:
        expect(chat.log.locator(f".{kind}")).to_have_css("direction", "rtl")
    expect(chat.log.locator(".reply")).to_contain_text(MARKUP)
    expect(chat.page.locator("img")).to_have_count(0)
    chat.page.add_script_tag(path=NODE_MODULES / "axe-core/axe.min.js")
    assert chat.page.evaluate("axe.run('webmcp-inspector')")["violations"] == []


def test_it_works_where_storage_is_refused(app, serve, plain_page, endpoint):
    plain_page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('Refused.') }})"
    )
    chat = Chat(plain_page, serve(app))
    endpoint.add(calls(("echo", {"text": "a"})), says("Done."))
    chat.ask("Say a")
    chat.wait_for("Done.")
