"""``expose_endpoint``, and the options that shape a call or move the page."""

from io import BytesIO

import pytest
from flask import Blueprint, Flask, flash, redirect, request
from flask_wtf import FlaskForm
from flask_wtf.file import FileField, FileRequired
from wtforms import StringField

from flask_webmcp import WebMCP, expose, expose_endpoint
from flask_webmcp.testing import ToolClient
from tests.support import add_page, html


def test_an_endpoint_is_offered_on_one_app_only_and_may_have_two_tools():
    shared = Blueprint("shared", __name__)
    add_page(shared)
    shared.add_url_rule("/count", "count", lambda: [1])
    apps = [Flask(__name__), Flask(__name__)]
    for app in apps:
        WebMCP(app)
        app.register_blueprint(shared)
    for name in (None, "tally"):
        expose_endpoint(apps[0], "shared.count", name=name, effect="read_only", description="Go.")
    first, second = (ToolClient(app.test_client()) for app in apps)
    assert [first.call(name)["data"] for name in ("count", "tally")] == [[1], [1]]
    assert second.tools() == []


def test_an_unknown_endpoint_names_the_nearest(app):
    app.add_url_rule("/posts", "list_posts", lambda: [])
    with pytest.raises(
        ValueError, match=r"no endpoint 'list_post'. The nearest are \['list_posts'"
    ):
        expose_endpoint(app, "list_post", effect="read_only")


def test_a_bound_method(app, offer, tools):
    class Counter:
        def count(self):
            return [7]

    with pytest.raises(TypeError, match="Use expose_endpoint"):
        expose(effect="read_only", description="Count.")(Counter().count)
    offer(Counter().count)
    assert tools.call("it")["data"] == [7]


def test_from_page(app, offer, tools):
    add_page(app, "/posts/<id>")
    offer(lambda id, kind: [id, kind], "/it/<int:id>/<kind>", from_page=["id"])
    assert [len(tools.tools(page)) for page in ("/", "/posts/new", "/posts/7")] == [0, 0, 1]
    assert list(tools.tools("/posts/7")[0]["inputSchema"]["properties"]) == [
        "kind",
        "continue_from",
    ]
    answer = tools.call("it", {"kind": "a"}, page="/posts/7")
    assert (answer["input"], answer["data"]) == ({"id": 7, "kind": "a"}, [7, "a"])
    assert list(tools.call("it", {"kind": "a", "id": 8}, page="/posts/7")["fields"]) == ["id"]


class Note(FlaskForm):
    text = StringField("Text")


def test_params_describe_url_variables_and_override_labels(offer, tools):
    params = {"id": "The number.", "text": "What to say."}
    offer(lambda id: [], "/it/<id>", effect="write", form=Note, params=params)
    properties = tools.tools()[0]["inputSchema"]["properties"]
    assert {name: field["description"] for name, field in properties.items()} == params


def test_headers_go_with_the_call(offer, tools):
    offer(lambda: [request.headers.get("HX-Request")], headers={"HX-Request": "true"})
    assert tools.call("it")["data"] == ["true"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"from_page": ["id"]}, "has no such variable"),
        ({"params": {"nope": "No."}}, "describes 'nope'"),
        ({"headers": {"Cookie": "a"}}, "cannot send"),
        ({"headers": {"X-Note": "a\r\nb: c"}}, "one line of ASCII"),
        ({"text": "main", "returns": dict}, "not both"),
        ({"text": "main >"}, "a CSS selector"),
        ({"method": "OPTIONS"}, "needs a 'method'"),
    ],
)
def test_mistakes_raise_at_once(offer, options, message):
    with pytest.raises(ValueError, match=message):
        offer(lambda: "", **options)


@pytest.mark.parametrize(
    ("effect", "follow", "reply", "instructions"),
    [
        ("read_only", True, html, {"url": "/it"}),
        ("read_only", True, lambda: [1], None),
        ("write", True, lambda: redirect("http://localhost/?a"), {"url": "/?a"}),
        ("write", True, lambda: ("", 204, {"HX-Redirect": "/"}), {"url": "/"}),
        ("write", True, lambda: {"id": 1}, {"reload": True}),
        ("write", True, lambda: ("No.", 409), None),
        ("write", "#list", lambda: "<li>One</li>", {"show": [["#list", "<li>One</li>"]]}),
        ("write", "#list", lambda: ("", 204), {"reload": True}),
        ("write", False, lambda: redirect("/"), None),
    ],
)
def test_where_the_page_follows(offer, client, effect, follow, reply, instructions):
    offer(lambda: flash("Done.") or reply(), effect=effect, follow=follow)
    method = "GET" if effect == "read_only" else "POST"
    answer = client.open("/it", method=method, headers={"X-WebMCP-Tool": "it"}).json
    assert answer.get("_page", {}).get("follow") == instructions
    with client.session_transaction() as stored:
        assert ("_flashes" in stored) == (effect == "write" and instructions is not None)


@pytest.mark.parametrize("validators", [[FileRequired()], []], ids=["required", "optional"])
def test_uploads(app, offer, tools, validators):
    class Upload(Note):
        photo = FileField("Photo", validators)

    def view():
        form = Upload()
        assert form.validate_on_submit()
        return [form.text.data, form.photo.data and len(form.photo.data.read())]

    app.config["WEBMCP_MAX_INPUT_BYTES"] = 1000
    offer(view, effect="consequential", form=Upload, page=False)
    assert list(tools.tools()[0]["inputSchema"]["properties"]) == ["text"]
    without = tools.call("it", {"text": "a"}, confirm=True)
    assert without["status"] == ("declined" if validators else "ok")
    files = {"photo": (BytesIO(bytes(5000)), "me.png")}
    answer = tools.call("it", {"text": "a"}, confirm=True, files=files)
    assert answer == {"status": "ok", "input": {"text": "a"}, "data": ["a", 5000]}
