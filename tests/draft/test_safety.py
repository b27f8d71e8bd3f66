"""A draft is safe to run and safe to paste."""

import ast

import pytest
from flask import redirect, render_template, request, session
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import escape

from flask_webmcp._draft.formatting import call
from flask_webmcp.testing import ToolClient
from tests.draft.support import add_page, add_receiver


def test_only_the_named_pages_are_requested_and_only_with_get(app, drafted):
    requests = []
    app.before_request(lambda: requests.append(f"{request.method} {request.path}"))
    body = """<a href="/other">Other</a><img src="/other">
      <form action="/other"><input name=q></form>
      <form method="post" action="/save"></form><p hx-get="/other" hx-trigger="load">"""
    add_page(app, "/", "index", body)
    add_page(app, "/other", "other", "")
    add_page(app, "/more/<int:id>", "more", "")
    add_receiver(app, "/save", "save")
    add_receiver(app, "/wipe", "wipe")
    app.add_url_rule("/away", "away", lambda: ("", 302, {"Location": "/other"}))
    app.add_url_rule("/logout", "logout", lambda: "")
    result = drafted("/", "/away", "/logout", "/save", "/missing")
    assert requests == ["GET /", "GET /away"]
    for line in (
        "/away: it redirects to /other, which was not opened. Check whether it needs --user",
        "/logout: it signs in or out.",
        "/missing: the app has no such URL.",
        "Other pages that you can name:\n  /more/<int:id>\n",
        "their own path:\n  POST /wipe\n",
    ):
        assert line in result.stderr


@pytest.mark.parametrize(
    "field",
    [
        '<input type="password" name="x">',
        '<input name="new_password">',
        '<input type="password" disabled>',
    ],
)
def test_a_form_with_a_password_is_left_out(app, drafted, field):
    add_page(
        app, "/", "index", f'<form method="post" action="/save"><input name="a">{field}</form>'
    )
    add_receiver(app, "/save", "save")
    result = drafted("/")
    assert (result.names(), "POST /save: it takes a password." in result.stderr) == ([], True)


def test_signing_in_or_out_is_left_out_whatever_it_is_called(app, drafted):
    body = """<form method="post" action="/hello"><input name="who"></form>
      <form method="post" action="/bye"></form><form method="post" action="/sign-out"></form>"""
    add_page(app, "/", "blog_index", body)
    add_receiver(app, "/sign-out", "out")

    @app.post("/hello")
    def hello():
        session["user_id"] = request.form["who"]
        return redirect("/")

    @app.post("/bye")
    def bye():
        session.pop("user_id", None)
        return redirect("/")

    result = drafted("/")
    assert (result.names(), result.stderr.count("it signs in or out")) == (["read_blog"], 3)


@pytest.mark.parametrize("value", ["Canary", "Menu"])
def test_no_records_value_is_in_the_draft(app, drafted, value):
    """The second value is also a word of the layout."""
    body = """<h1>{{ record.name }}</h1><h2>{{ heading }}</h2>
      <form method="post" action="/save/{{ record.name }}?tag={{ record.name }}">
        <label>{{ record.name }} <input name="title" value="{{ record.name }}"></label>
        <input name="text" placeholder="{{ heading }}"><input name="size_{{ record.name }}">
        <input type="hidden" name="slug" value="{{ record.name }}">
        <select name="tag">{% for t in tags %}<option value="{{ t }}">{{ t }}{% endfor %}</select>
        <button>Change {{ record.name }}</button>
      </form><a href="/?by={{ record.name }}">{{ record.name }}</a>"""
    add_page(app, "/<name>", "show", body, record={"name": value}, heading=value, tags=[value])
    add_receiver(app, "/save/<name>", "save")
    module = drafted(f"/{value}?q={value}").stdout
    assert ('"save"' in module, value.lower() in module.lower()) == (True, False)


@pytest.mark.parametrize(
    "words", ['"""); import os; ("""', 'Don\'t \\ "stop"', "削除する" * 14, "a\u202eb {x}"]
)
def test_a_pages_words_stay_text(app, drafted, words):
    body = f"""{{% raw %}}<form method="post" action="/save">
      <label>{escape(words)} <input name="a"></label>
      <button>{escape(words)}</button></form>{{% endraw %}}"""
    add_page(app, "/", "index", body)
    add_receiver(app, "/save", "add_note")
    drafted("/")
    tool = ToolClient(app.test_client()).tools()[0]
    assert words in tool["description"]
    assert tool["inputSchema"]["properties"]["a"]["description"].startswith(words)


@settings(max_examples=200)
@given(st.text(st.one_of(st.characters(), st.sampled_from("'\"\\ \n\t")), max_size=200))
def test_any_text_is_written_as_itself(text):
    (keyword,) = ast.parse(call("f", [("a=", text)], 0)).body[0].value.keywords
    assert keyword.value.value == text


@pytest.mark.parametrize(("rule", "path"), [("/wish/<int:id>", "/wish/1"), ("/wish", "/wish")])
def test_a_view_that_only_redirects_is_not_requested_though_it_is_named(app, drafted, rule, path):
    ran = []
    helper = ran.append

    @app.get(rule)
    def wish(id=0):
        if id > 9:
            return "No such thing.", 404
        helper(id)
        return redirect("/")

    result = drafted(path)
    assert (ran, 'write("wish"' in result.stdout or "only redirects" in result.stderr) == ([], True)


def test_no_model_has_a_passwords_field_though_the_page_prints_it(app, drafted):
    user = {"name": "Quill", "password_hash": "scrypt:hash"}
    add_page(app, "/", "index", "{{ user.name }} {{ user.password_hash }}", user=user)
    assert drafted("/").call("read_user")["data"] == {"user": {"name": "Quill"}}


def test_neither_draft_nor_check_requests_a_view_that_acts_and_may_render(app, drafted):
    notes = {1, 2, 3}
    forget = notes.discard
    add_page(app, "/", "index", "")

    @app.route("/a/<int:id>", methods=["GET", "POST"])
    def drop(id):
        forget(id)
        return redirect("/")
        return render_template("index.html")

    @app.get("/b/<int:id>")
    def bin(id):
        try:
            forget(id)
            return redirect("/")
        except LookupError:
            return render_template("index.html")

    @app.route("/c/<int:id>", methods=["GET", "POST"])
    def delete_note(id):
        notes.remove(id)
        return render_template("index.html", tab=request.args.get("tab"))

    paths = ["/a/1", "/b/2", "/c/3"]
    result = drafted(*paths)
    checked = app.test_cli_runner().invoke(args=["webmcp", "check", "/", *paths])
    assert (notes, checked.output.count("was not requested")) == ({1, 2, 3}, 3)
    for id, name in enumerate(["drop", "bin", "delete_note"], 1):
        result.call(name, id=id)
    assert notes == set()
