"""The sample app as people meet it: without JavaScript or WebMCP, on a phone, by screen reader."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from sample_app import create_app
from tests.sample.support import BACK, NAMES, OUT, TO_MIAMI, TO_SHANGHAI, sign_in_by_keyboard
from tests.support import NODE_MODULES

AXE = NODE_MODULES / "axe-core/axe.min.js"
CUT_OFF = """fields => fields.filter((field) => {
    const given = field.offsetWidth;
    field.style.width = "max-content";
    const needed = field.offsetWidth;
    field.style.width = "";
    return given < needed;
}).map((field) => field.name)"""


@pytest.fixture
def site(serve, tmp_path):
    return serve(create_app({"INSTANCE_PATH": tmp_path}))


def name_the_passengers(page):
    for number, name in enumerate(NAMES, 1):
        page.get_by_label(f"Full name of passenger {number}").fill(name)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_search_book_and_cancel_without_javascript(site, plain_browser):
    with plain_browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(site)
        page.get_by_label("From").fill("new york")
        page.get_by_label("To", exact=True).fill("miami")
        page.get_by_label("Depart", exact=True).fill(str(OUT))
        page.get_by_label("Return").fill(str(BACK))
        page.get_by_label("Passengers").fill("2")
        page.keyboard.press("Enter")
        price = page.locator(".price").first.inner_text()

        page.get_by_role("link", name="Select").first.press("Enter")
        sign_in_by_keyboard(page)
        name_the_passengers(page)
        booking = page.get_by_role("article")
        expect(booking).to_contain_text("Confirmed")
        expect(booking).to_contain_text(price)

        booking.locator("summary").press("Enter")
        page.get_by_role("button", name="Yes, cancel it").press("Enter")
        expect(booking).to_contain_text("Cancelled")


def test_an_example_in_the_inspector_moves_the_page_without_webmcp(
    monkeypatch, serve, tmp_path, plain_page
):
    monkeypatch.setenv("FLASK_WEBMCP_INSPECTOR", "true")
    page = plain_page
    page.goto(serve(create_app({"INSTANCE_PATH": tmp_path})))
    assert page.evaluate("(document.modelContext ?? navigator.modelContext) === undefined")
    page.get_by_role("button", name="WebMCP").click()
    expect(page.locator("[data-offer]")).to_have_count(0)

    page.get_by_role("button", name=re.compile("^Try.*New York")).click()
    expect(page.locator("#summary h2")).to_contain_text(
        "New York (JFK, LGA), United States to Miami"
    )
    expect(page.locator("[data-offer]")).to_have_count(3)
    expect(page.locator("[role=search] [name=origin]")).to_have_value("New York")
    expect(page).to_have_url(re.compile("destination=Miami"))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_every_page_is_accessible_fits_and_stays_at_home(site, plain_page, scheme, width):
    page = plain_page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def audit():
        page.evaluate(AXE.read_text("utf-8"))
        violations = page.evaluate("async () => (await axe.run()).violations")
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        assert page.locator("[type=date]").evaluate_all(CUT_OFF) == [], page.url

    for path in [
        "/",
        "/?" + urlencode(TO_MIAMI | {"origin": "Portland"}),
        "/status?" + urlencode(TO_SHANGHAI),
        "/?" + urlencode(TO_MIAMI | {"max_price": 1}),
        "/status",
        "/status?origin=Portland",
        "/assistance",
        "/sign-up",
        "/nowhere",
        "/?" + urlencode(TO_MIAMI | {"destination": "London", "per_page": 3}),
    ]:
        page.goto(site + path)
        audit()
    with page.expect_navigation():
        page.get_by_role("link", name="Select").first.click()
    audit()
    sign_in_by_keyboard(page)
    audit()
    name_the_passengers(page)
    page.locator("summary").click()
    audit()
    page.go_back()
    audit()
    page.goto(f"{site}/?{urlencode(TO_SHANGHAI)}")
    for position in ("One down", "Both down"):
        with page.expect_navigation():
            page.get_by_role("button", name=position).click()
        audit()
    assert [url for url in requested if not url.startswith((f"{site}/", "data:"))] == []
