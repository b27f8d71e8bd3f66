"""How the assistant looks, in the sample app and under its Content Security Policy."""

import datetime
import gzip

import pytest
from flask import render_template_string
from playwright.sync_api import expect

from sample_app import create_app
from tests.browser.assistant.support import Chat
from tests.chromium import axe_violations
from tests.model.endpoint import calls, error, says

MARKUP = '<img src=x onerror="window.ran = 1">'
REPLY = f"""\
The **cheapest**: {MARKUP} ![A plane](https://elsewhere.example/plane.png)

| Airline | Departs | Arrives | Stops | Duration | Price |
|---|---|---|---|---|---|
| Marigold | 08:10 | 11:20 | Non-stop | 3 h 10 min | $212 |

[Your bookings](/bookings/), [our own site](https://elsewhere.example/a) or [this](ftp://a.example).
"""
DAY = datetime.date.today() + datetime.timedelta(30)
SEARCH = ("search_flights", {"origin": "New York", "destination": "Miami", "date": str(DAY)})


@pytest.fixture
def sample(serve, tmp_path, endpoint):
    return serve(create_app({"INSTANCE_PATH": tmp_path, **endpoint.settings}))


def test_it_is_small_until_it_is_opened(sample, plain_page):
    sizes = {}

    def note(response):
        if "/assistant/" in response.url:
            sizes[response.url.rpartition("/")[2]] = len(gzip.compress(response.body()))

    plain_page.on("response", note)
    plain_page.goto(sample, wait_until="networkidle")
    assert list(sizes) == ["launcher.js"]
    assert sum(sizes.values()) <= 2000
    plain_page.get_by_role("button", name="Assistant").click()
    plain_page.get_by_role("textbox", name="Ask").wait_for()
    plain_page.wait_for_load_state("networkidle")
    assert 2000 < sum(sizes.values()) <= 20_000


def test_markdown_is_readable_and_harmless(sample, page, errors, endpoint):
    chat = Chat(page, sample)
    endpoint.add(says(REPLY))
    chat.ask(MARKUP)
    chat.wait_for("cheapest")
    expect(chat.log.locator("strong")).to_have_text("cheapest")
    expect(chat.log.get_by_role("cell").last).to_have_text("$212")
    expect(chat.log.locator(".reply")).to_contain_text(f"{MARKUP} A plane")
    expect(chat.element.locator("img")).to_have_count(0)
    links = chat.log.get_by_role("link")
    expect(links).to_have_text(["Your bookings", "our own site (elsewhere.example)"])
    expect(links.last).to_have_attribute("rel", "noopener noreferrer")
    assert errors == []


def test_an_arabic_list_keeps_one_direction(chat, endpoint):
    endpoint.add(says("- Marigold Air MG682: صباحًا\n- رحلة Tern Lines"))
    chat.ask("ابحث عن رحلة إلى DXB")
    chat.wait_for("Marigold")
    expect(chat.log.locator(".question p")).to_have_css("direction", "rtl")
    expect(chat.log.locator("li")).to_have_count(2)
    for item in chat.log.locator("li").all():
        expect(item).to_have_css("direction", "rtl")


@pytest.mark.parametrize(
    ("tag", "name", "ask", "busy"),
    [
        ("ar-EG", "المساعد", "اسأل", "مشغول"),
        ("zh-CN", "助手", "提问", "正忙"),
        ("zh-TW", "助理", "提問", "忙碌"),
        ("fi", "Assistant", "Ask", "is busy"),
    ],
)
def test_it_speaks_the_pages_language(app, serve, plain_page, endpoint, tag, name, ask, busy):
    page = f"<!doctype html><html lang={tag}><meta charset=utf-8>{{{{ webmcp_script() }}}}<body>"
    app.add_url_rule("/own", "own", lambda: render_template_string(page))
    chat = Chat(plain_page, serve(app) + "/own", name)
    expect(chat.box).to_have_accessible_name(ask)
    expect(chat.element).to_have_css("direction", "rtl" if tag == "ar-EG" else "ltr")
    endpoint.add(error(429, "Slow down."))
    chat.ask("Hello")
    chat.wait_for(busy)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("size", [(320, 568), (390, 844), (1280, 800), (568, 320), (844, 390)])
def test_it_fits_beside_the_page_and_is_accessible(sample, plain_page, endpoint, size, scheme):
    page = plain_page
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.emulate_media(color_scheme=scheme)
    chat = Chat(page, f"{sample}/status")
    assert axe_violations(page, "webmcp-assistant") == []
    endpoint.add(calls(SEARCH), says(REPLY), says("Which?"), error(500, "."))
    endpoint.add(calls(("list_bookings", {})))
    steps = {"Flights": "cheapest", "Book": "Which?", "Hm": "could not", "Mine?": "signing in"}
    for question, words in steps.items():
        chat.ask(question)
        chat.wait_for(words)
    expect(chat.log.locator(".call b").first).to_have_text("Searched flights")
    expect(page.locator("#summary")).to_contain_text("to Miami")
    assert axe_violations(page, "html") == []

    transcript = chat.element.locator(".transcript")
    assert transcript.bounding_box()["height"] >= 150
    assert transcript.evaluate("box => box.scrollWidth <= box.clientWidth")
    expect(chat.log.get_by_role("link", name="Sign in")).to_be_in_viewport(ratio=1)
    expect(chat.button("Clear")).to_be_in_viewport(ratio=1)
    colours = [
        each.evaluate("e => getComputedStyle(e).color") for each in (chat.box, page.locator("body"))
    ]
    assert colours[0] == colours[1]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_its_own_colours_follow_the_page_and_are_accessible(chat, endpoint, scheme):
    chat.page.evaluate("scheme => document.documentElement.style.colorScheme = scheme", scheme)
    endpoint.add(calls(("echo", {"text": "a"}), ("echo", {})), says(REPLY))
    chat.ask("Hello")
    chat.wait_for("cheapest")
    expect(chat.element).to_have_css("color-scheme", scheme)
    assert axe_violations(chat.page, "webmcp-assistant") == []
