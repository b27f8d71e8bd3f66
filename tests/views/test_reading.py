"""``returns`` and ``text``: what an agent reads of a page."""

import functools
import sqlite3
from contextlib import closing
from io import BytesIO
from types import SimpleNamespace

import pytest
from flask import flash, redirect, render_template_string, send_file, stream_template_string
from pydantic import BaseModel, ConfigDict

from flask_webmcp import WebMCP, expose, expose_endpoint
from flask_webmcp.testing import ToolClient
from tests.apps import common
from tests.support import html


class Post(BaseModel):
    title: str


class Posts(BaseModel):
    model_config = ConfigDict(extra="allow")
    posts: list[Post]


ROW = SimpleNamespace(title="One", password_hash="secret")
LOOP = "{% for post in posts %}{{ post.title }}{% endfor %}"
DATA = {"posts": [{"title": "One"}]}


def from_sqlite():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        return html(LOOP, posts=database.execute("SELECT 'One' AS title, 'secret' AS hash"))


@pytest.mark.parametrize(
    "view",
    [
        lambda: html(LOOP, posts=[ROW], token="secret"),
        lambda: html(LOOP, posts=iter([ROW])),
        lambda: stream_template_string(LOOP, posts=[ROW]),
        lambda: (render_template_string("An email", posts=[]), html(LOOP, posts=[ROW]))[1],
        lambda: {"posts": [vars(ROW)], "token": "secret"},
        from_sqlite,
    ],
    ids=["rows", "iterator", "streamed", "two templates", "JSON", "sqlite3"],
)
def test_only_the_declared_fields_leave(offer, tools, view):
    offer(view, returns=Posts)
    assert tools.call("it") == {"status": "ok", "input": {}, "data": DATA}


@pytest.mark.parametrize(
    ("effect", "status"), [("read_only", "failed"), ("write", "unknown_outcome")]
)
def test_a_model_that_does_not_fit(offer, tools, caplog, effect, status):
    offer(lambda: {"posts": [{"name": "secret"}]}, effect=effect, returns=Posts)
    answer = tools.call("it")
    assert (answer["status"], "secret" in str(answer)) == (status, False)
    assert "posts.0.title" in caplog.text


def test_a_page_that_a_write_renders_proves_nothing(offer, tools):
    offer(lambda: html(LOOP, posts=[ROW]), effect="write", returns=Posts)
    answer = tools.call("it")
    assert (answer["status"], answer["data"]) == ("submitted", DATA)


def test_a_page_that_shows_an_error_is_in_doubt(offer, tools):
    offer(lambda: html("{{ error }}", posts=[], error="The index is down."), returns=Posts)
    answer = tools.call("it")
    assert (answer["status"], answer["message"]) == ("submitted", "The index is down.")


def test_an_error_variable_that_no_page_shows_stays_on_the_server(offer, tools):
    offer(lambda: html(LOOP, posts=[ROW], error="secret"), returns=Posts)
    assert tools.call("it") == {"status": "ok", "input": {}, "data": DATA}


def test_a_read_that_redirects_has_no_data(offer, tools):
    offer(lambda: flash("Moved.") or redirect("/"), returns=Posts)
    assert set(tools.call("it")) == {"status", "input", "location", "messages"}


PAGE = """<nav>Menu</nav><main>
  <h1>Posts</h1><script>secret()</script><style>.secret {}</style>
  <p hidden>secret</p><p style="display: none">secret</p><p class="a d-none">secret</p>
  <p aria-hidden="true">secret</p><template>secret</template><!-- secret -->
  <p class="d-none d-md-block">Wide</p>
  <form><input type="hidden" name="csrf_token" value="secret"><input type="password" value="secret">
  </form>
  <table><tr><th>Title</th><th></th></tr>
  <tr><td><a href="/1">snake_case</a></td><td><a href="/1/edit" title="Edit"><i></i></a></td></tr>
  </table>
</main>"""


def test_text_is_what_a_person_reads_as_markdown(offer, tools):
    offer(lambda: html(PAGE), text="main")
    assert tools.tools()[0]["annotations"]["untrustedContentHint"] is True
    assert tools.call("it")["data"].split("\n") == [
        *("# Posts", "", "Wide", ""),
        *("| Title |  |", "| --- | --- |", "| [snake_case](/1) | [Edit](/1/edit) |"),
    ]


@pytest.mark.parametrize(("body", "status"), [("<main> </main>", "empty"), ("<p>Hi</p>", "failed")])
def test_an_empty_element_and_a_missing_one(offer, tools, body, status):
    offer(lambda: html(body), text="main")
    assert tools.call("it")["status"] == status


@pytest.mark.parametrize(
    "data", [{"tests": 90, "errors": 3}, {"error": "E501"}, {"status": "error"}, {"ok": False}]
)
def test_a_reads_data_is_not_judged_by_its_words(offer, tools, data):
    offer(lambda: data)
    assert tools.call("it") == {"status": "ok", "input": {}, "data": data}


@pytest.mark.parametrize(
    "block",
    ["{}", "[]", "null", '{"@context": "https://schema.org"}', '{"@type": "Order", "id": ""}'],
)
@pytest.mark.parametrize("effect", ["read_only", "write"])
def test_a_json_ld_placeholder_is_no_data(offer, tools, block, effect):
    offer(lambda: f'<script type="application/ld+json">{block}</script>', effect=effect)
    assert tools.call("it") == {"status": "submitted", "input": {}, "location": "/it"}


def test_text_knows_optional_end_tags_code_and_hidden_matches(offer, tools):
    page = "<main hidden>secret</main><main><ul><li>1<li>2</ul><pre>a\n\n\nb</pre></main>"
    offer(lambda: html(page), text="main")
    assert tools.call("it")["data"] == "- 1\n- 2\n\n```\na\n\n\nb\n```"


def test_a_page_that_a_decorator_above_expose_renders_is_in_doubt(app, tools):
    view = expose(effect="read_only", name="it", description="Read.", text="main")(lambda: "")
    app.get("/it")(functools.wraps(view)(lambda: html("<main>Sign in.</main>") or view()))
    assert tools.call("it")["status"] == "submitted"


class Author(BaseModel):
    author: str


@pytest.mark.parametrize(
    ("options", "status"),
    [({"returns": Posts}, "partial"), ({"text": "body"}, "partial"), ({"returns": Author}, "ok")],
)
def test_a_pagination_that_reaches_the_template_beside_its_items(tmp_path, options, status):
    app = common.make_app(tmp_path, {})
    WebMCP(app)

    @app.get("/")
    def index():
        found = common.db.paginate(common.newest_first(), per_page=2)
        return html(LOOP + " {{ author }}", posts=found.items, pagination=found, author="A")

    expose_endpoint(app, "index", effect="read_only", description="List.", **options)
    assert ToolClient(app.test_client()).call("index")["status"] == status


@pytest.mark.parametrize("selector", ["body", "main"])
@pytest.mark.parametrize(
    ("mimetype", "status", "data"),
    [
        ("text/csv", "ok", "[1,2]"),
        ("application/json", "failed", None),
        ("image/png", "failed", None),
    ],
)
def test_text_takes_no_other_reply_for_an_empty_page(
    offer, tools, selector, mimetype, status, data
):
    offer(lambda: send_file(BytesIO(b"[1,2]"), mimetype), text=selector)
    answer = tools.call("it")
    assert (answer["status"], answer.get("data")) == (status, data)
