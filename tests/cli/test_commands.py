import base64
import json
import time
from typing import Annotated, Literal

import pytest
from flask import Blueprint, Flask, abort, redirect, render_template_string, request
from flask_wtf import FlaskForm
from pydantic import Field
from wtforms import StringField, SubmitField

from flask_webmcp import WebMCP, expose, expose_endpoint, tool
from tests.support import add_page
from tests.test_setup import unguarded


@pytest.fixture
def run(app):
    return lambda *arguments: app.test_cli_runner().invoke(args=["webmcp", *arguments])


@pytest.fixture(autouse=True)
def shop(app):
    shop = Blueprint("shop", __name__, url_prefix="/shop")
    add_page(shop)

    @tool(shop, effect="write")
    def order(item: Annotated[str, Field(description="The item.")]) -> None:
        """Order an item."""

    @app.get("/stock")
    @expose(effect="read_only")
    def stock():
        """Count the stock."""
        return {"count": 3}

    app.register_blueprint(shop)


def test_list(run):
    assert run("list").output.splitlines() == [
        "Name   Effect     Scope           Route",
        "order  write      blueprint shop  POST /shop/_webmcp/tools/order",
        "stock  read_only  site            GET /stock",
    ]


def test_list_as_json_has_what_the_browser_gets(run, tools):
    for listed, offered in zip(
        json.loads(run("list", "--json").output), tools.tools("/shop/"), strict=True
    ):
        assert {"effect", "scope", "route", "annotations"} <= set(listed)
        for key in ("name", "title", "description", "inputSchema"):
            assert listed[key] == offered[key]


def test_a_clean_app(run):
    result = run("check", "/", "/shop/")
    assert (result.exit_code, result.output.splitlines()) == (
        0,
        ["/ has 1 tool in 290 bytes.", "/shop/ has 2 tools in 552 bytes.", "No problems found."],
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "length", "warnings"),
    [
        (28, 10, []),
        (29, 10, ["31 tools. Brave's Leo"]),
        (298, 10, ["300 tools. Brave's Leo", "300 tools. ChatGPT", "bytes. ChatGPT"]),
        (2, 2000, ["bytes. ChatGPT"]),
    ],
)
def test_a_page_with_too_many_or_too_large_tools(app, run, count, length, warnings):
    Choice = Literal[tuple(f"choice {number:05}" for number in range(length))]

    def pick(choice: Annotated[Choice, Field(description="Which.")]) -> None:
        """Pick."""

    for number in range(count):
        tool(app, effect="read_only", name=f"pick_{number}")(pick)
    result = check(run, "/shop/")
    assert result.output.startswith(f"/shop/ has {count + 2} tools in ")
    warned = [line for line in findings(result) if line.startswith("warning: At /shop/: ")]
    assert [words for words, line in zip(warnings, warned, strict=True) if words not in line] == []
    assert result.exit_code == 0


def findings(result):
    """The lines of the output that are not a page's size."""
    return [line for line in result.output.splitlines() if not line.startswith("/")]


def assert_finds(result, severity, *words):
    (line,) = findings(result)
    assert line.startswith(f"{severity}: ")
    assert [word for word in words if word not in line] == [], line
    assert result.exit_code == (severity == "error")


def check(run, *paths):
    return run("check", *(paths or ["/", "/shop/"]))


def test_a_set_up_mistake(app, run):
    app.register_blueprint(unguarded)
    assert_finds(check(run), "error", "'secret_plans'", "decorators=")
    assert run("list").exit_code == 1


def test_a_tool_that_no_page_shows(app, run):
    api = Blueprint("api", __name__)
    tool(api, effect="read_only", name="lost", description="Lost.")(lambda: None)
    app.register_blueprint(api)
    add_page(app, "/more", head="{{ webmcp_script(include=['api']) }}")
    assert_finds(check(run), "error", "No page shows the tool 'lost'", "scope='site'")
    assert_finds(run("check"), "warning", "No page shows the tool 'lost'")
    assert findings(check(run, "/more")) == ["No problems found."]


def test_an_app_that_never_writes_the_script(tmp_path):
    app = Flask(__name__)
    WebMCP(app)
    tool(app, effect="read_only", name="lost", description="Lost.")(lambda: None)
    result = app.test_cli_runner().invoke(args=["webmcp", "check"])
    assert_finds(result, "error", "lost", "{{ webmcp_script() }}")


def undescribed(day: str): ...


def wordy(day: Annotated[str, Field(description="x" * 151)]): ...


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (undescribed, {}, "'day' of 'undescribed' has no description"),
        (wordy, {}, "151 characters, and Chrome recommends at most 150"),
        (lambda: None, {"name": "n" * 31}, "at most 30"),
        (lambda: None, {"name": "long", "description": "x" * 500}, "at most 500"),
    ],
)
def test_descriptions_and_budgets(app, run, function, options, words):
    tool(app, effect="read_only", **{"description": "Do it.", **options})(function)
    assert_finds(check(run), "warning", words)


def token(days, feature="WebMCP"):
    expiry = int(time.time() + days * 86400)
    payload = json.dumps({"origin": "https://a.test:443", "feature": feature, "expiry": expiry})
    raw = b"\3" + bytes(64) + len(payload).to_bytes(4) + payload.encode()
    return base64.b64encode(raw).decode()


@pytest.mark.parametrize(
    ("value", "severity", "words"),
    [
        (token(-1), "error", "expired on"),
        (token(3), "warning", "expires on"),
        (token(90, "Other"), "error", "'Other'"),
        (token(90)[:-8], "error", "malformed"),
        ("your token here", "error", "malformed"),
    ],
    ids=["expired", "expiring", "other trial", "cut", "text"],
)
def test_origin_trial_tokens(app, run, value, severity, words):
    app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] = value
    assert_finds(check(run), severity, words, "new token")
    app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] = token(90)
    assert findings(check(run)) == ["No problems found."]


@pytest.mark.parametrize(
    ("header", "bad", "good"),
    [
        ("Permissions-Policy", "camera=(), tools=()", "devtools=(), tools=(self)"),
        ("Origin-Agent-Cluster", "?0", "?1"),
        ("Content-Security-Policy", "sandbox", "sandbox allow-scripts allow-same-origin"),
        ("Content-Security-Policy", "connect-src 'none'", "default-src 'self'"),
        ("Content-Security-Policy", "script-src 'nonce-a'", "script-src 'self' 'nonce-a'"),
    ],
)
def test_headers_that_stop_tools(app, run, header, bad, good):
    values = {"/shop/": bad, "/": good}

    @app.after_request
    def add_header(response):
        response.headers[header] = values.get(request.path, "")
        return response

    assert_finds(check(run), "error", "At /shop/:", header)


def test_a_guard_that_blocks_the_script(app, run):
    app.before_request(lambda: abort(401) if request.endpoint == "webmcp.static" else None)
    assert_finds(check(run, "/shop/"), "error", "HTTP 401", "Exempt")


def test_pages_that_cannot_be_checked(app, run):
    app.add_url_rule("/private", "private", lambda: redirect("/shop/"))
    assert_finds(check(run, "/shop/", "/nowhere"), "error", "/nowhere", "404")
    assert_finds(check(run, "/private"), "warning", "/private redirects a visitor to /shop/")


def test_forms_on_the_pages_named(app, run):
    add_page(app, "/form", "<form toolname=stock tooldescription=Count toolautosubmit></form>")
    result = check(run, "/shop/", "/form")
    assert result.exit_code == 1
    assert "error: form 'stock': At /form:" in result.output
    assert "WEBMCP_DECLARATIVE_FORMS" in result.output


def test_each_token_of_a_list_is_checked(app, run):
    pasted = token(90)[:40] + "\n  " + token(90)[40:]
    app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] = [pasted, token(-1)]
    assert_finds(check(run), "error", "expired on")


def test_a_login_view_that_does_not_exist(app, run):
    app.config["WEBMCP_LOGIN_VIEW"] = "auth.enter"
    assert_finds(check(run), "error", "'auth.enter'", "not an endpoint")
    app.config["WEBMCP_LOGIN_VIEW"] = "/enter"
    assert findings(check(run)) == ["No problems found."]


def test_a_store_that_cannot_be_written(run, tmp_path):
    (tmp_path / "instance").write_text("A file is in the folder's place.")
    assert_finds(check(run), "error", "No write can run", "instance folder")


@pytest.mark.parametrize("rule", ["/page", "/page/<int:id>"], ids=["requested", "read"])
def test_a_read_tool_that_can_return_no_data(app, run, rule):
    app.add_url_rule(rule, "page", lambda **values: render_template_string("<p>Hello</p>"))
    options = {
        "effect": "read_only",
        "description": "Read.",
        "params": {"id": "It."} if "<" in rule else {},
    }
    expose_endpoint(app, "page", **options)
    expose_endpoint(app, "page", name="as_text", text="p", **options)
    assert_finds(check(run), "warning", "'page' can return no data", "returns=")


class PostForm(FlaskForm):
    title = StringField("Title")


def test_a_form_with_several_buttons(app, run):
    form = type("Form", (PostForm,), {"drop": SubmitField(), "save": SubmitField()})
    app.add_url_rule("/create", "create", lambda: "", methods=["POST"])
    expose_endpoint(app, "create", effect="write", description="Go.", form=lambda: form())
    assert_finds(check(run), "error", "['drop', 'save']", "button=")
