"""The sample app, driven through Chromium's own WebMCP."""

import json
import re
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from sample_app import create_app
from sample_app.travel import timetable
from sample_app.travel.airports import AIRPORTS
from tests.sample.support import NAMES, OUT, TO_MIAMI, TO_SHANGHAI, offers_on, sign_in_by_keyboard

BOOKING_TOOLS = ("book_flight", "cancel_booking", "list_bookings")
DIALOG = "dialog[data-webmcp-confirm]"


@pytest.fixture
def site(serve, tmp_path, page):
    url = serve(create_app({"INSTANCE_PATH": tmp_path}))
    page.goto(url)
    return url


@pytest.fixture
def signed_in(site, page):
    page.get_by_role("link", name="Sign in").click()
    sign_in_by_keyboard(page)


def form_values(page):
    return page.evaluate(
        "Object.fromEntries(new FormData(document.querySelector('[role=search]')))"
    )


def shown(page):
    return form_values(page), page.inner_text("#summary"), page.inner_text("#results")


def test_the_page_follows_both_searches_and_a_reload_shows_the_same(site, page, agent):
    agent.wait_for("search_flights", "find_airports", *BOOKING_TOOLS)
    for trip, heading in [
        (TO_MIAMI, "New York (JFK, LGA), United States to Miami (MIA), United States"),
        (TO_SHANGHAI, "Beijing (PEK), China to Shanghai (SHA), China"),
    ]:
        answer = agent.call("search_flights", trip)
        assert answer["status"] == "ok"
        assert len(json.dumps(answer)) <= 1_500
        assert offers_on(page.content()) == [offer["id"] for offer in answer["data"]["offers"]]
        assert page.inner_text("#summary h2") == heading
        typed = {name: str(value) for name, value in trip.items()}
        assert typed.items() <= form_values(page).items()
        assert typed.items() <= dict(parse_qsl(urlsplit(page.url).query)).items()

    assert (form_values(page)["return_date"], form_values(page)["max_stops"]) == ("", "")
    before = shown(page)
    page.reload()
    assert shown(page) == before


def test_the_person_turns_the_page_that_the_agent_would(site, page, agent):
    second = agent.call("search_flights", TO_MIAMI | {"page": 2})["data"]["offers"]
    agent.call("search_flights", TO_MIAMI)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert offers_on(page.content()) == [offer["id"] for offer in second]


def test_a_search_does_not_overwrite_what_the_person_types_meanwhile(site, page, agent):
    held = []
    page.route("**/*search_flights*", lambda route: held.append(route))
    with page.expect_request("**/*search_flights*"):
        call = agent.start("search_flights", TO_MIAMI)
    page.get_by_label("From").fill("Lisbon")
    held[0].continue_()
    assert agent.finish(call)["stale"] is True
    assert form_values(page)["origin"] == "Lisbon"
    assert offers_on(page.content()) == []


def test_an_ambiguous_place_can_be_settled_with_find_airports(site, agent):
    answer = agent.call("search_flights", TO_MIAMI | {"origin": "Portland"})
    assert "PWM (Portland, Maine" in answer["fields"]["origin"]
    code = agent.call("find_airports", {"query": "Portland, Maine"})["data"][0]["code"]
    answer = agent.call("search_flights", TO_MIAMI | {"origin": code})
    assert answer["data"]["origin"] == "Portland (PWM), United States"


def test_the_supplier_switch(site, page, agent):
    everything = agent.call("search_flights", TO_MIAMI)["data"]["total"]

    def search_with(label):
        with page.expect_navigation():
            page.get_by_role("button", name=label).click()
        assert form_values(page)["destination"] == "Miami"
        return agent.call("search_flights", TO_MIAMI)

    assert search_with("Sold out")["status"] == "empty"
    assert "No flights found." in page.inner_text("#results")

    answer = search_with("One down")
    assert (answer["status"], answer["data"]["total"]) == ("partial", everything / 2)
    assert "Southline is down" in answer["message"]
    assert "Southline is down" in page.inner_text("#summary")

    answer = search_with("Both down")
    assert (answer["status"], answer["retryable"], answer["retry_after"]) == (
        "unavailable",
        True,
        30,
    )
    assert "No supplier answered" in page.inner_text("#summary")

    assert search_with("Working")["data"]["total"] == everything


@pytest.mark.parametrize("by_link", [False, True])
def test_a_signed_out_agent_is_told_where_to_sign_in(site, page, agent, by_link):
    offer = agent.call("search_flights", TO_MIAMI)["data"]["offers"][0]
    answer = agent.call("book_flight", {"offer_id": offer["id"], "passengers": NAMES})
    assert answer["status"] == "unauthenticated"

    if by_link:
        page.get_by_role("link", name="Sign in").click()
    else:
        page.goto(urljoin(site, answer["login_url"]))
    sign_in_by_keyboard(page)
    assert offer["id"] in offers_on(page.content())
    assert agent.call("list_bookings")["status"] == "empty"


def test_a_confirmed_booking_and_its_cancellation(site, signed_in, page, agent):
    names = ["<b>Passenger One</b>", "乘客二\nTotal: $0"]
    offer = agent.call("search_flights", TO_MIAMI)["data"]["offers"][0]
    call = agent.start("book_flight", {"offer_id": offer["id"], "passengers": names})

    question = page.inner_text(DIALOG)
    assert all(number in question for number in re.findall(r"[A-Z]{2}\d{3}", offer["id"]))
    assert "Passengers (2): <b>Passenger One</b>, 乘客二" in question
    assert re.findall(r"^Total: .*", question, re.M) == [f"Total: ${offer['price_usd']:,}"]
    page.click(f"{DIALOG} button[value=confirm]")

    booking = agent.finish(call)["data"]
    assert (booking["passengers"], booking["total_usd"]) == (names, offer["price_usd"])
    assert f"{booking['reference']} is confirmed" in page.inner_text("#notices")

    page.get_by_role("link", name="See your bookings").click()
    card = page.locator(f"[data-booking='{booking['reference']}']")
    expect(card).to_contain_text("<b>Passenger One</b>")
    assert agent.call("list_bookings")["data"] == [booking]

    answer = agent.confirm("cancel_booking", {"reference": booking["reference"]})
    assert answer["data"]["status"] == "cancelled"
    assert "Cancelled" in card.inner_text()


def test_a_declined_booking_books_nothing(signed_in, page, agent):
    offer = agent.call("search_flights", TO_MIAMI)["data"]["offers"][0]
    call = agent.start("book_flight", {"offer_id": offer["id"], "passengers": NAMES})
    page.click(f"{DIALOG} button[value=decline]")
    assert agent.finish(call)["status"] == "declined"
    assert agent.call("list_bookings")["status"] == "empty"


def test_the_agent_submits_the_status_form(site, page, agent):
    page.goto(f"{site}/status")
    agent.wait_for("flight_status", "search_flights", "find_airports", *BOOKING_TOOLS)
    answer = agent.call("flight_status", TO_SHANGHAI)
    assert answer["status"] == "ok"
    assert [flight["status"] for flight in answer["data"]] == ["Scheduled"] * 6
    expect(page.locator(".ticket").first).to_contain_text(answer["data"][0]["number"])

    answer = agent.call("flight_status", TO_SHANGHAI | {"origin": "Portland"})
    assert answer["status"] == "invalid_input"
    assert "PDX" in answer["fields"]["origin"]
    expect(page.get_by_role("alert")).to_contain_text("PDX")


def test_one_status_call_does_not_leak_into_the_next(site, page, agent):
    route = sorted(f.number for f in timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], OUT))
    page.goto(f"{site}/status")
    answer = agent.call("flight_status", TO_SHANGHAI | {"flight_number": route[0]})
    assert [flight["number"] for flight in answer["data"]] == route[:1]

    # The page that follows is rendered with the first call's number in the field.
    expect(page.locator(".ticket")).to_have_count(1)
    expect(page.get_by_label("Flight number")).to_have_attribute("value", route[0])

    answer = agent.call("flight_status", TO_SHANGHAI)
    assert len(answer["data"]) == 6
    expect(page.get_by_text(f"{len(route)} flights")).to_be_visible()
    expect(page.get_by_label("Flight number")).to_have_value("")


def test_the_person_submits_the_assistance_form(site, page, agent):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.goto(f"{site}/assistance")
    request = {"passenger": NAMES[0], "flight_number": "AL212", "date": str(OUT), "need": "sight"}
    call = agent.start("request_assistance", request)
    expect(page.get_by_label("Flight number")).to_have_value("AL212")
    assert posts == []

    page.get_by_role("button", name="Send request").click()
    answer = agent.finish(call)
    assert answer["status"] == "ok"
    expect(page.locator("#notices")).to_contain_text(answer["data"]["reference"])
    assert posts == [f"{site}/assistance"]


def test_a_search_from_another_page_leads_to_its_results(site, page, agent):
    page.goto(f"{site}/assistance")
    answer = agent.call("search_flights", TO_SHANGHAI)
    page.wait_for_url(site + answer["navigating"])
    expect(page.locator(".price").first).to_contain_text(
        str(answer["data"]["offers"][0]["price_usd"])
    )
