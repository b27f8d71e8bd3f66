"""The sample's search page in a person's hands."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from sample_app import create_app
from tests.sample.support import OUT, TO_MIAMI, TO_SHANGHAI, offers_on


@pytest.fixture
def site(serve, tmp_path):
    return serve(create_app({"INSTANCE_PATH": tmp_path}))


@pytest.fixture
def scriptless(plain_browser):
    with plain_browser.new_context(java_script_enabled=False) as context:
        yield context.new_page()


def click(page, text):
    with page.expect_navigation():
        page.get_by_text(text, exact=True).click()


def fill_in(page, **values):
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(str(value))


def test_chinese_and_arabic_names_are_found(site, scriptless):
    page = scriptless
    page.goto(site)
    fill_in(page, origin="北京", destination="دبي", date=OUT)
    click(page, "Search")
    expect(page.locator("#summary h2")).to_have_text("Beijing (PEK, PKX) to Dubai (DWC, DXB)")


def test_three_mistakes_are_shown_at_once(site, scriptless):
    page = scriptless
    page.goto(site)
    fill_in(page, origin="某某村", destination="Portland", date="20277-03-15")
    click(page, "Search")
    expect(page.get_by_role("alert")).to_contain_text(
        ["That place is unknown", "several places", "Give a real date, with a four-digit year."]
    )
    expect(page.get_by_label("Depart", exact=True)).to_have_value("20277-03-15")


def test_next_keeps_a_sort_order_that_was_just_chosen(site, scriptless):
    page = scriptless
    page.goto(f"{site}/?{urlencode(TO_MIAMI | {'sort': 'departure', 'page': 2})}")
    expected = offers_on(page.content())
    page.goto(f"{site}/?{urlencode(TO_MIAMI)}")
    page.get_by_label("Sort by").select_option("departure")
    click(page, "Next")
    expect(page.get_by_label("Sort by")).to_have_value("departure")
    assert offers_on(page.content()) == expected != []

    click(page, "Search")
    expect(page.get_by_text("Page 1 of")).to_be_visible()
    assert "csrf" not in page.url


def test_the_switch_keeps_a_half_typed_search(site, scriptless):
    page = scriptless
    page.goto(site)
    fill_in(page, origin="Lisb", passengers=3)
    click(page, "Sold out")
    expect(page.get_by_role("button", pressed=True)).to_have_text("Sold out")
    expect(page.get_by_label("From")).to_have_value("Lisb")
    expect(page.get_by_label("Passengers")).to_have_value("3")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_outage_on_a_late_page_shows_the_last_page_and_the_outage(site, page, agent):
    page.goto(site)
    agent.call("search_flights", TO_SHANGHAI | {"page": 4})
    click(page, "One down")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    expect(page.locator("#summary")).to_contain_text("Southline is down")


def test_an_agents_failed_search_shows_the_outage_as_a_persons_does(site, page, agent):
    page.goto(site)
    click(page, "Both down")
    assert agent.call("search_flights", TO_MIAMI)["status"] == "unavailable"
    shown = page.inner_text("main")
    assert "Search is unavailable" in shown
    expect(page.get_by_label("From")).to_have_value("New York")
    assert page.reload().status == 503
    assert page.inner_text("main") == shown


def test_another_day_is_not_advised_for_places_with_no_flights(site, scriptless):
    scriptless.goto(f"{site}/?origin=JFK&destination=EWR&date={OUT}")
    expect(scriptless.locator("#results")).to_have_text(
        "No flights found. These places are too close together to fly between."
    )


@pytest.mark.parametrize("searcher", ["person", "agent"])
@pytest.mark.parametrize(("width", "height"), [(320, 568), (390, 844), (1280, 800)])
def test_the_results_come_into_view(site, page, agent, searcher, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(site)
    if searcher == "agent":
        agent.call("search_flights", TO_SHANGHAI)
    else:
        fill_in(page, **TO_SHANGHAI)
        click(page, "Search")
    expect(page.locator("#summary h2")).to_be_in_viewport(ratio=1)
    expect(page.locator(".price").first).to_be_in_viewport(ratio=1)
    if width == 1280:
        expect(page.get_by_label("From")).to_be_in_viewport(ratio=1)
