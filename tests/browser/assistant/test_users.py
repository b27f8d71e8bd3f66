"""Signing in keeps the chat. Nothing passes from one user to the next."""

import pytest
from flask import redirect, session
from flask_login import logout_user
from playwright.sync_api import expect

from flask_webmcp import expose, tool
from tests.browser.assistant.support import Chat, envelopes, roles
from tests.model.endpoint import calls, held, says
from tests.support import add_node_modules, html

RETURN_TO_TAB = "document.dispatchEvent(new Event('visibilitychange'))"


def stored(page):
    return page.evaluate("JSON.stringify(sessionStorage)")


def start_as_ada(chat, endpoint):
    chat.page.goto(f"{chat.site}/login?as=ada")
    endpoint.add(calls(("echo", {"text": "private"})), says("A private reply."))
    chat.ask("A private question")
    chat.wait_for("A private reply.")
    chat.box.fill("A private draft")


def assert_is_fresh(chat, endpoint):
    expect(chat.log).to_have_text("")
    expect(chat.box).to_have_value("")
    assert "private" not in stored(chat.page)
    endpoint.add(says("Fresh."))
    chat.ask("Hello")
    chat.wait_for("Fresh.")
    assert roles(endpoint.requests[-1]) == ["user"]


def test_a_refused_call_offers_to_sign_in_and_then_carries_on(chat, endpoint, ran):
    endpoint.add(calls(("book", {}), ("echo", {"text": "a"})), says("Booked it."))
    chat.ask("Book it")
    chat.log.get_by_role("link", name="Sign in").click()
    chat.page.wait_for_url("**/login?next=*")
    chat.wait_for("Needs signing in")
    assert (ran, len(endpoint.requests)) == ([], 1)

    chat.page.goto(f"{chat.site}/login?as=ada")
    chat.answer_dialog("confirm")
    chat.wait_for("Booked it.")
    expect(chat.states).to_have_text(["Needs signing in", "Done", "Done"])
    expect(chat.log.get_by_role("link")).to_have_count(0)
    assert ran == ["booked by ada", "a"]


def test_asking_for_something_else_withdraws_the_refused_call(chat, endpoint, ran):
    endpoint.add(calls(("book", {})), says("As you like."))
    chat.ask("Book it")
    chat.wait_for("Needs signing in")
    chat.ask("Never mind")
    chat.wait_for("As you like.")
    assert [each["status"] for each in envelopes(endpoint.requests[1])] == ["unauthenticated"]
    chat.page.goto(f"{chat.site}/login?as=ada")
    chat.wait_for("As you like.")
    expect(chat.states).to_have_count(1)


@pytest.mark.parametrize(
    "paths", [["/logout"], ["/login?as=bob"], ["/logout", "/login?as=ada"]], ids=str
)
def test_the_next_user_sees_nothing(chat, endpoint, paths):
    start_as_ada(chat, endpoint)
    for path in paths:
        chat.page.goto(chat.site + path)
    assert_is_fresh(chat, endpoint)


def test_a_chat_from_before_signing_in_ends_with_signing_out(chat, endpoint):
    endpoint.add(says("A private reply."))
    chat.ask("Hello")
    chat.wait_for("A private reply.")
    chat.page.goto(f"{chat.site}/login?as=ada")
    chat.wait_for("A private reply.")
    chat.page.goto(f"{chat.site}/logout")
    assert_is_fresh(chat, endpoint)


def test_it_is_erased_even_for_someone_who_is_not_offered_it(app, chat, endpoint):
    app.config["WEBMCP_ASSISTANT"] = True
    start_as_ada(chat, endpoint)
    chat.page.goto(f"{chat.site}/logout")
    chat.wait_until(lambda: "private" not in stored(chat.page))
    expect(chat.page.locator("webmcp-assistant")).to_have_count(0)


def test_going_back_after_signing_out_shows_nothing(chat, endpoint):
    start_as_ada(chat, endpoint)
    chat.page.goto(f"{chat.site}/found")
    chat.page.goto(f"{chat.site}/logout")
    chat.page.go_back(wait_until="commit")
    chat.page.get_by_text("Found.").wait_for()
    assert_is_fresh(chat, endpoint)


def test_a_pending_question_does_not_go_on_for_the_next_user(chat, endpoint, gate):
    start_as_ada(chat, endpoint)
    endpoint.add(held(gate, [], calls(("book", {}))))
    chat.ask("Book the private one")
    chat.wait_until(lambda: len(endpoint.requests) == 3)
    chat.page.goto(f"{chat.site}/login?as=bob")
    gate.set()
    assert_is_fresh(chat, endpoint)
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize("noticed", ["on return", "at the next question"])
def test_a_change_of_user_in_another_tab(chat, endpoint, noticed):
    start_as_ada(chat, endpoint)
    chat.page.goto(f"{chat.site}/found")
    chat.page.request.get(f"{chat.site}/login?as=bob")
    if noticed == "on return":
        chat.page.evaluate(RETURN_TO_TAB)
    else:
        chat.box.press("Enter")
        expect(chat.activity).to_contain_text("who is signed in has changed")
    assert_is_fresh(chat, endpoint)


def test_signing_in_in_another_tab_keeps_the_chat(chat, endpoint):
    endpoint.add(says("One."), says("Two."))
    chat.ask("First")
    chat.wait_for("One.")
    chat.page.request.get(f"{chat.site}/login?as=ada")
    chat.ask("Second")
    chat.wait_for("Two.")
    assert roles(endpoint.requests[1]) == ["user", "assistant", "user"]


def test_a_tool_that_signs_out_ends_the_chat(app, serve, plain_page, endpoint):
    @tool(app, effect="write", description="Sign out.")
    def sign_out() -> None:
        logout_user()
        session.clear()

    chat = Chat(plain_page, serve(app))
    start_as_ada(chat, endpoint)
    plain_page.goto(f"{chat.site}/found")
    endpoint.add(calls(("sign_out", {})))
    chat.ask("Sign me out")
    expect(chat.activity).to_contain_text("who is signed in has changed")
    assert_is_fresh(chat, endpoint)


@pytest.mark.parametrize("has_model", [True, False])
def test_the_inspectors_log_and_fields_are_not_passed_on(app, serve, plain_page, has_model):
    app.config.update(WEBMCP_INSPECTOR=True, WEBMCP_ASSISTANT=False)
    if not has_model:
        app.config["WEBMCP_MODEL"] = None
    site, inspector = serve(app), plain_page.locator("webmcp-inspector")
    plain_page.goto(f"{site}/login?as=ada")
    inspector.get_by_role("button", name="WebMCP · ").click()
    if has_model:
        inspector.get_by_role("button", name="Tools", exact=True).click()
    inspector.locator("#echo [name=text]").fill("private")
    inspector.locator("#echo .run").click()
    log = inspector.get_by_role("log", name="Calls")
    expect(log).to_contain_text("private")
    plain_page.goto(f"{site}/found")
    expect(log).to_contain_text("private")

    plain_page.request.get(f"{site}/logout")
    plain_page.evaluate(RETURN_TO_TAB)
    expect(log).to_have_text("")
    expect(inspector.locator("#echo [name=text]")).to_have_value("")
    assert "private" not in stored(plain_page)


def test_the_button_follows_a_change_of_user_on_an_open_page(app, serve, plain_page):
    app.config["WEBMCP_ASSISTANT"] = True
    plain_page.goto(site := serve(app))
    for path, count in (("/login?as=ada", 1), ("/logout", 0)):
        plain_page.request.get(site + path)
        plain_page.evaluate("flaskWebMCP.refresh()")
        expect(plain_page.get_by_role("button", name="Assistant")).to_have_count(count)


def test_signing_in_by_another_way_does_not_make_the_refused_call(chat, endpoint, ran):
    endpoint.add(calls(("book", {})))
    chat.ask("Book it")
    chat.wait_for("Needs signing in")
    chat.page.goto(f"{chat.site}/login?as=bob")
    chat.wait_for("Needs signing in")
    expect(chat.log.get_by_role("link")).to_have_count(0)
    expect(chat.states).to_have_count(1)


def test_someone_whose_session_has_ended_is_told(app, chat, endpoint):
    app.config["WEBMCP_ASSISTANT"] = True
    start_as_ada(chat, endpoint)
    chat.page.context.clear_cookies()
    chat.box.press("Enter")
    expect(chat.activity).to_contain_text("who is signed in has changed")
    expect(chat.box).to_be_focused()


@pytest.mark.parametrize(
    "library", ["htmx2/dist/htmx.js", "@hotwired/turbo/dist/turbo.es2017-umd.js"]
)
@pytest.mark.parametrize("script_is_in", ["head", "body"])
def test_signing_out_without_a_new_page(app, serve, plain_page, endpoint, library, script_is_in):
    app.config["WEBMCP_INSPECTOR"] = True
    add_node_modules(app)
    app.add_url_rule("/leave", "leave", lambda: logout_user() and redirect("/boosted"))

    @app.get("/boosted")
    def boosted():
        script = "{% if session._user_id %}{{ webmcp_script() }}{% endif %}"
        parts = {"head": f"<script src=/npm/{library}></script>", "body": ""}
        parts[script_is_in] += script
        link = "<a href=/leave hx-boost=true data-turbo-prefetch=false>Sign out</a>"
        return html(link + parts["body"], parts["head"])

    chat = Chat(plain_page, serve(app))
    start_as_ada(chat, endpoint)
    plain_page.goto(f"{chat.site}/boosted")
    chat.wait_for("A private reply.")
    plain_page.evaluate("window.isSameDocument = true")
    plain_page.get_by_role("link", name="Sign out").click()
    expect(plain_page.get_by_text("A private reply.")).to_be_hidden()
    assert plain_page.evaluate("window.isSameDocument")


def test_a_write_that_may_have_run_is_left_to_the_model_after_signing_in(
    app, serve, plain_page, endpoint, ran
):
    app.config["WEBMCP_LOGIN_VIEW"] = "login"

    @app.post("/sign-up")
    @expose(effect="write", description="Sign up.")
    def sign_up():
        ran.append("signed up")
        return redirect("/login")

    chat = Chat(plain_page, serve(app))
    endpoint.add(calls(("sign_up", {})), says("You have an account."))
    chat.ask("Sign me up")
    chat.log.get_by_role("link", name="Sign in").click()
    plain_page.wait_for_url("**/login*")
    plain_page.goto(f"{chat.site}/login?as=ada")
    chat.wait_for("You have an account.")
    (refusal,) = envelopes(endpoint.requests[1])
    assert (ran, "been to the sign-in page" in refusal["message"]) == (["signed up"], True)
