"""Drafted tools in Chromium, with the person's page following them."""

import pytest
from playwright.sync_api import expect

from tests.apps.common import stored_posts
from tests.apps.drafting import APPS, drafted_app


@pytest.mark.parametrize("kind", ["blog", "htmx", "plain"])
def test_the_person_confirms_each_write_and_sees_it(kind, tmp_path, serve, page, agent):
    client, _ = drafted_app(kind, tmp_path)
    app, about, main = client.application, APPS[kind], page.locator("main")
    site = serve(app)
    if cookie := client.get_cookie("session"):
        page.context.add_cookies([{"name": "session", "value": cookie.value, "url": site}])
    page.goto(site)

    assert "of 2" in str(agent.call("read_post", {"id": 2})["data"])
    expect(main).to_contain_text("Body of 2")
    for name, input in [
        (about.create, {"title": "Fresh"}),
        (about.edit, {"id": 3, "title": "Renamed"}),
    ]:
        assert agent.confirm(name, input)["status"] == "submitted"
        expect(main).to_contain_text(input["title"])
    agent.confirm("delete_post", {about.key: 3})
    expect(main).not_to_contain_text("Renamed")
    assert [title for title, *_ in stored_posts(app).values()] == ["Post 1", "Post 2", "Fresh"]
