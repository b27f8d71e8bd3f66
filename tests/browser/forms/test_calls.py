"""A call of a form's tool: what the agent is told, and what the person sees."""

import pytest
from playwright.sync_api import expect

from flask_webmcp.testing import ToolClient

BLANK = {"author": "", "go": "yes"}


def test_a_get_form(app, visit, call, page, errors):
    visit("/search")
    answer = call("search", {"q": "<b>你好", "exact": True})
    input = {"q": "<b>你好", "size": "s", "exact": True}
    assert answer == {"status": "ok", "input": input, "data": ["<b>你好"]}
    assert page.url.endswith("/search?q=%3Cb%3E%E4%BD%A0%E5%A5%BD&tag=&size=s&exact=on")
    assert (page.text_content("#found"), errors) == ("<b>你好", [])


def test_a_redirect_with_a_flash(app, visit, call, page):
    visit("/auto")
    answer = call("note", {"text": "hello"})
    assert answer == {
        "status": "submitted",
        "input": {"text": "hello", "urgent": False},
        "location": "/auto?done",
        "messages": ["Noted."],
    }
    assert (page.url.endswith("/auto?done"), page.text_content("#flashes")) == (True, "Noted.")
    assert app.received == [{"text": "hello", **BLANK}]


def test_the_page_that_a_post_renders_is_shown_without_a_second_post(app, visit, call, page):
    visit("/auto")
    assert call("note", {"text": "receipt"})["data"] == {"number": 7}
    assert (page.text_content("h1"), page.evaluate("window.ran")) == ("Receipt", True)
    page.reload()
    assert (page.locator("form").count(), len(app.received)) == (1, 1)


def test_wtforms_errors(app, visit, call, page):
    visit("/auto")
    answer = call("note", {"text": "spam", "author": "A"})
    assert (answer["status"], answer["fields"]) == ("invalid_input", {"text": "No spam."})
    assert (page.text_content("#errors"), page.input_value("#author")) == ("No spam.", "A")
    call("note", {"text": "ham"})
    assert app.received == [{"text": "ham", **BLANK}]


def test_a_login_bounce(visit, call, page):
    visit("/private")
    answer = call("note", {"text": "hello"})
    assert (answer["status"], answer["login_url"]) == ("unauthenticated", "/login?next=%2Fprivate")
    assert "Please log in" in page.text_content("body")


def test_a_csrf_failure(app, visit, call, page):
    visit("/auto")
    page.context.clear_cookies()
    answer = call("note", {"text": "hello"})
    assert (answer["status"], app.received) == ("forbidden", [])
    assert "CSRF" in page.text_content("body")


@pytest.mark.parametrize(
    ("path", "name", "input", "status"),
    [
        ("/search", "search", {"q": "boom"}, "failed"),
        ("/auto", "note", {"text": "boom"}, "unknown_outcome"),
    ],
)
def test_a_500(visit, call, page, path, name, input, status):
    visit(path)
    answer = call(name, input)
    assert (answer["status"], "disk" in str(answer)) == (status, False)
    assert page.text_content("h1") == "Internal Server Error"


def test_a_resent_post_runs_once(app, visit, agent, page):
    def twice(route):
        route.fetch()
        route.fulfill(response=route.fetch())

    visit("/auto")
    page.route("**/auto", twice, times=1)
    assert agent.call("note", {"text": "quiet"})["status"] == "ok"
    assert len(app.received) == 1


@pytest.mark.parametrize("kind", ["native", "registerTool", "none"])
def test_the_pages_own_call_posts_once(app, serve, page):
    page.goto(serve(app) + "/auto")
    assert page.evaluate("flaskWebMCP.call('note', {text: 'quiet'})")["status"] == "ok"
    page.wait_for_timeout(200)
    assert len(app.received) == 1


def test_a_persons_own_submission_is_left_alone(app, visit, page):
    visit("/auto")
    page.fill("#text", "mine")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        page.click("button")
    assert sent.value.is_navigation_request()
    assert not [name for name in sent.value.headers if "webmcp" in name]
    expect(page.locator("#flashes")).to_have_text("Noted.")


def test_htmx_keeps_its_form(app, visit, agent, page):
    visit("/htmx")
    assert agent.call("note", {"text": "hello"})["status"] == "submitted"
    expect(page.locator("#flashes")).to_have_text("Swapped.")
    assert [note["text"] for note in app.received] == ["hello"]


def test_the_pages_own_handler_may_answer(app, visit, agent, page):
    visit("/auto")
    page.evaluate("""document.forms[0].addEventListener("submit", (event) => {
        event.preventDefault();
        if (event.agentInvoked) event.respondWith(Promise.resolve({mine: true}));
    })""")
    assert (agent.call("note", {"text": "hello"}), app.received) == ({"mine": True}, [])


def test_without_autosubmit_the_person_reviews_and_submits(app, visit, agent, page):
    visit("/manual")
    assert "a person must submit it" in agent.tools()["note"]["description"]
    started = agent.start("note", {"text": "hello", "urgent": True})
    expect(page.locator("form")).to_have_css("outline-style", "dashed")
    page.wait_for_timeout(200)
    assert (page.input_value("#text"), app.received) == ("hello", [])

    page.fill("#text", "quiet")
    page.click("button")
    assert agent.finish(started) == {"status": "ok", "input": {"text": "quiet", "urgent": True}}
    assert app.received == [{"text": "quiet", "urgent": "y", **BLANK}]
    expect(page.locator("form")).to_have_css("outline-style", "none")


def test_a_double_click_posts_once(app, visit, agent, page):
    visit("/manual")
    agent.start("note", {"text": "hello"})
    page.wait_for_selector("form[data-webmcp-filled]")
    page.dblclick("button", delay=20)
    expect(page.locator("#flashes")).to_have_text("Noted.")
    assert len(app.received) == 1


def test_a_withdrawn_call_leaves_the_form_as_it_was(app, visit, agent, page):
    visit("/manual")
    page.fill("#author", "Me")
    started = agent.start("note", {"text": "hello", "author": "Agent"})
    page.wait_for_selector("form[data-webmcp-filled]")
    agent.abort(started)
    page.wait_for_selector("form:not([data-webmcp-filled])")
    assert (page.input_value("#text"), page.input_value("#author")) == ("", "Me")


def test_values_do_not_leak_across_the_page_that_follows(app, visit, call):
    visit("/search")
    call("search", {"q": "a", "tag": "red", "size": "m", "exact": True})
    assert call("search", {"q": "b", "tag": "red"})["input"] == {
        "q": "b",
        "tag": "red",
        "size": "s",
        "exact": False,
    }
    assert call("search", {"q": "c"})["input"] == {"q": "c", "size": "s", "exact": False}


def test_values_do_not_leak_within_a_page(app, visit, agent, page):
    visit("/auto")
    inputs = [{"author": "A", "urgent": True}, {"author": "A"}, {}]
    for input in inputs:
        agent.call("note", {"text": "quiet", **input})
        assert page.input_value("#author") == input.get("author", "")
    seen = [(note["author"], "urgent" in note) for note in app.received]
    assert seen == [("A", True), ("A", False), ("", False)]


def test_what_the_person_typed_stays(app, visit, agent, page):
    visit("/auto")
    page.fill("#author", "Me")
    inputs = ({}, {"author": "Agent"}, {})
    answers = [agent.call("note", {"text": "quiet", **input}) for input in inputs]
    assert [note["author"] for note in app.received] == ["Me", "Agent", "Me"]
    assert [answer["input"]["author"] for answer in answers] == ["Me", "Agent", "Me"]


def test_the_answer_shows_what_the_person_typed_over_an_agents_value(app, visit, call, page):
    visit("/search")
    call("search", {"q": "a", "tag": "red"})
    page.wait_for_load_state("networkidle")
    page.fill("[name=tag]", "")
    page.fill("[name=tag]", "red")
    assert call("search", {"q": "b"})["input"]["tag"] == app.received[-1]["tag"] == "red"


def test_a_password_leaves_the_form_and_is_not_stored(show, agent, page):
    show("<input name=secret type=password><input name=plain>")
    answer = agent.call("order", {"secret": "hunter2", "plain": "a"})
    assert answer["data"] == {"secret": ["hunter2"], "plain": ["a"]}
    assert page.input_value("[name=secret]") == ""
    assert "hunter2" not in str(answer["input"]) + page.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.parametrize(
    ("path", "name", "input", "fields"),
    [
        ("/search", "search", {"q": "x" * 11}, {"q": "Give at most 10 characters."}),
        ("/search", "search", {"q": "a", "size": "l"}, {"size": "Give one of: 's', 'm'."}),
        ("/manual", "note", {"text": "x" * 21}, {"text": "Give at most 20 characters."}),
    ],
)
def test_limits_that_bind_a_person_bind_the_agent(
    app, visit, agent, page, path, name, input, fields
):
    visit(path)
    answer = agent.call(name, input)
    assert (answer["status"], answer["fields"], app.received) == ("invalid_input", fields, [])
    assert page.input_value("input:not([type=hidden])") == ""


@pytest.mark.parametrize(("input", "field"), [({"q": "a", "zz": 1}, "zz"), ({"tag": "a"}, "q")])
def test_refused_input_leaves_nothing_for_the_next_call(app, visit, agent, call, input, field):
    visit("/search")
    assert list(agent.call("search", input)["fields"]) == [field]
    assert call("search", {"q": "b"})["input"] == {"q": "b", "size": "s", "exact": False}


def test_a_call_that_comes_before_the_forms_module(app, serve, agent, page):
    held = []
    page.route("**/forms.js*", lambda route: held.append(route))
    page.goto(serve(app) + "/auto")
    started = agent.start("note", {"text": "quiet"})
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    assert (agent.finish(started)["status"], len(app.received)) == ("ok", 1)


def lose_the_next_reply(page, pattern):
    def lose(route):
        route.fetch()
        route.abort()

    page.route(pattern, lose, times=1)


def test_the_person_is_told_of_a_lost_reply_and_sending_again_writes_once(app, visit, agent, page):
    visit("/manual")
    started = agent.start("note", {"text": "hello"})
    page.wait_for_selector("form[data-webmcp-filled]")
    lose_the_next_reply(page, "**/manual")
    page.click("button")
    assert agent.finish(started)["status"] == "unknown_outcome"
    expect(page.get_by_role("alert")).to_contain_text("It is safe to send it again")

    page.click("button")
    page.wait_for_url("**/manual?done")
    assert app.received == [{"text": "hello", **BLANK}]


def test_the_person_and_then_the_agent_retry_a_lost_write(app, show, agent, page):
    show("<input name=secret type=password><button>Send</button>")
    lose_the_next_reply(page, "**/order")
    assert agent.call("order", {"secret": "a"})["status"] == "unknown_outcome"
    with page.expect_response("**/order"):
        page.click("button")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("input")).to_have_value("")
    assert agent.call("order", {"secret": "a"})["status"] == "ok"
    assert app.received == [{"secret": ["a"]}]


def test_another_button_after_a_lost_reply_is_another_write(app, show, agent, page):
    show("<input name=a><button name=do value=save>Save</button><button name=do value=send>Send")
    lose_the_next_reply(page, "**/order")
    agent.call("order", {"a": "1"})
    with page.expect_response("**/order"):
        page.click("[value=send]")
    assert [each["do"] for each in app.received] == [["save"], ["send"]]


def test_the_same_values_on_another_page_are_another_write(app, show, visit, agent, page):
    show("<input name=count><input type=hidden name=item value=1>", "toolautosubmit action=/order")
    lose_the_next_reply(page, "**/order")
    agent.call("order", {"count": "1"})
    app.order["controls"] = "<input name=count><input type=hidden name=item value=2>"
    visit("/order?item=2")
    assert agent.call("order", {"count": "1"})["data"]["item"] == ["2"]


def test_a_form_that_only_the_browser_can_send(app, show, agent, page):
    show("<input name=a>", "toolautosubmit enctype=text/plain")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        assert agent.call("order", {"a": "1"})["status"] == "submitted"
    assert (sent.value.is_navigation_request(), sent.value.post_data) == (True, "a=1\r\n")


def test_the_person_is_told_of_a_failed_read_in_the_pages_language(visit, agent, page):
    visit("/search")
    page.evaluate("document.documentElement.lang = 'zh-CN'")
    page.route("**/search?*", lambda route: route.abort())
    assert agent.call("search", {"q": "a"})["status"] == "unavailable"
    expect(page.get_by_role("alert")).to_contain_text("请稍后重试")


def test_a_second_call_replaces_one_that_waits(app, visit, agent, page):
    visit("/manual")
    first = agent.start("note", {"text": "first", "author": "A"})
    page.wait_for_selector("form[data-webmcp-filled]")
    second = agent.start("note", {"text": "quiet"})
    assert agent.finish(first)["status"] == "cancelled"
    page.click("form[data-webmcp-filled] button")
    assert agent.finish(second)["input"] == {"text": "quiet", "urgent": False}


@pytest.mark.parametrize("method", ["reset", "remove"])
def test_a_waiting_call_ends_with_its_form(visit, agent, page, method):
    visit("/manual")
    started = agent.start("note", {"text": "hello"})
    page.locator("form[data-webmcp-filled]").evaluate(f"form => form.{method}()")
    assert agent.finish(started)["status"] == "cancelled"


def test_the_answer_names_what_an_earlier_search_left_in_the_form(app, visit, call):
    address = "/search?q=a&tag=red&size=s&exact=on"
    visit(address)
    answer = call("search", {"q": "b"})
    assert answer["message"].startswith('The form already had tag = "red", exact = true, which')
    assert answer == ToolClient(app.test_client()).call("search", {"q": "b"}, page=address)
    assert "message" not in call("search", {"q": "b", "tag": "", "exact": False})


def test_the_answer_names_what_the_person_has_typed_into_a_search(visit, call, page):
    visit("/search")
    page.fill("[name=tag]", "red")
    assert 'already had tag = "red", which' in call("search", {"q": "b"})["message"]


@pytest.mark.parametrize(("typed", "texts"), [("hello", ["hello"]), ("mine", ["hello", "mine"])])
def test_the_person_submits_while_the_page_waits_to_leave(app, visit, agent, page, typed, texts):
    visit("/auto")
    agent.call("note", {"text": "hello"})
    page.fill("#text", typed)
    page.click("button")
    page.wait_for_url("**/auto?done")
    assert [note["text"] for note in app.received] == texts
