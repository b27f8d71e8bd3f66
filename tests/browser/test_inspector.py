"""The inspector's panel, in Chromium with and without WebMCP."""

import datetime
import json
from typing import Annotated, Literal

import pytest
from flask import Blueprint, session
from playwright.sync_api import expect
from pydantic import Field

from flask_webmcp import WebMCP, tool
from tests.chromium import QUIET, executable
from tests.support import NODE_MODULES, add_page

MARKUP = '<img src=x onerror="window.ran = 1">'
FORM = '<form {{ webmcp_form("find", "Find.", autosubmit=True) }}><input name=q></form>'


@pytest.fixture
def app(bare_app):
    app = bare_app
    app.config.update(WEBMCP_INSPECTOR=True, WEBMCP_DECLARATIVE_FORMS=True)
    WebMCP(app)
    add_page(app, "/", FORM)

    @tool(app, effect="read_only", description=f"Repeat. {MARKUP}")
    def echo(
        text: str,
        times: int = 1,
        mood: Literal["calm", "loud"] = "calm",
        tags: tuple[str, ...] = (),
        password: str = "",
    ) -> list[str]:
        return [text, mood, *tags] * times

    tool(app, effect="consequential", name="erase", description="Erase.")(lambda: None)
    tool(app, effect="write", name="hidden", description="Hide.", when=lambda: False)(lambda: 1)
    admin = Blueprint("admin", __name__, url_prefix="/admin")
    tool(admin, effect="write", name="ban", description="Ban.")(lambda: 1)
    app.register_blueprint(admin)
    return app


def open_panel(page, url):
    page.goto(url)
    page.get_by_role("button", name="WebMCP · ").click()
    return page.get_by_role("complementary", name="WebMCP inspector")


def last_call(panel):
    entry = panel.locator("[role=log] details").first
    return entry.locator("summary").inner_text(), json.loads(entry.locator("pre").text_content())


def test_it_lists_tools_and_says_why_others_are_absent(app, serve, plain_page):
    panel = open_panel(plain_page, serve(app))
    summaries = ["echoRead-only", "eraseConsequential", "findFormRead-only"]
    expect(panel.locator(".tool > summary")).to_have_text(summaries)
    expect(panel.locator("#echo")).to_contain_text(MARKUP)
    assert json.loads(panel.locator("#echo pre").text_content())["required"] == ["text"]
    expect(panel.locator("dt")).to_have_text(["hidden", "ban"])
    expect(panel.locator("dd")).to_contain_text(["'when' function is false", "scope='site'"])
    assert plain_page.evaluate("window.ran") is None


def test_running_from_fields_and_from_raw_json(app, serve, plain_page):
    panel = open_panel(plain_page, serve(app))
    echo = panel.locator("#echo")
    for name, value in [("text", "12"), ("times", "2"), ("tags", '["a"]'), ("password", "hunter2")]:
        echo.locator(f"[name={name}]").fill(value)
    echo.locator("[name=mood]").select_option("loud")
    echo.locator(".run").click()
    summary, answer = last_call(panel)
    assert answer["data"] == ["12", "loud", "a"] * 2
    assert f"{len(json.dumps(answer, separators=(',', ':')))} chars" in summary
    assert "hunter2" not in plain_page.evaluate("JSON.stringify(sessionStorage)")

    echo.get_by_label("Raw JSON").check()
    echo.get_by_label("Input as JSON").fill("{")
    echo.locator(".run").click()
    expect(echo.get_by_role("alert")).to_contain_text("That is not JSON")
    echo.get_by_label("Input as JSON").fill('{"txet": "a"}')
    echo.locator(".run").click()
    expect(panel.get_by_role("log")).to_contain_text("Did you mean text?")


@pytest.fixture
def trip(app, serve, plain_page):
    """The inspector's view of a tool that has a date and examples."""

    @tool(app, effect="read_only", description="Plan a trip.")
    def trip(
        city: Annotated[str, Field(examples=["Oslo"])],
        max_stops: Annotated[int, Field(examples=[0])] = 2,
        return_date: datetime.date | None = None,
        seat: Literal["aisle", "window"] = "aisle",
    ) -> str:
        return city

    return open_panel(plain_page, serve(app)).locator("#trip")


def test_a_try_button_names_its_values(trip):
    trip.get_by_role("button", name="Try with city: Oslo, max stops: 0", exact=True).click()
    assert last_call(trip.page)[1]["input"].items() >= {"city": "Oslo", "max_stops": 0}.items()
    expect(trip.locator("[name=city]")).to_have_value("Oslo")


@pytest.mark.parametrize(
    ("name", "typed", "mended"),
    [("return_date", "2027-02-30", "2027-02-28"), ("max_stops", "1-", "1")],
)
def test_an_impossible_value_is_marked_and_never_dropped(trip, name, typed, mended):
    trip.get_by_text("Input", exact=True).click()
    trip.locator("[name=city]").fill("Oslo")
    field = trip.locator(f"[name={name}]")
    field.press_sequentially(typed)
    field.press("Enter")
    answer = last_call(trip.page)[1]
    assert (answer["status"], list(answer["fields"])) == ("invalid_input", [name])
    expect(trip.locator("[aria-invalid=true]")).to_have_attribute("name", name)
    expect(trip.locator(".field", has_text=name)).to_contain_text(answer["fields"][name])
    expect(field).to_have_value(typed)

    field.fill(mended)
    field.press("Enter")
    expect(trip.locator("[aria-invalid]")).to_have_count(0)
    expect(trip.get_by_role("alert", include_hidden=True)).to_have_text("")


def test_input_is_kept_to_raw_json_and_back(trip):
    trip.get_by_text("Input", exact=True).click()
    switch, raw = trip.get_by_label("Raw JSON"), trip.get_by_label("Input as JSON")
    typed = {"city": "12", "max_stops": "9007199254740993", "return_date": "2027-02-30"}
    for name, text in typed.items():
        trip.locator(f"[name={name}]").fill(text)
    switch.check()
    assert json.loads(raw.input_value()) == typed
    switch.uncheck()
    assert {name: trip.locator(f"[name={name}]").input_value() for name in typed} == typed

    # No field can hold any of these but the date.
    odd = {"city": "a\nb", "max_stops": "1", "return_date": "soon", "seat": None, "ctiy": [1]}
    switch.check()
    raw.fill(json.dumps(odd))
    switch.uncheck()
    expect(trip.get_by_text("Also sent")).to_contain_text('"ctiy":[1]')
    trip.locator("[name=max_stops]").fill("3")
    switch.check()
    assert json.loads(raw.input_value()) == {**odd, "max_stops": 3}

    raw.fill('{"city": "Osl')
    switch.click()
    expect(trip.get_by_role("alert")).to_contain_text("That is not JSON")
    expect(switch).to_be_checked()
    expect(raw).to_be_visible()
    expect(raw).to_have_value('{"city": "Osl')


def test_input_is_kept_when_other_tools_come_and_go(app, serve, page, agent):
    tool(app, effect="write", name="join", description="Join.")(lambda: session.update(member=1))
    tool(app, effect="write", name="perk", description="Perk.", when=lambda: "member" in session)(
        lambda: 1
    )
    panel = open_panel(page, serve(app))
    expect(panel.locator("dt")).to_have_text(["hidden", "ban", "perk"])
    panel.locator("#echo [name=text]").fill("half typed")
    agent.call("join")
    expect(panel.locator("#perk")).to_be_visible()
    expect(panel.locator("dt")).to_have_text(["hidden", "ban"])
    expect(panel.locator("#echo [name=text]")).to_have_value("half typed")


def test_without_a_model_it_says_how_to_turn_ask_on(app, serve, plain_page):
    panel = open_panel(plain_page, serve(app))
    expect(panel).to_contain_text("set WEBMCP_MODEL")
    expect(panel.get_by_role("textbox", name="Ask")).to_have_count(0)


def test_a_consequential_tool_still_asks(app, serve, plain_page):
    panel = open_panel(plain_page, serve(app))
    panel.locator("#erase > summary").click()
    panel.locator("#erase .run").click()
    plain_page.click("dialog button[value=decline]")
    assert last_call(panel)[1]["status"] == "declined"


@pytest.mark.parametrize("fixture", ["page", "plain_page"])
def test_a_form_tool_runs_and_the_log_outlasts_its_page(request, app, serve, fixture):
    page = request.getfixturevalue(fixture)
    panel = open_panel(page, serve(app))
    panel.locator("#find > summary").click()
    panel.locator("#find [name=q]").fill("a")
    panel.locator("#find .run").click()
    page.wait_for_url("**/?q=a")
    expect(panel.locator("[role=log] details")).to_have_count(1)
    assert last_call(panel)[1]["input"] == {"q": "a"}

    panel.locator("#echo .run").click()
    expect(panel.locator("[role=log] details")).to_have_count(2)
    page.go_back(wait_until="commit")
    page.wait_for_function("location.search === ''")
    expect(panel.locator("[role=log] details")).to_have_count(2)


def test_the_agents_calls_are_logged(app, serve, page, agent):
    panel = open_panel(page, serve(app))
    expect(panel.get_by_role("status")).to_contain_text("This browser has WebMCP")
    answer = agent.call("echo", {"text": "a"})
    summary, logged = last_call(panel)
    assert (logged, "agent" in summary, " ms" in summary) == (answer, True, True)


@pytest.mark.parametrize(
    ("fixture", "headers", "advice"),
    [
        ("plain_page", {}, "chrome://flags"),
        ("page", {"Permissions-Policy": "tools=()"}, "tools=(self)"),
        ("page", {"Origin-Agent-Cluster": "?0"}, "Remove the header"),
    ],
)
def test_it_says_why_there_is_no_webmcp(request, app, serve, fixture, headers, advice):
    app.after_request(lambda response: response.headers.update(headers) or response)
    panel = open_panel(request.getfixturevalue(fixture), serve(app))
    expect(panel.get_by_role("status")).to_contain_text(advice)


def test_an_insecure_context(app, serve, playwright):
    flags = ["--enable-features=WebMCP", "--host-resolver-rules=MAP shop.test 127.0.0.1"]
    flags += [*QUIET, "--no-proxy-server"]
    with playwright.chromium.launch(executable_path=executable(playwright), args=flags) as browser:
        panel = open_panel(browser.new_page(), serve(app).replace("127.0.0.1", "shop.test"))
        expect(panel.get_by_role("status")).to_contain_text("not a secure context")
        panel.locator("#echo [name=text]").fill("a")
        panel.locator("#echo .run").click()
        assert last_call(panel)[1]["status"] == "ok"


def test_by_keyboard_under_a_strict_policy(app, serve, page, errors):
    policy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:;"
    policy += " require-trusted-types-for 'script'"
    headers = {"Content-Security-Policy": policy}
    app.after_request(lambda response: response.headers.update(headers) or response)
    page.goto(serve(app))
    launcher = page.get_by_role("button", name="WebMCP · 3 tools")
    expect(launcher).to_be_visible()
    for key in ["Tab", "Enter", "Tab", "Tab", "Tab", "a", "Enter"]:
        page.keyboard.press(key)
    assert last_call(page)[1]["data"] == ["a", "calm"]
    expect(page.locator("aside")).to_have_css("position", "fixed")
    page.keyboard.press("Escape")
    expect(launcher).to_be_focused()
    assert errors == []


def test_the_pages_css_does_not_reach_it(app, serve, plain_page):
    panel = open_panel(plain_page, serve(app))
    expect(panel.locator("dt")).to_have_count(2)
    before = panel.bounding_box(), panel.locator("#echo p").first.bounding_box()
    plain_page.add_style_tag(
        content="html { direction: rtl } * { font: italic 40px serif !important; margin: 9px"
        " !important; letter-spacing: 4px !important } button, aside { display: none !important }"
    )
    assert (panel.bounding_box(), panel.locator("#echo p").first.bounding_box()) == before


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible(app, serve, page, agent, scheme):
    page.emulate_media(color_scheme=scheme)
    open_panel(page, serve(app))
    agent.call("echo", {"text": "a"})
    agent.call("echo")
    page.add_script_tag(path=NODE_MODULES / "axe-core/axe.min.js")
    assert page.evaluate("axe.run('webmcp-inspector')")["violations"] == []


def test_off_it_is_neither_served_nor_mentioned(app, serve, page):
    site = serve(app)
    page.goto(site)
    script = page.get_attribute("script[src$='inspector.js']", "src")
    app.config["WEBMCP_INSPECTOR"] = False
    assert "inspector" not in page.goto(site).text()
    assert page.request.get(site + script).status == 404


def test_typed_values_outlast_the_page_but_passwords_do_not(app, serve, plain_page):
    site = serve(app)
    panel = open_panel(plain_page, site)
    echo, find = panel.locator("#echo"), panel.locator("#find")
    echo.locator("[name=text]").fill("kept")
    echo.locator("[name=password]").fill("hunter2")
    find.locator("> summary").click()
    find.locator("[name=q]").fill("tea")
    find.locator(".run").click()
    plain_page.wait_for_url("**/?q=tea")
    expect(find.locator("[name=q]")).to_be_visible()
    expect(find.locator("[name=q]")).to_have_value("tea")
    expect(echo.locator("[name=text]")).to_have_value("kept")
    expect(echo.locator("[name=password]")).to_have_value("")

    find.get_by_label("Raw JSON").check()
    find.get_by_label("Input as JSON").fill('{"q": "unfini')
    plain_page.goto(site)
    expect(find.get_by_label("Input as JSON")).to_have_value('{"q": "unfini')
    echo.get_by_label("Raw JSON").check()
    echo.get_by_label("Input as JSON").fill('{"password": "hunter2"')
    assert "hunter2" not in plain_page.evaluate("JSON.stringify(sessionStorage)")
