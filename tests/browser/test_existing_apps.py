"""An agent lists, reads, creates, edits and deletes in each app, and the person watches."""

import json
from importlib import import_module

import pytest
from playwright.sync_api import expect

from flask_webmcp.testing import ToolClient
from tests.apps import blog
from tests.apps.common import stored_posts
from tests.chromium import without_move

#: For each app: where the person starts, the second page's number, and whether its views flash.
APPS = {
    "blog": ("/", 2, True),
    "admin": ("/admin/post/", 1, True),
    "smorest": ("/", 2, False),
    "apiflask": ("/", 2, False),
    "htmx": ("/", 2, True),
}


@pytest.mark.parametrize("kind", APPS)
def test_list_read_create_edit_and_delete(kind, tmp_path, serve, page, agent, errors):
    start, second_page, flashes = APPS[kind]
    create_app = import_module(f"tests.apps.{kind}").create_app
    app, twin = create_app(tmp_path / "browser"), create_app(tmp_path / "client")
    site, client, body = serve(app), twin.test_client(), page.locator("body")
    page.request.get(f"{site}/login?as=author")
    client.get("/login?as=author")
    page.goto(site + start)

    def call(name, input, *, moves):
        """Call in Chromium, wait for the page to follow, and hold ToolClient to the same answer."""
        page.evaluate("window.isOld = true")
        answer = (agent.confirm if name == "delete_post" else agent.call)(name, input)
        assert ("navigating" in answer) == (moves and kind != "htmx")
        answer = without_move(answer)
        if moves and kind != "htmx":
            page.wait_for_function("!window.isOld && document.readyState === 'complete'")
        mirrored = ToolClient(client).call(name, input, page=start, confirm=True)
        assert json.loads(json.dumps(answer).replace(site, "http://localhost")) == mirrored
        assert "Not for agents" not in str(answer)
        for message in answer.get("messages", ()):
            expect(body).to_contain_text(message)
        assert bool(answer.get("messages")) == (flashes and name not in ("list_posts", "read_post"))
        return answer

    first = call("list_posts", {}, moves=flashes)
    assert (first["status"], f"page {second_page}" in first["message"]) == ("partial", True)
    assert [f"Post {n}" in str(first["data"]) for n in (3, 2, 1)] == [True, True, False]
    last = call("list_posts", {"page": second_page}, moves=flashes)
    assert (last["status"], "Post 1" in str(last["data"])) == ("ok", True)
    expect(body).to_contain_text("Post 1")

    read = call("read_post", {"id": 2}, moves=flashes)
    assert (read["status"], "of 2" in str(read["data"])) == ("ok", True)
    expect(body).to_contain_text("Body of 2" if flashes else "Post 2")

    assert call("create_post", {"title": "新 & new", "body": "Hi"}, moves=True)["status"] == "ok"
    assert stored_posts(app)[4] == ("新 & new", "Hi", False)
    expect(body).to_contain_text("新 & new")

    edited = call("edit_post", {"id": 3, "title": "Renamed"}, moves=True)
    assert (edited["status"], edited["input"]) == ("ok", {"id": 3, "title": "Renamed"})
    # A browser sends a line break as CR LF, and htmx does not.
    body_as_sent = "Body\r\nof 3" if kind in ("blog", "admin") else "Body\nof 3"
    assert stored_posts(app)[3] == ("Renamed", body_as_sent, True)
    expect(body).to_contain_text("Renamed")

    # Flask-Admin takes the number in a hidden text field.
    assert call("delete_post", {"id": "3"}, moves=True)["status"] == "ok"
    assert (list(stored_posts(app)), stored_posts(twin)) == ([1, 2, 4], stored_posts(app))
    expect(body).not_to_contain_text("Renamed")
    assert errors == []


@pytest.fixture
def site(tmp_path, serve, page):
    site = serve(blog.create_app(tmp_path))
    page.request.get(f"{site}/login?as=author")
    return site


def test_back_returns_to_the_page_before(site, page, agent):
    page.goto(f"{site}/?page=2")
    agent.call("edit_post", {"id": 1, "pinned": False})
    expect(page.locator(".flash")).to_have_text("Saved.")
    page.evaluate("history.back()")
    page.wait_for_function("location.search === '?page=2'")


def test_a_tool_about_this_post_is_offered_only_on_its_page(site, page, agent):
    page.goto(site)
    agent.wait_for("list_posts", "read_post", "create_post", "edit_post", "delete_post")
    page.goto(f"{site}/posts/2")
    assert agent.call("edit_this_post", {"title": "Mine"})["input"] == {"id": 2, "title": "Mine"}
    expect(page.locator("h1")).to_have_text("Mine")


def test_a_refusal_and_unsaved_typing_leave_the_page_alone(site, page, agent):
    page.goto(f"{site}/posts/1")
    page.evaluate("window.isOld = true")
    assert agent.call("create_post", {"title": " "})["status"] == "invalid_input"
    assert agent.call("read_post", {"id": 9})["status"] == "not_found"
    page.wait_for_timeout(1600)
    page.get_by_label("Reply").fill("Half a thought")
    assert agent.call("create_post", {"title": "New"})["status"] == "ok"
    page.wait_for_timeout(1600)
    assert page.evaluate("window.isOld") is True
    expect(page.get_by_label("Reply")).to_have_value("Half a thought")
