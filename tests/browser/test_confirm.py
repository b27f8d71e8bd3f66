from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from flask_webmcp import tool
from tests.support import NODE_MODULES, add_page

DIALOG = "dialog[data-webmcp-confirm]"
CONFIRM = f"{DIALOG} button[value=confirm]"
TEA = {"item": "tea"}


@pytest.fixture
def shop(app, serve):
    shop = SimpleNamespace(bought=[], price=10)

    @tool(app, effect="consequential", confirm=lambda item: f"Buy {item} for ${shop.price}?")
    def buy(item: str) -> int:
        """Buy an item."""
        shop.bought.append(item)
        return shop.price

    add_page(
        app,
        "/dark",
        head="<style>body {background: #111; color: #eee}</style>{{ webmcp_script() }}",
    )
    add_page(
        app,
        "/arabic",
        '<p data-webmcp-confirm-label="تأكيد" data-webmcp-decline-label="رفض"'
        ' data-webmcp-confirm-heading="يطلب وكيل تأكيدك"></p>',
        "<style>html {direction: rtl} dialog {border-radius: 1px}</style>{{ webmcp_script() }}",
    )
    shop.url = serve(app)
    return shop


@pytest.fixture
def asked(shop, page, agent):
    page.goto(shop.url)
    call = agent.start("buy", TEA)
    page.wait_for_selector(DIALOG)
    return call


def test_confirming_by_keyboard(shop, asked, page, agent):
    assert page.evaluate("document.activeElement.value") == "decline"
    assert page.evaluate(f"document.querySelector('{DIALOG}').matches(':modal')")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert agent.finish(asked) == {"status": "ok", "input": TEA, "data": 10}
    assert (shop.bought, page.locator(DIALOG).count()) == (["tea"], 0)


@pytest.mark.parametrize("key", ["Escape", "Enter"])
def test_declining(shop, asked, page, agent, key):
    page.keyboard.press(key)
    answer = agent.finish(asked)
    assert set(answer) == {"status", "input", "error", "retryable"}
    assert (answer["status"], shop.bought) == ("declined", [])


def test_a_script_cannot_confirm(shop, asked, page, agent):
    page.evaluate(f"document.querySelector('{CONFIRM}').click()")
    expect(page.locator(DIALOG)).to_be_visible()
    page.evaluate(f"document.querySelector('{DIALOG}').close('confirm')")
    assert (agent.finish(asked)["status"], shop.bought) == ("declined", [])


def test_the_agents_abort_closes_it(shop, asked, page, agent):
    agent.abort(asked)
    expect(page.locator(DIALOG)).to_have_count(0)
    assert shop.bought == []


def test_silence_declines(shop, page, agent):
    page.clock.install()
    page.goto(shop.url)
    call = agent.start("buy", TEA)
    page.wait_for_selector(DIALOG)
    page.clock.fast_forward(121_000)
    assert (agent.finish(call)["status"], shop.bought) == ("declined", [])


def test_requests_queue(shop, asked, page, agent):
    with page.expect_response("**/tools/buy"):
        second = agent.start("buy", {"item": "<b>rum</b>"})
    expect(page.locator(f"{DIALOG} p")).to_have_text(["Buy tea for $10?"])
    page.keyboard.press("Escape")
    expect(page.locator(f"{DIALOG} p")).to_have_text(["Buy <b>rum</b> for $10?"])
    page.click(CONFIRM)
    assert [agent.finish(call)["status"] for call in (asked, second)] == ["declined", "ok"]
    assert shop.bought == ["<b>rum</b>"]


def test_a_moved_price_is_put_to_the_person_again(shop, asked, page, agent):
    shop.price = 99
    page.click(CONFIRM)
    expect(page.locator(DIALOG)).to_contain_text("$99")
    assert shop.bought == []
    page.click(CONFIRM)
    assert agent.finish(asked)["data"] == 99


@pytest.mark.parametrize(
    ("path", "scheme"), [("/", "light"), ("/dark", "dark"), ("/arabic", "light")]
)
def test_it_is_accessible_and_follows_the_page(shop, page, agent, path, scheme):
    page.goto(shop.url + path)
    agent.start("buy", TEA)
    expect(page.locator(DIALOG)).to_have_css("color-scheme", scheme)
    page.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text("utf-8"))
    assert page.evaluate(f"async () => (await axe.run('{DIALOG}')).violations") == []


def test_it_can_be_translated_and_restyled(shop, page, agent):
    page.goto(f"{shop.url}/arabic")
    agent.start("buy", TEA)
    expect(page.get_by_role("alertdialog", name="يطلب وكيل تأكيدك")).to_have_css(
        "border-radius", "1px"
    )
    decline, confirm = (page.get_by_role("button", name=n).bounding_box() for n in ("رفض", "تأكيد"))
    assert confirm["x"] < decline["x"]
