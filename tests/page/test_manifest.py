import gzip
import re

import pytest
from flask import Blueprint, session
from flask_wtf import CSRFProtect

from flask_webmcp import tool
from tests.support import add_page, by_name, post


def test_effects_set_hints_and_a_sentence(app, tools):
    for effect in ("read_only", "write", "consequential"):
        options = {"effect": effect, "untrusted_content": effect == "write"}
        tool(app, name=effect, description="Does it", **options)(lambda: None)
    listed = {
        name: (entry["description"], [hint for hint, on in entry["annotations"].items() if on])
        for name, entry in by_name(tools.tools()).items()
    }
    assert listed == {
        "read_only": ("Does it. Read-only.", ["readOnlyHint"]),
        "write": ("Does it. Changes data.", ["untrustedContentHint"]),
        "consequential": (
            "Does it. Has real consequences: the person confirms first.",
            ["consequentialHint"],
        ),
    }


def test_the_manifest_has_no_token_and_sets_no_cookie(app, client):
    CSRFProtect(app)
    tool(app, effect="write", name="save", description="Save.")(lambda: None)
    page = client.get("/")
    assert not {"Set-Cookie", "Vary"} & set(page.headers.keys())
    assert page.text == app.test_client().get("/").text
    assert client.get("/_webmcp/csrf").headers["Cache-Control"] == "no-store"


def test_when_hides_a_tool_and_refuses_its_calls(app, client, tools):
    options = {"name": "audit", "description": "Audit.", "when": lambda: "admin" in session}
    tool(app, effect="read_only", **options)(lambda: "books")
    assert tools.tools() == []
    assert post(client, "audit").json["status"] == "forbidden"
    with client.session_transaction() as stored:
        stored["admin"] = True
    assert tools.call("audit")["data"] == "books"


def test_the_runtime_is_one_small_cacheable_module(client):
    (source,) = re.findall(r'<script type="module" src="([^"]+)"', client.get("/").text)
    runtime = client.get(source)
    assert "immutable" in runtime.headers["Cache-Control"]
    assert len(gzip.compress(runtime.data, 6)) <= 8000
    assert not re.search(r"^import ", runtime.text, re.M)
    assert client.get("/_webmcp/static/000/runtime.js").status_code == 404


def test_client_js_serves_pages_that_jinja_does_not_render(app, client, tools):
    tool(app, effect="read_only", name="ping", description="Ping.")(lambda: "pong")
    add_page(app, "/plain", head='<script src="/_webmcp/client.js?include=ping"></script>')
    assert tools.call("ping", page="/plain")["data"] == "pong"
    unknown = client.get("/_webmcp/client.js?include=<nope>")
    assert (unknown.status_code, unknown.mimetype) == (400, "text/plain")
    foreign = client.get("/_webmcp/client.js", headers={"Sec-Fetch-Site": "cross-site"})
    assert foreign.status_code == 403


@pytest.mark.parametrize(("path", "names"), [("/en/sent", ["local", "site"]), ("/nope", ["site"])])
def test_a_page_that_no_get_leads_to_can_be_refreshed(app, client, path, names):
    section = Blueprint("section", __name__, url_prefix="/<lang>")
    section.add_url_rule("/sent", "sent", lambda lang: "", methods=["POST"])
    tool(section, effect="read_only", name="local", description="Go.")(lambda: 1)
    tool(app, effect="read_only", name="site", description="Go.")(lambda: 1)
    app.register_blueprint(section)
    manifest = client.get(path, headers={"X-WebMCP-Manifest": ""}).json
    assert ([tool["name"] for tool in manifest["tools"]], manifest["page"]) == (names, path)
