import datetime as dt
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from werkzeug.exceptions import Conflict

from flask_webmcp.testing import ToolClient
from sample_app import create_app, users
from sample_app.travel import bookings, offers, timetable
from sample_app.travel.airports import AIRPORTS

from .support import BACK, NAMES, OUT, TO_SHANGHAI, offers_on, sign_in, sign_up, submit

THERE = timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], OUT)[0]
HOME = timetable.flights(AIRPORTS["SHA"], AIRPORTS["PEK"], BACK)[0]
ROUND_TRIP = offers.Offer((THERE, HOME))


def book(tools, offer=ROUND_TRIP, names=NAMES):
    return tools.call("book_flight", {"offer_id": offer.id, "passengers": names}, confirm=True)


def cancel(tools, reference):
    return tools.call("cancel_booking", {"reference": reference}, confirm=True)


def seats_sold(app):
    with app.app_context():
        left = bookings.seats_left(ROUND_TRIP.flights)
    return [flight.seats - left[flight.id] for flight in ROUND_TRIP.flights]


def test_booking_takes_seats_and_cancelling_gives_them_back(app, client, tools):
    sign_in(client)
    assert tools.call("list_bookings", {})["status"] == "empty"
    booking = book(tools)["data"]
    assert (booking["passengers"], booking["status"]) == (NAMES, "confirmed")
    assert booking["total_usd"] == 2 * (THERE.fare + HOME.fare)
    assert tools.call("list_bookings", {})["data"] == [booking]
    assert seats_sold(app) == [2, 2]

    assert cancel(tools, booking["reference"].lower())["data"]["status"] == "cancelled"
    assert cancel(tools, booking["reference"])["status"] == "conflict"
    assert seats_sold(app) == [0, 0]


def test_nothing_is_booked_signed_out_or_unconfirmed(app, client, tools):
    answer = book(tools)
    assert answer["status"] == "unauthenticated"
    assert "/sign-in" in answer["login_url"]
    assert submit(client, f"/bookings/new/{THERE.id}", {"passengers-0": "x"}).status_code == 302

    sign_in(client)
    unconfirmed = tools.call("book_flight", {"offer_id": THERE.id, "passengers": NAMES})
    assert unconfirmed["status"] == "declined"
    assert client.post(f"/bookings/new/{THERE.id}", data={"passengers-0": "x"}).status_code == 400
    assert seats_sold(app) == [0, 0]


@pytest.mark.parametrize("names", [[], [" "], ["x" * 81], ["x"] * 10])
def test_a_booking_needs_one_to_nine_names(client, tools, names):
    sign_in(client)
    assert book(tools, names=names)["status"] == "invalid_input"


def test_the_form_needs_every_name(app, client):
    sign_in(client)
    page = submit(client, f"/bookings/new/{THERE.id}", {"passengers-0": "x", "passengers-1": " "})
    assert 'id="passengers-1-notes"' in page.text
    assert seats_sold(app) == [0, 0]


def test_a_flight_that_has_left_can_be_neither_booked_nor_cancelled(monkeypatch, client, tools):
    sign_in(client)
    reference = book(tools)["data"]["reference"]
    monkeypatch.setattr(timetable, "now", lambda: THERE.departs + dt.timedelta(minutes=1))
    assert book(tools)["status"] == "not_found"
    assert cancel(tools, reference)["status"] == "conflict"


def test_seats_are_not_oversold_when_everybody_books_at_once(app, client, tools):
    with app.app_context():
        owner = users.create("crowd", "long enough").id
    together = Barrier(40)

    def try_to_book(_):
        with app.app_context():
            together.wait()
            try:
                return bookings.book(owner, THERE.id, ["x"]).status
            except Conflict:
                return "refused"

    with ThreadPoolExecutor(40) as pool:
        outcomes = Counter(pool.map(try_to_book, range(40)))
    assert outcomes == {"confirmed": THERE.seats, "refused": 40 - THERE.seats}

    sign_in(client)
    assert book(tools)["status"] == "conflict"
    assert seats_sold(app) == [THERE.seats, 0]
    on_sale = offers_on(client.get("/", query_string=TO_SHANGHAI | {"per_page": 20}).text)
    assert (len(on_sale), THERE.id in on_sale) == (11, False)


def test_nobody_sees_or_cancels_anothers_booking(app, client, tools):
    sign_in(client)
    reference = book(tools)["data"]["reference"]

    other = app.test_client()
    sign_up(other, "other")
    assert ToolClient(other).call("list_bookings", {})["status"] == "empty"
    assert reference not in other.get("/bookings/").text
    refusal = cancel(ToolClient(other), reference)
    assert refusal["status"] == "not_found"
    assert refusal["error"] == cancel(ToolClient(other), "NOSUCHID")["error"]
    assert submit(other, f"/bookings/{reference}/cancel").status_code == 404
    assert seats_sold(app) == [2, 2]


def test_bookings_and_sign_ins_survive_a_restart(app, client, tools):
    sign_up(client, "regular")
    booking = book(tools)["data"]

    restarted = create_app({"INSTANCE_PATH": app.instance_path}).test_client()
    restarted.set_cookie("session", client.get_cookie("session").value)
    assert ToolClient(restarted).call("list_bookings", {})["data"] == [booking]


def test_a_form_sent_again_books_again_only_if_something_differs(app, client, tools):
    def send(name):
        submit(client, f"/bookings/new/{THERE.id}?key=same", {"passengers-0": name})
        return seats_sold(app)[0]

    sign_in(client)
    assert [send("One"), send(" One "), send("Two")] == [1, 1, 2]
    cancel(tools, tools.call("list_bookings")["data"][0]["reference"])
    assert send("Two") == 2
    sign_up(client, "other")
    assert send("Two") == 3
