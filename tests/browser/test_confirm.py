# The marks in the dialog and the samples of real writing are meant as they are.
# ruff: noqa: RUF001

from types import SimpleNamespace
from typing import Annotated

import pytest
from flask import abort, request
from flask_babel import Babel
from playwright.sync_api import expect
from pydantic import Field

from flask_webmcp import tool
from tests.chromium import axe_violations
from tests.support import add_login, add_page

DIALOG = "dialog[data-webmcp-confirm]"
CONFIRM = f"{DIALOG} button[value=confirm]"
NOTICE = "[data-webmcp-notice]"
MARK = "[data-webmcp-part=mark]"
TEA = {"item": "tea"}


@pytest.fixture
def shop(app, serve):
    shop = SimpleNamespace(bought=[], price=10, trouble=None)

    @tool(app, effect="consequential", confirm=lambda item: f"Buy {item} for ${shop.price}?")
    def buy(item: str) -> int:
        """Buy an item."""
        if shop.trouble:
            shop.trouble()
        shop.bought.append(item)
        return shop.price

    @tool(app, effect="consequential", title="Send money")
    def pay(to: Annotated[str, Field(title="Payee")], amount: int, urgent: bool = False) -> None:
        """Send money."""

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
    assert axe_violations(page, DIALOG) == []


def test_it_can_be_translated_and_restyled(shop, page, agent):
    page.goto(f"{shop.url}/arabic")
    agent.start("buy", TEA)
    expect(page.get_by_role("alertdialog", name="يطلب وكيل تأكيدك")).to_have_css(
        "border-radius", "1px"
    )
    decline, confirm = (page.get_by_role("button", name=n).bounding_box() for n in ("رفض", "تأكيد"))
    assert confirm["x"] < decline["x"]


def rows(page):
    page.wait_for_selector(DIALOG)
    labels, values = (page.locator(f"{DIALOG} {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(labels, values, strict=True))


def test_no_value_hides_or_imitates_a_row(shop, page, agent):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(shop.url)
    payee = "Bob" + " " * 200 + "amount: 1" + "\u2800" * 3000
    agent.start("pay", {"to": payee, "amount": 900})
    shown = rows(page)
    assert list(shown) == ["Payee", "amount", "urgent"]
    assert (shown["amount"], shown["urgent"], "amount: 1" in shown["Payee"]) == ("900", "No", False)
    expect(page.get_by_text("900", exact=True)).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Show all 3,212 characters").click()
    assert page.locator(MARK).all_inner_texts() == ["␣×200", "U+2800×3000"]
    assert axe_violations(page, DIALOG) == []


def test_content_that_does_not_fit_says_so(shop, page, agent):
    page.goto(shop.url)
    agent.start("buy", {"item": "tea" + "\n." * 100})
    more = page.get_by_text("There is more below")
    expect(more).to_be_visible()
    expect(page.locator(CONFIRM)).to_be_in_viewport(ratio=1)
    assert axe_violations(page, DIALOG) == []
    page.evaluate("document.querySelector('#webmcp-confirm-text').scrollTop = 1e6")
    expect(more).to_be_hidden()


#: A text, and the marks that stand for parts of it in a value and in the app's own text.
HIDDEN = [
    ("a\nb", ["↵"], []),
    ("a\r\n\r\n  - b", ["↵ ␣×4"], []),
    ("a" + "\n" * 40 + "b", ["↵×40"], ["↵×40"]),
    ("a" + "\u3164\u00a0" * 9 + "b", ["U+3164 U+00A0×18"], ["U+3164 U+00A0×18"]),
    ("a\u202e001b", ["U+202E"], ["U+202E"]),
    ("a\u200f1-2", ["U+200F"], ["U+200F"]),
    ("pay\u200dpa\x1bl", ["U+200D", "U+001B"], ["U+200D", "U+001B"]),
    ("م\u2067b", ["U+2067"], ["U+2067"]),
    ("م" + "\u200c" * 5 + "b", ["U+200C×4"], ["U+200C×4"]),
    ("😀\U000e0041\U000e0042b", ["U+E0041 U+E0042"], ["U+E0041 U+E0042"]),
]
WRITING = [
    "مُحَمَّد ١٢٣ د.إ.\u200f",
    "می\u200cخواهم",
    "क्\u200dष",
    "葛\U000e0100城\u3000太郎",
    "1\u202f000\u00a0€",
    "👩🏽\u200d🚀 ❤\ufe0f 1\ufe0f\u20e3 🏳\u200d🌈",
    "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
]


def test_hidden_characters_are_marked_and_real_writing_is_not(shop, page, agent):
    def shown(name, input):
        call = agent.start(name, input)
        page.wait_for_selector(DIALOG)
        marks, content = page.locator(MARK).all_text_contents(), page.text_content(DIALOG)
        page.keyboard.press("Escape")
        agent.finish(call)
        return marks, content

    page.goto(shop.url)
    for text, in_value, in_text in HIDDEN:
        assert shown("pay", {"to": text, "amount": 1})[0] == in_value, ascii(text)
        assert shown("buy", {"item": text})[0] == in_text, ascii(text)
    writing = " ".join(WRITING)
    assert writing in shown("pay", {"to": writing, "amount": 1})[1]
    writing += " 12\u200f/4\u200f/2030"
    assert writing in shown("buy", {"item": writing})[1]


def test_the_person_is_told_when_what_they_confirmed_fails(shop, page, agent):
    page.goto(shop.url)
    shop.trouble = lambda: abort(409, "Sold out.")
    assert agent.confirm("buy", TEA)["status"] == "conflict"
    expect(page.locator(NOTICE)).to_contain_text("did not succeed.Buy tea for $10?")
    expect(page.get_by_role("alert")).to_contain_text("Sold out.")
    assert axe_violations(page, NOTICE) == []

    shop.trouble = None
    assert (agent.confirm("buy", TEA)["status"], page.locator(NOTICE).count()) == ("ok", 0)

    shop.trouble = lambda: 1 / 0
    assert agent.confirm("buy", TEA)["status"] == "unknown_outcome"
    expect(page.locator(NOTICE)).to_contain_text("may or may not have been done")
    page.get_by_role("button", name="Close").click()
    expect(page.locator(NOTICE)).to_have_count(0)


def test_a_page_that_must_reload_first_lets_the_notice_be_read(app, shop, page, agent):
    add_login(app)
    page.clock.install(time=0)
    page.goto(f"{shop.url}/login?as=ann")
    page.goto(shop.url)
    call = agent.start("buy", TEA)
    page.wait_for_selector(DIALOG)
    page.request.get(f"{shop.url}/login?as=bob")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 30)
    page.click(CONFIRM)
    assert (agent.finish(call)["status"], shop.bought) == ("conflict", [])
    page.clock.run_for(4000)
    expect(page.locator(NOTICE)).to_be_visible()
    # Chromium may never close a page that is half-way through loading, so this waits for the end.
    with page.expect_event("load"):
        page.clock.run_for(1200)


def test_a_call_that_has_joined_outlives_the_first_callers_abort(shop, asked, page, agent):
    page.evaluate("document.addEventListener('webmcp:call', () => window.joined = true)")
    second = agent.start("buy", TEA)
    page.wait_for_function("window.joined")
    with page.expect_request(lambda sent: "x-webmcp-declined" in sent.headers):
        agent.abort(asked)
    page.click(CONFIRM)
    assert (agent.finish(second)["status"], shop.bought) == ("ok", ["tea"])


def test_its_words_follow_the_requests_locale(app, shop, page, agent):
    Babel(app, locale_selector=lambda: request.cookies.get("locale"))
    for locale, path, label, direction in [
        ("ar_EG", "/", "تأكيد", "rtl"),
        ("zh", "/", "确认", "ltr"),
        ("zh_TW", "/", "確認", "ltr"),
        ("zh_Hant_HK", "/", "確認", "ltr"),
        ("fi", "/", "Confirm", "ltr"),
        ("fi", "/arabic", "تأكيد", "rtl"),
    ]:
        page.context.add_cookies([{"name": "locale", "value": locale, "url": shop.url}])
        page.goto(shop.url + path)
        agent.start("buy", TEA)
        assert page.inner_text(CONFIRM) == label
        expect(page.locator(DIALOG)).to_have_css("direction", direction)
