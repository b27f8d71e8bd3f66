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


def test_places_are_found_in_any_language_and_named_with_their_country(site, scriptless):
    page = scriptless
    page.goto(site)
    for origin, destination, heading in [
        ("中国北京", "دبي، الإمارات", "Beijing (PEK, PKX), China to Dubai (DWC, DXB), United Arab"),
        ("郑州", "صنعاء", "Zhengzhou (CGO), China to Sanaa (SAH), Yemen"),
        ("Roma", "Haneda", "Rome (CIA, FCO), Italy to Tokyo (HND), Japan"),
    ]:
        fill_in(page, origin=origin, destination=destination, date=OUT)
        click(page, "Search")
        expect(page.locator("#summary h2")).to_contain_text(heading)

    fill_in(page, origin="Lebanon", destination="Maimi")
    click(page, "Search")
    expect(page.get_by_role("alert")).to_contain_text(["a country. Did you mean BEY", "mean MIA"])
    expect(page.get_by_role("contentinfo")).to_contain_text("GeoNames (CC BY 4.0)")


def test_the_first_wrong_field_gets_the_focus_on_a_phone(site, page):
    page.set_viewport_size({"width": 320, "height": 568})
    for path, mistakes, field in [
        ("/", {"destination": "Portland", "date": "2020-03-15"}, "destination"),
        ("/", {"per_page": 99}, "per_page"),
        ("/status", {"flight_number": "ZZ1"}, "flight_number"),
    ]:
        page.goto(f"{site}{path}?{urlencode(TO_SHANGHAI | mistakes)}")
        expect(page.locator(f"#{field}")).to_be_focused()
        expect(page.get_by_role("alert").first).to_be_in_viewport(ratio=1)


def test_three_mistakes_are_shown_at_once(site, scriptless):
    page = scriptless
    page.goto(site)
    fill_in(page, origin="某某村", destination="Portland", date="20277-03-15")
    click(page, "Search")
    expect(page.get_by_role("alert")).to_contain_text(
        ["That place is unknown", "several places", "Give a real date, with a four-digit year."]
    )
    expect(page.get_by_label("Depart", exact=True)).to_have_value("20277-03-15")


def test_next_and_the_switch_start_a_changed_search_from_its_first_page(site, scriptless):
    page = scriptless
    page.goto(f"{site}/?{urlencode(TO_MIAMI | {'sort': 'departure'})}")
    expected = offers_on(page.content())
    page.goto(f"{site}/?{urlencode(TO_MIAMI)}")
    page.get_by_label("Sort by").select_option("departure")
    click(page, "Next")
    expect(page.get_by_label("Sort by")).to_have_value("departure")
    assert offers_on(page.content()) == expected != []

    for button, number in [("Next", 2), ("Working", 2), ("Previous", 1), ("Next", 2)]:
        click(page, button)
        expect(page.get_by_text(f"Page {number} of")).to_be_visible()
    fill_in(page, destination="Chicago")
    click(page, "Working")
    expect(page.get_by_text("Page 1 of")).to_be_visible()
    expect(page.locator("#summary h2")).to_contain_text("to Chicago")
    assert "csrf" not in page.url


def test_the_results_follow_the_switch_in_another_tab(site, page):
    page.goto(f"{site}/?{urlencode(TO_SHANGHAI)}")
    click(page, "Both down")
    fill_in(page, origin="Lisb")
    other_tab = page.context.new_page()
    other_tab.goto(site)
    click(other_tab, "Working")
    expect(page.get_by_role("button", pressed=True)).to_have_text("Working")
    expect(page.locator("#summary")).to_contain_text("12 offers")
    expect(page.locator("[data-offer]")).to_have_count(10)
    expect(page.get_by_label("From")).to_have_value("Lisb")


def test_the_outage_is_blamed_when_its_airline_is_asked_for(site, scriptless):
    scriptless.goto(f"{site}/?{urlencode(TO_SHANGHAI | {'airline': 'Tern Lines'})}")
    click(scriptless, "One down")
    expect(scriptless.locator("#summary")).to_contain_text("Southline, which sells Tern Lines, is")
    expect(scriptless.locator("main")).not_to_contain_text("filters")


def test_status_takes_a_number_as_written_and_gives_a_route_in_pages(site, scriptless):
    page = scriptless
    assert page.goto(f"{site}/status?utm_source=mail").status == 200
    expect(page.get_by_role("alert")).to_have_count(0)
    for number in ("682", "MG0682", "Marigold MG682"):
        fill_in(page, **TO_SHANGHAI, flight_number=number)
        click(page, "Look up")
        expect(page.locator(".ticket")).to_contain_text("MG682")

    fill_in(page, origin="London", destination="New York", flight_number="")
    for button, number in [("Look up", 1), ("Next", 2), ("Look up", 1)]:
        click(page, button)
        expect(page.get_by_text(f"Page {number} of 20")).to_be_visible()
        expect(page.locator(".ticket")).to_have_count(6)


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
