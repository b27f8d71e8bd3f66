"""ToolClient gives what an agent gets in Chromium, for the same calls to twin apps."""

import pytest
from flask import abort, session

from flask_webmcp import Result, Unavailable, tool
from flask_webmcp.testing import ToolClient
from tests.browser import forms_app
from tests.chromium import without_move
from tests.views import blog


def create_blog(instance_path):
    app = blog.create_app(instance_path)

    @tool(app, effect="read_only", untrusted_content=True)
    def look(at: str, limit: int = 2) -> Result[list[int]]:
        """Look."""
        if at == "down":
            raise Unavailable("It is down.", retry_after=3)
        if at == "secret":
            abort(403)
        return Result.partial([1], "Half.") if at == "half" else Result([1] * int(at))

    @tool(app, effect="consequential")
    def count() -> int:
        """Count."""
        session["count"] = session.get("count", 0) + 1
        return session["count"]

    return app


ANONYMOUS = [
    *[("look", {"at": at}) for at in ("2", "0", "half", "down", "secret", "crash")],
    ("look", {"limit": "x", "ta": 1}),
    ("search", {"q": "Fir"}),
    ("create", {"title": "A"}),
    ("comment", {"id": 1, "text": "spam"}),
    ("comment", {"id": "1", "text": "ham"}),
]
SIGNED_IN = [
    ("count", {}, "decline"),
    ("count", {}, "confirm"),
    ("count", {}, "confirm"),
    *[("create", {"title": title}) for title in ("Second", " ", "boom")],
    ("edit_post", {"id": 2, "title": "First"}),
    ("edit_post", {"id": 2, "title": "你好"}),
    ("delete", {"id": 2}, "decline"),
    ("get_post", {"id": 2}),
    ("delete", {"id": 2}, "confirm"),
    ("get_post", {"id": 2}),
    ("logout", {}),
    ("get_post", {"id": 1}),
]


def test_functions_and_exposed_views(tmp_path, serve, page, agent):
    app, twin = create_blog(tmp_path / "browser"), create_blog(tmp_path / "client")
    site, client = serve(app), twin.test_client()
    tools, statuses = ToolClient(client), set()
    for start, calls in [("/", ANONYMOUS), ("/auth/login?as=someone", SIGNED_IN)]:
        page.goto(site + start)
        client.get(start)
        agent.wait_for(*(listed["name"] for listed in tools.tools()))
        assert list(agent.tools().values()) == tools.tools()
        for name, input, *button in calls:
            started = agent.start(name, input)
            if button:
                page.click(f"dialog button[value={button[0]}]")
            answer = agent.finish(started)
            assert answer == tools.call(name, input, confirm=button == ["confirm"])
            statuses.add(answer["status"])
    assert app.posts == twin.posts
    assert app.posts == {1: {"title": "First", "body": "", "comments": [["ham", True]]}}
    assert statuses == {
        *("ok", "empty", "partial", "submitted", "declined", "invalid_input", "unauthenticated"),
        *("forbidden", "not_found", "unavailable", "failed", "unknown_outcome"),
    }


@pytest.mark.parametrize(
    ("path", "name", "input"),
    [
        ("/search", "search", {"q": "a b", "exact": True, "size": "m"}),
        ("/search", "search", {"q": "x" * 11}),
        ("/search", "search", {"q": "a", "size": "l"}),
        ("/private", "note", {"text": "hello"}),
        *[("/auto", "note", {"text": text}) for text in ("hello", "spam", "receipt", "boom")],
    ],
)
def test_forms(tmp_path, serve, page, agent, path, name, input):
    app, twin = forms_app.create_app(tmp_path / "browser"), forms_app.create_app(tmp_path / "twin")
    tools = ToolClient(twin.test_client())
    page.goto(serve(app) + path)
    agent.wait_for(name)
    assert agent.tools()[name] == tools.tools(path)[0]
    assert without_move(agent.call(name, input)) == tools.call(name, input, page=path)
    assert app.received == twin.received
