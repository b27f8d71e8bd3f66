"""Typing, pressing and speaking. Speech is tested with stand-ins for the browser's own APIs."""

import pytest
from playwright.sync_api import expect

from tests.browser.assistant.support import Chat
from tests.model.endpoint import calls, chunk, held, says
from tests.support import add_page

SENTENCE = "and then a few more words for it"
STAND_INS = """
window.SpeechRecognition = class {
  start() { window.listening = this; }
  stop() { this.onend?.(); }
  abort() { window.listening = null; }
};
window.hear = (...said) => listening.onresult({results: said.map((transcript) => [{transcript}])});
window.spoken = [];
speechSynthesis.speak = ({text, lang}) => spoken.push([lang, text]);
speechSynthesis.cancel = () => spoken.push("cancelled");
"""


@pytest.mark.parametrize("fixture", ["page", "plain_page"])
def test_typing_on_does_not_send_a_form(request, app, serve, endpoint, ran, fixture):
    chat = Chat(request.getfixturevalue(fixture), serve(app))
    endpoint.add(calls(("sign", {"guest": "Ada"})))
    chat.ask("Sign for Ada")
    expect(chat.page.locator("body input[name=guest]")).to_have_value("Ada")
    chat.page.keyboard.type(SENTENCE)
    expect(chat.box).to_have_value(SENTENCE)
    assert ran == []


def test_typing_in_the_chat_is_not_taken_for_a_review_of_the_form(app, serve, plain_page, endpoint):
    form = """<form action=/found {{ webmcp_form("pick", "Pick.") }}><input name=q><button>Go"""
    add_page(app, "/pick", form)
    chat = Chat(plain_page, serve(app) + "/pick")
    endpoint.add(calls(("pick", {"q": "a"})))
    chat.ask("Pick a")
    expect(plain_page.locator("body input")).to_have_value("a")
    plain_page.keyboard.type("hm")
    # A page's script may submit a moment after a field has changed.
    plain_page.evaluate("document.forms[0].requestSubmit()")
    chat.button("Stop").click()
    chat.wait_for("Stopped.")
    expect(chat.states).to_have_text(["Not done"])


def test_a_dialog_waits_for_a_pause_and_keys_then_press_nothing(chat, endpoint, ran):
    endpoint.add(calls(("erase", {})), says("Erased."))
    chat.ask("Erase it")
    chat.page.keyboard.type(SENTENCE, delay=100)
    expect(chat.box).to_have_value(SENTENCE)
    expect(chat.dialog).to_be_focused()
    chat.page.keyboard.type("a b \n")
    expect(chat.dialog).to_be_visible()

    for key in ("Tab", "Tab", "Enter"):
        chat.page.keyboard.press(key)
    chat.wait_for("Erased.")
    expect(chat.box).to_be_focused()
    assert ran == ["erased"]


def test_the_page_does_not_leave_while_the_person_types(chat, endpoint):
    endpoint.add(calls(("save_and_go", {})), says("All set."))
    chat.ask("Save")
    chat.page.keyboard.type(SENTENCE, delay=60)
    chat.page.wait_for_url("**/found")
    chat.wait_for("All set.")
    expect(chat.box).to_have_value(SENTENCE)
    expect(chat.box).to_be_focused()


def test_a_double_click_on_send_sends_once(chat, endpoint):
    endpoint.add(says("Once."))
    chat.box.fill("Hello")
    chat.button("Send").dblclick(delay=30)
    chat.wait_for("Once.")
    assert len(endpoint.requests) == 1


def test_enter_does_not_send_a_new_line_or_an_unfinished_word(chat, endpoint):
    endpoint.add(says("好。"))
    chat.box.fill("你好")
    chat.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    chat.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    chat.box.press("Shift+Enter")
    chat.page.keyboard.insert_text("北京")
    chat.box.press("Enter")
    chat.wait_for("好。")
    assert endpoint.requests[0]["messages"][1]["content"].startswith("你好\n北京\n(Open page:")


def test_the_first_tab_reaches_it_and_escape_gives_the_focus_back(app, serve, plain_page):
    plain_page.goto(serve(app))
    opener = plain_page.get_by_role("button", name="Assistant")
    opener.wait_for()
    plain_page.keyboard.press("Tab")
    plain_page.keyboard.press("Enter")
    expect(plain_page.get_by_role("textbox", name="Ask")).to_be_focused()
    plain_page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_an_example_is_offered_in_an_empty_chat(app, serve, plain_page, endpoint):
    app.config["WEBMCP_ASSISTANT_EXAMPLES"] = ["Find <b>tea</b>"]
    chat = Chat(plain_page, serve(app))
    endpoint.add(says("Found."))
    chat.button("Find <b>tea</b>").dblclick()
    chat.wait_for("Found.")
    expect(chat.button("Find")).to_be_hidden()
    assert len(endpoint.requests) == 1


def test_it_follows_the_end_unless_the_person_has_scrolled_up(chat, endpoint, gate):
    lines = "line\n\n" * 80
    endpoint.add(held(gate, [chunk(content=f"{lines}Half ")], says(f"{lines}End.")))
    chat.ask("Talk")
    expect(chat.element.get_by_text("Half")).to_be_in_viewport()
    transcript = chat.element.locator(".transcript")
    transcript.hover()
    chat.page.mouse.wheel(0, -10_000)
    expect(chat.element.get_by_text("Talk")).to_be_in_viewport()
    gate.set()
    chat.wait_for("End.")
    expect(chat.element.get_by_text("Talk")).to_be_in_viewport()

    endpoint.add(says("Last."))
    chat.ask("More")
    expect(chat.log.get_by_text("Last.")).to_be_in_viewport()


def test_what_is_said_goes_into_the_box(app, serve, plain_page, endpoint):
    plain_page.add_init_script(STAND_INS)
    chat = Chat(plain_page, serve(app))
    chat.box.fill("Please")
    chat.button("Speak").click()
    expect(chat.button("Speak")).to_have_attribute("aria-pressed", "true")
    plain_page.evaluate("hear('find'), hear('find', ' green tea'), listening.onend()")
    expect(chat.box).to_have_value("Please find green tea")
    expect(chat.activity).to_have_text("Check the words, then send them.")
    assert endpoint.requests == []

    chat.button("Speak").click()
    plain_page.evaluate("listening.onerror({error: 'not-allowed'}), listening.onend()")
    expect(chat.activity).to_contain_text("Speech is not available")
    chat.button("Speak").click()
    plain_page.get_by_role("button", name="Close").click()
    assert plain_page.evaluate("listening") is None


def test_replies_are_read_aloud_only_when_that_is_turned_on(app, serve, plain_page, endpoint):
    plain_page.add_init_script(STAND_INS)
    chat = Chat(plain_page, serve(app))
    endpoint.add(says("Quiet."), says("It is **five** dollars."))
    chat.ask("One")
    chat.wait_for("Quiet.")
    chat.button("Read replies aloud").click()
    chat.ask("Two")
    chat.wait_for("dollars")
    said = "It is five dollars.\nNothing was looked up or done for this reply."
    assert plain_page.evaluate("spoken") == ["cancelled", ["en-US", said]]


def test_a_browser_without_speech_shows_no_buttons_for_it(app, serve, plain_page):
    names = "SpeechRecognition", "webkitSpeechRecognition", "speechSynthesis"
    plain_page.add_init_script(";".join(f"delete window.{name}" for name in names))
    chat = Chat(plain_page, serve(app))
    assert chat.element.get_by_role("button").count() == 2


def test_a_form_is_not_filled_in_under_the_persons_fingers(chat, endpoint, gate):
    endpoint.add(held(gate, [], calls(("sign", {"guest": "Ada"}))))
    chat.ask("Sign for Ada")
    guest = chat.page.locator("body input[name=guest]")
    guest.click()
    gate.set()
    chat.page.keyboard.type(SENTENCE, delay=60)
    expect(guest).to_have_value("Ada")
