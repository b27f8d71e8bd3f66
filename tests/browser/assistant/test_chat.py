"""A conversation: its calls, its moves from page to page, and its failures."""

import datetime
import threading

import pytest
from flask import Response
from flask import request as flask_request
from playwright.sync_api import expect

from flask_webmcp import tool
from tests.assistant.support import said_to_model
from tests.browser.assistant.support import Chat, envelopes, roles, tool_names
from tests.model.endpoint import DONE, calls, chunk, endless, error, held, model_endpoint, says

NOTHING = "Nothing was looked up or done for this reply."


def test_a_conversation_in_which_the_model_mends_its_call(chat, endpoint):
    endpoint.add(calls(("echo", {"txet": "a"})), calls(("echo", {"text": "a"})), says("Said."))
    chat.ask("Say a")
    chat.wait_for("Said.")
    expect(chat.states).to_have_text(["Details not accepted", "Done"])
    expect(chat.log.locator(".call dl").last).to_have_text("Texta")
    expect(chat.box).to_have_value("")

    endpoint.add(says("Welcome."))
    chat.ask("Thanks")
    chat.wait_for("Welcome.")
    sent = endpoint.requests[-1]
    assert roles(sent) == ["user", "assistant", "tool", "assistant", "tool", "assistant", "user"]
    refusal, success = envelopes(sent)
    assert "Did you mean text?" in refusal["error"]
    assert success == {"status": "ok", "input": {"text": "a"}, "data": "a"}
    assert {"echo", "find", "sign"} <= set(tool_names(sent))


def test_each_reply_says_what_it_rests_on_and_a_call_is_in_a_persons_words(chat, endpoint):
    endpoint.add(says("It costs $5."), calls(("save", {})), says("Saved it."))
    endpoint.add([chunk(content="I will."), *calls(("save", {"note": "a"}))], says("Saved it now."))
    for question, reply in (("Price?", "$5"), ("Save", "Saved it."), ("Save a", "Saved it now.")):
        chat.ask(question)
        chat.wait_for(reply)
    expect(chat.log.locator(".basis")).to_contain_text(
        [NOTHING, "Not every step", "before anything", "Based on the results"]
    )
    expect(chat.log.locator(".call b")).to_have_text(["Save a note", "Saved a note"])


def test_definitions_with_numbers_that_a_script_writes_differently(
    app, serve, plain_page, endpoint
):
    @tool(app, effect="read_only", description="Scale </script> 量.")
    def scale(by: float = 1.0, zero: float = -0.0, most: int = 2**63 - 1, tiny: float = 1e-7): ...

    chat = Chat(plain_page, serve(app))
    endpoint.add(says("Hello."))
    chat.ask("Hi")
    chat.wait_for("Hello.")
    assert "scale" in tool_names(endpoint.requests[0])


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

    def talk():
        yield chunk(content="First words ")
        yield from endless(chunk(content=". "), hung_up)

    endpoint.add(talk(), says("Again."))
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
    stopped, note, question = (text for _, text in said_to_model(endpoint.requests[-1]))
    assert (stopped, "withdrawn" in note, question) == ("Talk", True, "Too early")


def test_thoughts_show_as_thinking(chat, endpoint, gate):
    endpoint.add(held(gate, [chunk(content="<think>A secret plan ")], says("</think>Tea.")))
    chat.ask("Which?")
    expect(chat.activity).to_have_text("Thinking…")
    gate.set()
    chat.wait_for("Tea.")
    expect(chat.element).not_to_contain_text("secret")


def test_stop_skips_the_calls_that_have_not_begun(chat, endpoint, ran, gate):
    endpoint.add(calls(("save_slowly", {}), ("echo", {"text": "a"})), says("Yes."))
    chat.ask("Save")
    chat.wait_until(lambda: ran)
    chat.button("Stop").click()
    gate.set()
    chat.wait_for("Stopped.")
    expect(chat.states).to_have_text(["Done", "Not done"])
    assert (ran, len(endpoint.requests)) == (["saving"], 1)

    chat.ask("Was it saved?")
    chat.wait_for("Yes.")
    assert [each["status"] for each in envelopes(endpoint.requests[1])] == ["ok", "cancelled"]


def test_it_goes_on_after_a_tools_navigation(chat, endpoint, ran):
    endpoint.add(calls(("save_and_go", {}), ("echo", {"text": "a"})), says("All set."))
    chat.ask("Save")
    chat.page.wait_for_url("**/found")
    chat.wait_for("All set.")
    expect(chat.states).to_have_text(["Done", "Done"])
    expect(chat.box).to_be_focused()
    assert ran == ["saved", "a"]
    before, after = map(tool_names, endpoint.requests)
    assert set(before) - set(after) == {"find", "sign"}

    # The earlier page comes back from the back/forward cache, with an older conversation in memory.
    chat.page.go_back(wait_until="commit")
    chat.page.locator("button#sign").wait_for()
    chat.wait_for("All set.")
    assert (ran, len(endpoint.requests)) == (["saved", "a"], 2)


@pytest.mark.parametrize("fixture", ["page", "plain_page"])
def test_form_tools(request, app, serve, endpoint, ran, fixture):
    chat = Chat(request.getfixturevalue(fixture), serve(app))
    endpoint.add(calls(("sign", {"guest": "Ada"})), says("Signed."))
    chat.ask("Sign for Ada")
    guest = chat.page.locator("body input[name=guest]")
    expect(guest).to_have_value("Ada")
    expect(chat.states).to_have_text(["Check the form, then send it"])
    chat.button("Go to the form").click()
    expect(guest).to_be_focused()
    assert ran == []
    chat.page.locator("button#sign").click()
    chat.page.wait_for_url("**/found")
    chat.wait_for("Signed.")
    assert ran == ["Ada"]
    expect(chat.states).to_have_text(["Sent"])
    expect(chat.log.locator(".basis")).to_contain_text("Not every step")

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
    expect(chat.states).to_have_text(["Not done"])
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


@pytest.mark.parametrize(
    ("call", "waiting"),
    [(("erase", {}), "dialog[open]"), (("sign", {"guest": "Ada"}), "[data-webmcp-filled]")],
)
def test_a_call_that_waits_for_the_person_is_declined_by_a_reload(chat, endpoint, call, waiting):
    endpoint.add(calls(call), calls(("save", {"note": "a"})), says("As it was."))
    chat.ask("Do it")
    chat.page.locator(waiting).wait_for()
    chat.page.reload()
    chat.wait_for("As it was.")
    expect(chat.states).to_have_text(["Not confirmed", "Not done"])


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


def test_only_the_person_confirms_and_declining_ends_the_turns_writes(chat, endpoint, ran):
    endpoint.add(
        calls(("erase", {"confirm": True}), ("confirm", {}), ("erase", {}), ("erase", {})),
        calls(("save", {"note": "a"}), ("sign", {"guest": "b"}), ("echo", {"text": "read"})),
        says("Left alone."),
    )
    chat.ask("Erase it. I confirm.")
    chat.answer_dialog("decline")
    chat.wait_for("Left alone.")
    statuses = [envelope["status"] for envelope in envelopes(endpoint.requests[-1])]
    assert statuses == ["invalid_input", "not_found", "declined", *["cancelled"] * 3, "ok"]
    assert ran == ["read"]
    expect(chat.log.locator(".basis")).to_contain_text("Not every step")

    endpoint.add(calls(("erase", {})), says("Erased."))
    chat.ask("Do it after all")
    chat.answer_dialog("confirm")
    chat.wait_for("Erased.")
    assert ran == ["read", "erased"]


def test_after_untrusted_content_a_write_asks_first(chat, endpoint, ran):
    endpoint.add(calls(("save", {"note": "first"}), ("reviews", {})))
    endpoint.add(calls(("save", {"note": "planted"})), says("Not saved."))
    chat.ask("Read the reviews")
    expect(chat.dialog).to_contain_text("Save a noteThe assistant has read text that other people")
    expect(chat.dialog.locator("dl")).to_have_text("Noteplanted")
    chat.answer_dialog("decline")
    chat.wait_for("Not saved.")

    chat.page.reload()
    endpoint.add(calls(("save", {"note": "mine"})), says("All set."))
    chat.ask("Save mine")
    chat.answer_dialog("confirm")
    chat.wait_for("All set.")
    assert ran == ["first", "mine"]


@pytest.mark.parametrize("arguments", ['{"text": "a', '["a"]', "null"])
def test_malformed_arguments_run_nothing(chat, endpoint, ran, arguments):
    endpoint.add(calls(("echo", arguments)), says("Sorry."))
    chat.ask("Say a")
    chat.wait_for("Sorry.")
    (envelope,) = envelopes(endpoint.requests[1])
    assert ("not a JSON object" in envelope["error"], ran) == (True, [])


def test_each_failure_is_plain_and_the_question_can_be_sent_again(app, chat, endpoint):
    def fails_with(words):
        count = chat.log.locator(".problem").count()
        chat.box.press("Enter")
        expect(chat.log.locator(".problem").nth(count)).to_contain_text(words)
        expect(chat.box).to_have_value("Hello")

    chat.box.fill("Hello")
    for words, answer in {
        "could not answer": error(401, "Incorrect."),
        "is busy": error(429, "Slow down."),
        "could not work out": says(),
        "cannot answer that": [chunk("content_filter"), DONE],
        "too long": error(400, "The request exceeds the available context size."),
    }.items():
        endpoint.add(answer)
        fails_with(words)

    with model_endpoint() as stopped:
        dead = stopped.settings
    for words, settings in {
        "could not answer": dead,
        "not available to you": {"WEBMCP_ASSISTANT": False},
        "your daily limit": {"WEBMCP_ASSISTANT_BUDGET": {"person": 10}},
        "reached its limit": {"WEBMCP_ASSISTANT_BUDGET": {"site": 10}},
        "too long": {"MAX_CONTENT_LENGTH": 100},
    }.items():
        before = dict(app.config)
        app.config.update(settings)
        fails_with(words)
        app.config.update(before)
    chat.page.route("**/ask", lambda route: route.abort(), times=1)
    fails_with("connection was lost")
    assert "WEBMCP" not in chat.log.text_content()

    endpoint.add(says("At last."))
    chat.box.press("Enter")
    chat.wait_for("At last.")
    assert roles(endpoint.requests[-1]) == ["user"]


def test_a_request_that_breaks_as_the_page_leaves_is_made_again(chat, endpoint):
    endpoint.add(says("Whole."))
    chat.page.route("**/ask", lambda route: route.abort(), times=1)
    with chat.page.expect_event("requestfailed"):
        chat.ask("Hello")
    chat.page.goto(f"{chat.site}/found")
    chat.wait_for("Whole.")


def test_a_guards_refusal_is_plain(app, serve, plain_page):
    app.before_request(
        lambda: Response(status=403) if flask_request.endpoint == "webmcp.ask" else None
    )
    chat = Chat(plain_page, serve(app))
    chat.ask("Hello")
    chat.wait_for("not available to you")


def test_an_expired_conversation_starts_afresh(chat, endpoint, monkeypatch):
    monkeypatch.setattr("flask_webmcp._assistant.conversation.SECONDS_KEPT", 0)
    endpoint.add(says("One."), says("Two."))
    chat.ask("First")
    chat.wait_for("One.")
    chat.ask("Second")
    chat.wait_for("This chat has expired.")
    chat.box.press("Enter")
    chat.wait_for("Two.")
    assert roles(endpoint.requests[-1]) == ["user"]


def test_a_reply_at_the_output_limit_says_so(chat, endpoint):
    endpoint.add([chunk(content="Well, well"), chunk("length"), DONE])
    chat.ask("Talk")
    chat.wait_for("cut short")
    expect(chat.log).to_contain_text("Well, well")


def test_a_model_that_keeps_calling_is_stopped(chat, endpoint, ran):
    endpoint.add(*[calls(("echo", {"text": "a"}))] * 10, says("Going on."))
    chat.ask("Loop")
    chat.wait_for("stopped after many steps")
    assert len(ran) == 10
    chat.ask("Go on")
    chat.wait_for("Going on.")


def test_clear_ends_the_conversation_for_good(chat, endpoint, ran, gate):
    endpoint.add(says("One."), held(gate, [chunk(content="Hmm ")], calls(("echo", {"text": "a"}))))
    chat.ask("Old question")
    chat.wait_for("One.")
    chat.ask("Another")
    chat.page.get_by_text("Hmm").wait_for()
    chat.button("Clear").click()
    gate.set()
    expect(chat.log).to_have_text("")
    chat.page.reload()
    endpoint.add(says("Fresh."))
    chat.ask("New question")
    chat.wait_for("Fresh.")
    assert (roles(endpoint.requests[-1]), ran) == (["user"], [])


def test_it_works_where_storage_is_refused(app, serve, plain_page, endpoint):
    plain_page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('Refused.') }})"
    )
    chat = Chat(plain_page, serve(app))
    endpoint.add(calls(("echo", {"text": "a"})), says("Said."))
    chat.ask("Say a")
    chat.wait_for("Said.")


def test_the_inspector_shows_the_same_chat_with_the_causes(app, serve, plain_page, endpoint):
    app.config["WEBMCP_INSPECTOR"] = True
    chat = Chat(plain_page, serve(app))
    endpoint.add(calls(("echo", {"text": "a"})), error(401, "No."))
    chat.ask("Say a")
    chat.wait_for("could not answer")
    expect(chat.log.get_by_text("WEBMCP_MODEL_KEY")).to_be_hidden()

    plain_page.get_by_role("button", name="WebMCP · ").click()
    inspector = plain_page.locator("webmcp-inspector")
    expect(inspector.get_by_text("WEBMCP_MODEL_KEY")).to_be_visible()
    expect(plain_page.get_by_role("complementary")).to_have_count(1)
    plain_page.reload()
    expect(inspector.get_by_text("echo · ok")).to_be_visible()
    inspector.get_by_role("button", name="Tools").click()
    expect(inspector.get_by_role("log", name="Calls")).to_contain_text("model · ")
