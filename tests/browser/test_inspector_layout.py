"""The inspector shares the window with the sample app, on a laptop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from sample_app import create_app
from tests.model.endpoint import model_endpoint
from tests.support import NODE_MODULES

LAPTOP, PHONE, SMALL_PHONE = (1280, 800), (390, 844), (320, 568)

# Scrolls each of the page's controls and prices into view, and lists those that the inspector
# covers or that stick out of the window.
COVERED = """(scroll) => {
    const root = document.querySelector("webmcp-inspector").shadowRoot;
    const ours = root.querySelector("aside:not([hidden]), .launcher:not([hidden])");
    const wanted = "a, button, input:not([type=hidden]), select, .price";
    return [...document.querySelectorAll(wanted)].filter((element) => {
        if (!element.checkVisibility() || element.offsetWidth <= 1) return false;
        if (scroll) element.scrollIntoView({block: "nearest", behavior: "instant"});
        const [a, b] = [element.getBoundingClientRect(), ours.getBoundingClientRect()];
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        return (across > 1 && down > 1) || a.right > innerWidth;
    }).map((element) => element.outerHTML);
}"""


@pytest.fixture
def visit(serve, tmp_path, plain_page):
    with model_endpoint() as endpoint:
        settings = {"INSTANCE_PATH": tmp_path, "WEBMCP_INSPECTOR": True, **endpoint.settings}

        def visit(size):
            plain_page.set_viewport_size({"width": size[0], "height": size[1]})
            plain_page.goto(serve(create_app(settings)))
            plain_page.get_by_role("button", name="WebMCP · ").wait_for()
            return plain_page

        yield visit


def open_tools(page):
    page.get_by_role("button", name="WebMCP · ").click()
    panel = page.get_by_role("complementary", name="WebMCP inspector")
    panel.get_by_role("button", name="Tools", exact=True).click()
    return panel


def search(panel):
    panel.get_by_role("button", name=re.compile("^Try.*New York")).click()
    panel.page.locator(".price").first.wait_for()
    panel.locator("[role=log] details").wait_for()


def test_on_a_laptop_it_docks_beside_the_page(visit):
    page = visit(LAPTOP)
    panel = open_tools(page)
    search(panel)
    assert page.evaluate(COVERED, True) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= LAPTOP[0]
    assert page.locator("body").bounding_box()["width"] == panel.bounding_box()["x"]

    panel.get_by_role("button", name="Close").click()
    assert page.locator("body").bounding_box()["width"] == LAPTOP[0]


@pytest.mark.parametrize("size", [PHONE, SMALL_PHONE])
def test_on_a_phone_it_is_a_sheet_and_its_button_covers_nothing(visit, size):
    page = visit(size)
    expect(page.get_by_role("button", name="WebMCP · ")).to_be_in_viewport(ratio=1)
    for top in [0, 150, 300, 10_000]:
        page.evaluate("top => scrollTo({top, behavior: 'instant'})", top)
        assert page.evaluate(COVERED, False) == []

    panel = open_tools(page)
    search(panel)
    assert panel.bounding_box()["y"] >= size[1] / 2
    assert page.evaluate(COVERED, True) == []
    assert panel.evaluate("panel => panel.scrollWidth") <= size[0]


@pytest.mark.parametrize(("size", "scheme"), [(LAPTOP, "light"), (SMALL_PHONE, "dark")])
def test_a_failure_is_in_view_announced_and_accessible(visit, size, scheme):
    page = visit(size)
    page.emulate_media(color_scheme=scheme)
    panel = open_tools(page)
    search(panel)
    tool = panel.locator("#search_flights")
    tool.get_by_text("Input", exact=True).click()
    tool.locator("[name=return_date]").fill("2027-02-30")
    tool.locator("[name=origin]").press("Enter")
    alert = tool.get_by_role("alert")
    expect(alert).to_contain_text("invalid_input: return_date")
    expect(alert).to_be_in_viewport(ratio=0.99)
    marked = tool.locator(".field:has([aria-invalid])")
    expect(marked).to_be_in_viewport(ratio=0.99)
    assert marked.locator("input").bounding_box()["y"] + 24 < alert.bounding_box()["y"]

    page.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text())
    for view in ["Tools", "Chat"]:
        panel.get_by_role("button", name=view, exact=True).click()
        assert page.evaluate("axe.run()")["violations"] == []


@pytest.mark.parametrize("size", [SMALL_PHONE, (844, 390)])
def test_a_forms_refusal_is_in_view_on_the_page_that_it_leads_to(visit, size):
    page = visit(size)
    page.goto(f"{page.url}status")
    tool = open_tools(page).locator("#flight_status")
    if tool.get_attribute("open") is None:
        tool.locator("> summary").click()
    for name, value in {"origin": "Xqzzy", "destination": "Miami", "date": "2020-01-01"}.items():
        tool.locator(f"[name={name}]").fill(value)
    with page.expect_navigation():
        tool.locator(".run").click()
    expect(tool.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
    expect(tool.get_by_role("alert")).not_to_be_empty()
    expect(tool.locator("[name=origin]")).to_have_value("Xqzzy")
