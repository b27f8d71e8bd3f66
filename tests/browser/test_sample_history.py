"""Back, Forward and reload in the sample, with the back/forward cache on and off."""

import re
from urllib.parse import urlencode

import pytest
from flask import request_finished
from playwright.sync_api import expect

from sample_app import create_app
from sample_app.travel import timetable
from sample_app.travel.airports import AIRPORTS
from tests.chromium import launch
from tests.sample.support import NAMES, OUT, TO_SHANGHAI, sign_in_by_keyboard


@pytest.fixture(scope="module", params=["cache on", "cache off"])
def browser(request, playwright):
    with launch(playwright, back_forward_cache=request.param == "cache on") as browser:
        yield browser


@pytest.fixture
def site(serve, tmp_path, page):
    url = serve(create_app({"INSTANCE_PATH": tmp_path}))
    page.goto(f"{url}/?{urlencode(TO_SHANGHAI)}")
    return url


def go(page, steps):
    """Playwright's own go_back waits for a load event, which a cached page does not send."""
    with page.expect_event("framenavigated"):
        page.evaluate("steps => setTimeout(() => history.go(steps))", steps)


def click(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def book_by_hand(page, name=NAMES[0]):
    page.get_by_label("Full name").fill(name)
    click(page, "button", "Book for")


def expect_search_to(page, city):
    expect(page).to_have_url(re.compile(f"destination={city}"))
    expect(page.locator("#summary h2")).to_contain_text(f"to {city}")
    expect(page.get_by_label("To", exact=True)).to_have_value(city)


@pytest.mark.parametrize("searcher", ["person", "agent"])
def test_the_form_the_results_and_the_address_agree(site, page, agent, searcher):
    for city in ("Tokyo", "Dubai", "Cairo"):
        if searcher == "agent":
            agent.call("search_flights", TO_SHANGHAI | {"destination": city})
        else:
            page.get_by_label("To", exact=True).fill(city)
            click(page, "button", "Search")
    for steps, city in [(-1, "Dubai"), (-1, "Tokyo"), (1, "Dubai")]:
        go(page, steps)
        expect_search_to(page, city)
    page.get_by_label("To", exact=True).fill("Not sent")
    page.reload()
    expect_search_to(page, "Dubai")


def test_going_back_and_sending_again_books_once(site, page):
    click(page, "link", "Select")
    sign_in_by_keyboard(page)
    book_by_hand(page, NAMES[0].lower())
    reference = page.get_by_role("article").get_attribute("data-booking")

    # Two steps back is the sign-in page, which leads on to the form.
    go(page, -2)
    book_by_hand(page, NAMES[0].lower())
    expect(page.locator("#notices")).to_contain_text("nothing more was booked")
    expect(page.get_by_role("article")).to_contain_text(reference)

    go(page, -1)
    book_by_hand(page)
    expect(page.get_by_role("alert")).to_contain_text(f"on this flight, in booking {reference}")
    expect(page.get_by_role("article")).to_contain_text(reference)

    book_by_hand(page, NAMES[1])
    expect(page.get_by_role("article")).to_have_count(2)


def test_back_after_taking_most_of_the_seats_shows_the_booking(site, page):
    flights = [
        flight
        for origin in ("PEK", "PKX", "CAN")
        for flight in timetable.flights(AIRPORTS[origin], AIRPORTS["SHA"], OUT)
    ]
    flight = min(flights, key=lambda flight: flight.seats)
    party = flight.seats // 2 + 1
    page.goto(f"{site}/bookings/new/{flight.id}?passengers={party}")
    sign_in_by_keyboard(page)
    for number in range(1, party + 1):
        page.get_by_label(f"passenger {number}").fill(f"Passenger {number}")
    click(page, "button", "Book for")
    go(page, -1)
    expect(page.get_by_role("heading", name="You have booked this flight")).to_be_visible()
    expect(page.get_by_role("article")).to_contain_text(f"Passenger {party}")
    expect(page.get_by_role("button", name="Book for")).to_have_count(0)


def test_neither_back_nor_an_old_cookie_shows_bookings_after_signing_out(site, page):
    click(page, "link", "Bookings")
    sign_in_by_keyboard(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("Your bookings")
    cookies = page.context.cookies()
    click(page, "button", "Sign out")
    go(page, -1)
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")

    page.context.add_cookies(cookies)
    page.goto(f"{site}/bookings/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_the_switch_is_true_after_back_and_in_another_tab(site, page):
    other_tab = page.context.new_page()
    other_tab.goto(site)
    other_tab.get_by_label("From").fill("Lisbon")
    click(page, "button", "One down")
    expect(other_tab.get_by_role("button", pressed=True)).to_have_text("One down")
    expect(other_tab.get_by_label("From")).to_have_value("Lisbon")

    address = page.url
    go(page, -1)
    expect(page).not_to_have_url(address)
    expect(page.get_by_role("button", pressed=True)).to_have_text("One down")
    expect(page.locator("#summary")).to_contain_text("Southline is down")


def test_the_form_agrees_in_a_browser_that_caches_pages_despite_no_store(serve, tmp_path, page):
    """This Chromium never caches a no-store page, so the header is removed to let it."""

    def allow_caching(app, response):
        response.cache_control.no_store = False

    app = create_app({"INSTANCE_PATH": tmp_path})
    with request_finished.connected_to(allow_caching, app):
        page.goto(f"{serve(app)}/?{urlencode(TO_SHANGHAI)}")
        page.get_by_label("To", exact=True).fill("Not sent")
        click(page, "link", "Status")
        go(page, -1)
        page.wait_for_function("() => document.getElementById('destination')?.value === 'SHA'")
