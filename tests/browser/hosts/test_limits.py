"""A page stays within what ChatGPT's browser takes, and uses what Chrome 160 adds."""

import zoneinfo

import pytest
from flask import Blueprint, request
from playwright.sync_api import Error, expect
from pydantic import BaseModel, Field, create_model

from flask_webmcp import Result, WebMCP, expose, set_result, tool
from tests.browser.test_swaps import LIBRARIES
from tests.support import add_node_modules, add_page, html

CHATGPT = pytest.mark.parametrize("host", ["chatgpt"])
CHROME_160 = pytest.mark.parametrize("host", ["chrome_160"])
FORM = """<form method=post action=/order data-turbo=false {{ webmcp_form("order", "Go.", True) }}>
%s</form>"""


class Book(BaseModel):
    title: str


@pytest.fixture
def app(bare_app):
    app = bare_app
    app.config.update(WEBMCP_DECLARATIVE_FORMS=True, WEBMCP_INSPECTOR=True)
    WebMCP(app)
    add_node_modules(app)

    @app.post("/order")
    def order():
        set_result(request.form.to_dict())
        return "", 204

    @tool(app, effect="read_only")
    def find(leave_for: str | None = None) -> Result[list[Book]]:
        """Find."""
        return Result([{"title": "Emma"}], navigate=leave_for)

    return app


@CHATGPT
def test_a_form_with_countries_and_time_zones(app, serve, page, agent):
    zones = "".join(f"<option>{zone}" for zone in sorted(zoneinfo.available_timezones()))
    countries = "".join(f"<option value=C{n}>The country number {n}" for n in range(249))
    add_page(app, "/", FORM % f"<select name=country>{countries}</select><select name=zone>{zones}")
    page.goto(serve(app))
    answer = agent.call("order", {"country": "the country number 7", "zone": "Asia/Tokyo"})
    assert answer["data"] == {"country": "C7", "zone": "Asia/Tokyo"}
    assert (agent.registrations, page.evaluate("host.bytes") < 1500) == (["find", "order"], True)


@pytest.mark.parametrize("host", ["chatgpt", "chrome_160"])
@pytest.mark.parametrize("script_in_head", [True, False], ids=["head", "body"])
@pytest.mark.parametrize("library", ["htmx 2", "htmx 4", "Turbo"])
def test_twenty_navigations_register_nothing_again(
    app, serve, page, agent, errors, library, script_in_head
):
    source, boost = LIBRARIES[library]
    tool(app, effect="write", name="mine", description="Do.", when=lambda: True)(lambda: 1)

    @app.get("/<int:number>")
    @expose(effect="read_only", from_page=["number"], text="h1", description="Read this page.")
    def numbered(number):
        body = f'<h1>{number}</h1><a {boost} href="/{number + 1}">Next</a>'
        body += FORM % f"<input name=note value={number}>"
        head, script = f'<script src="/npm/{source}"></script>', "{{ webmcp_script() }}"
        return html(*((body, head + script) if script_in_head else (body + script, head)))

    page.goto(serve(app) + "/0")
    for number in range(1, 21):
        page.click("text=Next")
        page.wait_for_selector(f"h1:text-is('{number}')")
        agent.wait_for("find", "mine", "numbered", "order")
    page.wait_for_load_state("networkidle")
    page.wait_for_function("flaskWebMCP.tools().some(({url}) => url?.endsWith('=20'))")
    assert (agent.call("numbered")["data"], agent.call("order")["data"]) == ("# 20", {"note": "20"})
    assert (sorted(agent.registrations), errors) == (["find", "mine", "numbered", "order"], [])


@CHATGPT
@pytest.mark.parametrize(
    ("field", "change", "input"),
    [
        ("<select name=b></select>", "b.replaceChildren(new Option('x' + value))", "x20"),
        ("<input name=b type=number>", "b.max = value", "20"),
        ("<input name=b>", "b.disabled = value % 2", "text"),
        ("<input name=b>", "b.required = value % 2", "text"),
    ],
    ids=["options", "max", "disabled", "required"],
)
def test_a_field_that_depends_on_another(app, serve, page, agent, field, change, input):
    options = "".join(f"<option>{number}" for number in range(21))
    add_page(app, "/", FORM % f'<select name=a onchange="{change}">{options}</select>{field}')
    page.goto(serve(app))
    page.wait_for_load_state("networkidle")
    for number in range(1, 21):
        page.select_option("[name=a]", str(number))
        assert set(agent.tools()) == {"find", "order"}
    assert (agent.registrations.count("find"), agent.registrations.count("order")) == (1, 5)
    listed = agent.tools()["order"]["inputSchema"]["properties"]["b"]
    assert "depends on the other values" in listed["description"]
    assert agent.call("order", {"b": input})["data"] == {"a": "20", "b": input}


@CHATGPT
@pytest.mark.parametrize(("count", "warnings"), [(3, 0), (299, 3)])
def test_check_and_the_inspector_give_the_size_that_the_host_sees(
    app, serve, page, agent, count, warnings
):
    for number in range(count - 1):
        tool(app, effect="read_only", name=f"tool_{number}", description="Zählen.")(lambda: 1)
    add_page(app, "/", FORM % "<input name=a aria-description=名>")
    page.goto(serve(app))
    page.get_by_role("button", name="WebMCP · ").click()
    assert len(agent.tools()) == (0 if warnings else count + 1)
    size = f"{count + 1} tools in {page.evaluate('host.bytes'):,} bytes."
    assert f"/ has {size}" in app.test_cli_runner().invoke(args=["webmcp", "check"]).output
    expect(page.get_by_text(size)).to_be_visible()
    expect(page.locator(".limit")).to_have_count(warnings)


@CHROME_160
@pytest.mark.parametrize(("others", "has_room"), [(5, True), (40, False)])
def test_output_schemas_are_given_while_there_is_room(app, serve, page, agent, others, has_room):
    fields = {f"field_{n}": (int, Field(description="Some words.")) for n in range(30)}
    Wide = create_model("Wide", **fields)

    def wide() -> Wide:
        """Give much."""

    for number in range(others):
        tool(app, effect="read_only", name=f"wide_{number}")(wide)
    add_page(app)
    page.goto(serve(app))
    listed = agent.tools()
    assert [each["name"] for each in listed.values() if ("outputSchema" in each) != has_room] == []
    assert len(listed) == others + 1


@CHROME_160
def test_a_listing_waits_for_the_next_page(app, serve, page, agent):
    section = Blueprint("section", __name__, url_prefix="/section")
    tool(section, effect="read_only", name="local", description="Go.")(lambda: 1)
    add_page(section)
    app.register_blueprint(section)
    add_page(app)
    page.goto(serve(app))
    assert agent.call("find", {"leave_for": "/section/"})["navigating"] == "/section/"
    # The imitation lives in the page, so a listing that has waited ends with it.
    with pytest.raises(Error, match="context was destroyed"):
        agent.tools()
    page.wait_for_url("**/section/")
    assert set(agent.tools()) == {"find", "local"}


@CHROME_160
def test_a_listing_waits_for_a_form_that_the_server_did_not_scan(app, serve, page, agent):
    app.add_url_rule("/", "streamed", lambda: iter([html(FORM % "<input name=a>")]))
    page.goto(serve(app))
    assert set(agent.tools()) == {"find", "order"}


@CHROME_160
def test_a_browser_that_refuses_to_wait(app, serve, page, agent, errors):
    page.add_init_script("document.onreadystatechange = () => host.isPolicyOff = true")
    add_page(app)
    page.goto(serve(app))
    with page.expect_navigation():
        assert agent.call("find", {"leave_for": "/?next"})["status"] == "ok"
    assert errors == []


@CHATGPT
def test_a_label_that_counts_characters(app, serve, page, agent):
    count = "left.textContent = 99 - value.length"
    add_page(
        app, "/", FORM % f'<label>Text <b id=left></b><input name=a oninput="{count}"></label>'
    )
    page.goto(serve(app))
    page.wait_for_load_state("networkidle")
    for _ in range(20):
        page.press("input", "x")
        assert set(agent.tools()) == {"find", "order"}
