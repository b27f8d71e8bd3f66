"""Annotated forms on the server: the helpers, the JSON block and the answers."""

import base64
import re
import sys
import zlib

import pytest
import wtforms as w
from flask import Response, flash, redirect, request
from flask_bootstrap import Bootstrap5
from flask_wtf import FlaskForm
from wtforms import validators as v

from flask_webmcp import WebMCP, set_result, tool
from flask_webmcp.declarative import check_forms, scan_forms
from flask_webmcp.declarative._submission import read_header, write_header
from tests.support import add_page, add_templates, html, replayed

FORM = '<form toolname="find" tooldescription="Find."><input name=q></form>'
BLOCK = re.compile(rb'<script type="application/json" data-webmcp>.*?</script>')


@pytest.fixture
def app(bare_app):
    bare_app.config["WEBMCP_DECLARATIVE_FORMS"] = True
    WebMCP(bare_app)
    return bare_app


class Request(FlaskForm):
    name = w.StringField("Name", [v.Length(2, 9)], description="As printed")
    email = w.EmailField("Email")
    size = w.RadioField("Size", choices=["s", "l"])
    send = w.SubmitField()


def test_the_helpers_work_in_a_macro_and_text_stays_text(app, client):
    text = 'Say "<b>" & مرحبا'
    macro = """{% macro form(text) %}
        <form {{ webmcp_form("say", text, autosubmit=True, title=text) }}>
        <input name=q {{ webmcp_param(text) }}></form>{% endmacro %}"""
    add_templates(app, macros=macro)
    app.get("/")(lambda: html("{% import 'macros.html' as m %}{{ m.form(text) }}", text=text))
    (found,) = scan_forms(client.get("/").text)
    assert (found.description, found.title, found.autosubmit) == (text, text, True)
    assert found.input_schema["properties"]["q"]["description"] == text


@pytest.mark.parametrize(
    "template",
    [
        """<form {{ webmcp_form("ask", "Ask", form=form) }}>
           {% for field in form %}{{ field() }}{% endfor %}</form>""",
        """{% from "bootstrap5/form.html" import render_form %}
           {{ render_form(form, render_kw=webmcp_form("ask", "Ask", form=form)) }}""",
    ],
    ids=["WTForms", "Bootstrap-Flask"],
)
def test_a_wtforms_form_describes_its_fields(app, client, template):
    Bootstrap5(app)
    app.get("/")(lambda: html(template, form=Request()))
    (found,) = scan_forms(client.get("/").text)
    fields = found.input_schema["properties"]
    assert {name: field.get("description") for name, field in fields.items()} == {
        "name": "Name. As printed. At least 2 and at most 9 characters.",
        "email": "Email. An email address.",
        "size": None,
    }
    assert found.description == (
        "Ask. size: Size. This only fills in the form: a person must submit it."
    )


class Groups(FlaskForm):
    size = w.RadioField("Size", choices=["s", "l"], description="Of the box")
    extras = w.SelectMultipleField(
        "Extras",
        [v.Length(max=2)],
        choices=["a", "b", "c"],
        widget=w.widgets.ListWidget(),
        option_widget=w.widgets.CheckboxInput(),
    )


@pytest.mark.parametrize(
    "fields",
    [
        "{{ form.size() }} {{ form.extras() }}",
        "{% for field in (form.size, form.extras) %}{{ field | join }}{% endfor %}",
        """{% from "bootstrap5/form.html" import render_field %}
           {{ render_field(form.size) }} {{ render_field(form.extras) }}""",
    ],
    ids=["whole", "one by one", "Bootstrap-Flask"],
)
def test_a_wtforms_form_describes_its_groups(app, client, tools, fields):
    Bootstrap5(app)
    start = '<form {{ webmcp_form("ask", "Ask", form=form) }}>'
    app.get("/")(lambda: html(f"{start}{fields}<button>Send</button></form>", form=Groups()))
    properties = tools.tools()[0]["inputSchema"]["properties"]
    assert {name: field["description"] for name, field in properties.items()} == {
        "size": "Size. Of the box.",
        "extras": "Extras. At most 2 choices.",
    }
    assert check_forms(client.get("/").text) == []


def test_webmcp_param_unpacks_into_a_field(app, client):
    app.get("/")(lambda: html("{{ form.name(**webmcp_param('Who')) }}", form=Request()))
    assert 'toolparamdescription="Who"' in client.get("/").text


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252", "shift_jis"])
@pytest.mark.parametrize("ending", ["", "</BODY>\r\n</html>\n"])
def test_a_page_gains_one_block_and_no_other_byte_changes(app, client, charset, ending):
    body = f"<P class=a>§\r\n{FORM.replace('Find.', '§').upper()}{ending}".encode(charset)
    app.get("/")(lambda: Response(body, content_type=f"text/html; charset={charset}"))
    page = client.get("/")
    assert BLOCK.subn(b"", page.data) == (body, 1)
    assert b'"description":"\\u00a7 ' in page.data
    assert page.content_length == len(page.data)


@pytest.mark.parametrize(
    "reply",
    [
        lambda: "<form><input name=q></form>",
        lambda: Response(iter([FORM])),
        lambda: Response(FORM, mimetype="text/plain"),
        lambda: Response(FORM, content_type="text/html; charset=nonsense"),
        lambda: FORM + " " * 5_000_000,
    ],
    ids=["no annotation", "streamed", "not HTML", "unknown charset", "too large"],
)
def test_other_replies_are_untouched(app, client, reply):
    app.get("/")(reply)
    page = client.get("/")
    assert page.status_code == 200
    assert page.data == app.make_response(reply()).get_data()


def test_a_page_without_annotations_is_not_parsed(app, client, monkeypatch, caplog):
    monkeypatch.setattr("flask_webmcp.declarative._scan.parse", lambda source: 1 / 0)
    app.get("/<int:annotated>")(lambda annotated: FORM if annotated else "<form></form>")
    client.get("/0")
    assert caplog.text == ""
    assert client.get("/1").text == FORM
    assert "ZeroDivisionError" in caplog.text


def test_debug_mode_logs_each_finding_once(app, client, caplog):
    app.debug = True
    tool(app, effect="read_only", name="find", description="Find.")(lambda: None)
    add_page(app, body=FORM)
    client.get("/")
    first = list(caplog.messages)
    client.get("/")
    assert caplog.messages == first
    assert len([message for message in first if "'find'" in message]) >= 2


def test_flag_off_the_helpers_write_nothing_and_pages_are_untouched(bare_app):
    WebMCP(bare_app)
    helpers = "<form {{ webmcp_form('a', 'b', form=form) }}>{{ form.name(**webmcp_param('c')) }}"
    bare_app.get("/")(lambda: html(helpers, "", form=Request()))
    bare_app.get("/hand", endpoint="hand")(lambda: FORM)
    assert "tool" not in bare_app.test_client().get("/").text
    assert bare_app.test_client().get("/hand").text == FORM


def test_flag_on_without_the_extra(bare_app, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("flask_webmcp.declarative")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "regress", None)
    bare_app.config["WEBMCP_DECLARATIVE_FORMS"] = True
    with pytest.raises(RuntimeError, match="pip install regress"):
        WebMCP(bare_app)


def test_a_resent_post_runs_once(app, client):
    notes = []

    @app.post("/notes")
    def add():
        notes.append(request.form["text"])
        set_result(len(notes))
        flash("Noted.")
        return redirect("/")

    headers = {"X-WebMCP-Form": write_header("note", {"text": "string"}), "X-WebMCP-Call": "1"}
    first, again = (client.post("/notes", data={"text": "a"}, headers=headers).json for _ in "12")
    assert again == replayed(first)
    assert (first["data"], first["messages"], notes) == (1, ["Noted."], ["a"])


def test_the_header_holds_any_names():
    fields = {"姓名": "string", "a=b&c": "number"}
    assert read_header(write_header("t", fields)).fields == fields


def test_a_malformed_or_oversized_header_is_no_header():
    good = write_header("t", {"a": "string"})
    oversized = zlib.compress(b'{"name":"t"' + b" " * 2_000_000 + b"}")
    for header in ("", "é", "AAAA", good[:12], base64.b64encode(oversized).decode()):
        assert read_header(header) is None


def test_tool_client_finds_the_form_of_a_streamed_page(app, tools):
    form = "<form toolname=find tooldescription=Find. toolautosubmit><input name=q></form>"
    app.add_url_rule("/streamed", "streamed", lambda: iter([html(form)]))
    assert tools.call("find", {"q": "a"}, page="/streamed")["input"] == {"q": "a"}
