"""What our headers and routes reveal of an app, and what reaches its pages and its log."""

import json

import pytest
from flask import Blueprint, abort, flash, redirect, session
from flask_wtf import FlaskForm
from pydantic import BaseModel, Field
from werkzeug.routing import BaseConverter
from wtforms import StringField
from wtforms.validators import DataRequired

from flask_webmcp import WebMCP, expose, set_result, tool
from flask_webmcp._protocol import pack
from flask_webmcp._views import follow
from tests.support import add_page, form_header, html

FORM = form_header("x")


@pytest.fixture
def app(bare_app):
    bare_app.config.update(WEBMCP_DECLARATIVE_FORMS=True, WTF_CSRF_ENABLED=False)
    WebMCP(bare_app)
    return bare_app


class SignIn(FlaskForm):
    secret_field = StringField(validators=[DataRequired("A <secret> error.")])


def invalid_form():
    form = SignIn()
    form.validate()
    return form


VIEWS = {
    "variable": lambda shows: html("{{ error }}" * shows, error="A <secret> error."),
    "form": lambda shows: html("{{ form.secret_field.errors[0] }}" * shows, form=invalid_form()),
    "flash": lambda shows: flash("A secret.") or html("{{ get_flashed_messages() }}" * shows),
    "description": lambda shows: abort(403 if shows else 409, "A <secret> reason."),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_that_is_no_tool_tells_only_what_its_page_shows(app, client, view):
    app.errorhandler(409)(lambda error: (html("Sorry."), 409))
    app.post("/<int:shows>")(view)
    for shows in (0, 1):
        texts = [client.post(f"/{shows}", headers=headers).text for headers in ({}, FORM)]
        assert ["secret" in text for text in texts] == [bool(shows)] * 2
        client.delete_cookie("session")


class Query(BaseModel):
    secret_name: str = Field("secret default", description="A secret description.")


@pytest.mark.parametrize("hidden", [False, True], ids=["public", "hidden"])
def test_definitions_are_public_unless_when_hides_them(app, client, hidden):
    admin = Blueprint("admin", __name__, url_prefix="/admin")
    admin.before_request(lambda: abort(403) if hidden is False else None)
    options = {"description": "A secret.", "when": (lambda: "admin" in session) if hidden else None}

    @tool(admin, effect="read_only", name="function", **options)
    def function(query: Query) -> str:
        return "secret data"

    @admin.route("/view/<int:secret_id>", methods=["GET", "POST"])
    @expose(effect="read_only", name="view", query=Query, **options)
    @expose(effect="write", name="form", form=SignIn, **options)
    def view(secret_id):
        set_result("secret data")
        return redirect("/")

    app.register_blueprint(admin)
    listings = [
        client.get("/_webmcp/client.js?include=admin"),
        client.get("/_webmcp/client.js?include=function,view,form"),
        client.get("/admin/view/1", headers={"X-WebMCP-Manifest": ""}),
        client.get("/nowhere", headers={"X-WebMCP-Manifest": "include=admin"}),
    ]
    assert ["A secret." in reply.text for reply in listings] == [not hidden] * 4
    if not hidden:
        return

    replies = [client.get("/admin/view/1", headers=FORM)]
    for input in ({}, {"typo": 1}):
        replies.append(client.post("/admin/_webmcp/tools/function", json=input))
        for name, method in [("view", "GET"), ("form", "POST")]:
            headers = {"X-WebMCP-Tool": name}
            for more in ({}, {"secret_id": 1}):
                reply = client.post("/_webmcp/views/admin.view", json=input | more, headers=headers)
                # The reply may repeat what the caller sent.
                assert "secret" not in reply.text.replace("secret_id" if more else "\0", "")
            headers["X-WebMCP-Input"] = pack(json.dumps([input | {"secret_id": 1}, {}]).encode())
            for step, verb in [("", method), ("prepare", method), ("page", "GET")]:
                marks = headers | {"X-WebMCP-Step": step, "X-WebMCP-Effect": "consequential"}
                replies.append(client.open("/admin/view/1", method=verb, json=input, headers=marks))
    assert [reply.text for reply in replies if "secret" in reply.text] == []


def test_a_converter_cannot_break_out_of_the_manifest(app, client):
    class Raw(BaseConverter):
        def to_url(self, value):
            return value

    app.url_map.converters["raw"] = Raw
    team = Blueprint("team", __name__, url_prefix="/<raw:team>")
    add_page(team)
    tool(team, effect="read_only", name="ping", description="Ping.")(lambda: 1)
    app.register_blueprint(team)
    block = client.get('/a"<b%5C/').text.partition("data-webmcp>")[2].partition("</script>")[0]
    assert json.loads(block)["tools"][0]["url"] == "/a%22%3Cb%5C/_webmcp/tools/ping"


def test_a_line_break_in_a_path_stays_on_one_line_of_the_log(app, client, caplog, monkeypatch):
    def when():
        raise ValueError("a\nforged")

    monkeypatch.setattr(follow, "_MAX_BYTES", 1)
    tool(app, effect="read_only", name="ping", description="Ping.", when=when)(lambda: 1)
    app.post("/<name>")(lambda name: html())
    client.post("/a%0Aforged", headers=FORM)
    assert [("forged" in text, "\n" in text) for text in caplog.messages] == [(True, False)] * 2


def test_what_an_after_request_function_redacts_stays_redacted(app, client):
    @app.after_request
    def redact(response):
        response.set_data(json.dumps({**response.json, "ssn": "***"}))
        return response

    app.get("/person")(lambda: {"ssn": "secret"})
    assert client.get("/person", headers=FORM).json["data"] == {"ssn": "***"}


def test_a_403_that_a_handler_hides_stays_hidden(app, client):
    for code in (403, 404):
        app.errorhandler(code)(lambda error: (html("Not found."), 404))
    app.get("/<int:code>")(lambda code: abort(code))
    answers = [client.get(f"/{code}", headers=FORM).json for code in (403, 404)]
    assert [answer["status"] for answer in answers] == ["not_found"] * 2
