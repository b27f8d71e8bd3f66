"""Every kind of tool registers and runs under each imitation."""

from playwright.sync_api import expect

from sample_app import create_app
from tests.apps import blog
from tests.apps.common import stored_posts
from tests.sample.support import NAMES, OUT, TO_MIAMI, TO_SHANGHAI, sign_in_by_keyboard


def test_the_sample(tmp_path, serve, page, agent, errors):
    site = serve(create_app({"INSTANCE_PATH": tmp_path}))
    page.goto(f"{site}/sign-in")
    sign_in_by_keyboard(page)
    offer = agent.call("search_flights", TO_MIAMI)["data"]["offers"][0]
    expect(page.locator("#summary")).to_contain_text(
        "New York (JFK, LGA), United States to Miami (MIA)"
    )
    booked = agent.confirm("book_flight", {"offer_id": offer["id"], "passengers": NAMES})
    assert (booked["status"], booked["data"]["passengers"]) == ("ok", NAMES)

    page.goto(f"{site}/status")
    with page.expect_navigation():
        flights = agent.call("flight_status", TO_SHANGHAI)["data"]
    expect(page.locator(".ticket")).to_have_count(len(flights))

    page.goto(f"{site}/assistance")
    request = {"passenger": NAMES[0], "flight_number": "MG682", "date": str(OUT)}
    started = agent.start("request_assistance", request | {"need": "Help for sight loss"})
    page.click("form[toolname=request_assistance][data-webmcp-filled] button")
    assert (agent.finish(started)["status"], errors) == ("ok", [])


def test_an_existing_app(tmp_path, serve, page, agent, errors):
    site = serve(app := blog.create_app(tmp_path))
    page.request.get(f"{site}/login?as=author")
    page.goto(site)
    for call, name, input in [
        (agent.call, "read_post", {"id": 2}),
        (agent.call, "create_post", {"title": "New", "body": "Hi"}),
        (agent.call, "edit_post", {"id": 4, "title": "Renamed"}),
        (agent.confirm, "delete_post", {"id": 1}),
    ]:
        with page.expect_event("load"):
            assert call(name, input)["status"] == "ok"
    assert (list(stored_posts(app)), stored_posts(app)[4][0], errors) == ([2, 3, 4], "Renamed", [])
