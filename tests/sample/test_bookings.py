import datetime as dt
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from werkzeug.exceptions import Conflict

from flask_webmcp.testing import ToolClient
from sample_app import create_app, database, users
from sample_app.travel import bookings, offers, timetable
from sample_app.travel.airports import AIRPORTS

from .support import (
    BACK,
    NAMES,
    OUT,
    TO_SHANGHAI,
    account_of,
    book_by_form,
    offers_on,
    sign_in,
    sign_up,
    submit,
)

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
    form = {"account": account_of(client), "passengers-0": "x"}
    assert client.post(f"/bookings/new/{THERE.id}", data=form).status_code == 400
    assert seats_sold(app) == [0, 0]


@pytest.mark.parametrize("names", [[], [" "], ["x" * 81], list("abcdefghij"), ["Ann", "ANN"]])
def test_a_booking_needs_one_to_nine_different_names(client, tools, names):
    sign_in(client)
    assert book(tools, names=names)["status"] == "invalid_input"


def test_the_form_needs_every_name(app, client):
    sign_in(client)
    page = book_by_form(client, THERE.id, "x", " ")
    assert 'id="passengers-1-notes"' in page.text
    assert seats_sold(app) == [0, 0]


def test_a_flight_that_has_left_can_be_neither_booked_nor_cancelled(monkeypatch, client, tools):
    sign_in(client)
    reference = book(tools)["data"]["reference"]
    monkeypatch.setattr(timetable, "now", lambda: THERE.departs + dt.timedelta(minutes=1))
    assert book(tools, names=["Latecomer"])["status"] == "not_found"
    assert cancel(tools, reference)["status"] == "conflict"


def test_seats_are_not_oversold_when_everybody_books_at_once(app, client, tools):
    with app.app_context():
        owner = users.create("crowd", "long enough").id
    together = Barrier(40)

    def try_to_book(number):
        with app.app_context():
            together.wait()
            try:
                return bookings.book(owner, THERE.id, [f"Passenger {number}"]).status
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


@pytest.mark.parametrize(
    "again",
    ["anne-marie lópez", " ANNE-MARIE  LÓPEZ ", "Anne Marie Lopez", "Anne-Marie Lo\u0301pez."],
)
def test_one_traveller_gets_one_seat_however_the_name_is_written(app, client, tools, again):
    sign_in(client)
    reference = book(tools, names=["Anne-Marie López"])["data"]["reference"]

    # No approval is given, so a conflict shows that the person was not asked.
    answer = tools.call("book_flight", {"offer_id": HOME.id, "passengers": ["Other", again]})
    assert (answer["status"], reference in answer["error"]) == ("conflict", True)

    page = book_by_form(client, THERE.id, "Other", again)
    assert (page.status_code, f'data-booking="{reference}"' in page.text) == (409, True)
    assert 'value="Other"' in page.text
    assert seats_sold(app) == [1, 1]


def test_the_same_form_sent_again_leads_to_its_booking(app, client):
    sign_in(client)
    book_by_form(client, THERE.id, *NAMES)
    page = book_by_form(client, THERE.id, *NAMES)
    assert (page.request.path, "nothing more was booked" in page.text) == ("/bookings/", True)
    assert seats_sold(app) == [2, 0]


def test_the_form_refuses_one_name_twice(app, client):
    sign_in(client)
    page = book_by_form(client, THERE.id, "Ann Lee", "ann lee")
    assert (page.status_code, "the same name" in page.text) == (400, True)
    assert seats_sold(app) == [0, 0]


def test_other_travellers_flights_and_accounts_are_not_repeats(app, client, tools):
    sign_in(client)
    first = book(tools, offers.Offer((THERE,)), ["राम"])["data"]["reference"]
    assert book(tools, offers.Offer((THERE,)), ["रमा"])["status"] == "ok"
    assert book(tools, offers.Offer((HOME,)), ["राम"])["status"] == "ok"

    other = app.test_client()
    sign_up(other, "other")
    assert first not in other.get(f"/bookings/new/{THERE.id}").text
    assert "already" not in book_by_form(other, THERE.id, "राम").text
    assert seats_sold(app) == [3, 1]


def test_a_cancelled_booking_can_be_made_again(app, client, tools):
    sign_in(client)
    cancel(tools, book(tools)["data"]["reference"])
    assert book(tools)["status"] == "ok"
    assert seats_sold(app) == [2, 2]


def test_one_traveller_gets_one_seat_when_booked_many_times_at_once(app, client):
    sign_in(client)
    owner, together = account_of(client), Barrier(8)

    def try_to_book(name):
        with app.app_context():
            together.wait()
            try:
                return bookings.book(owner, THERE.id, [name]).reference
            except bookings.AlreadyBooked as refusal:
                return refusal.booking.reference

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(try_to_book, ["Ann Lee", "ann lee"] * 4))) == 1
    assert seats_sold(app) == [1, 0]


def test_the_database_itself_refuses_a_second_seat(monkeypatch, app, client):
    sign_in(client)
    owner = account_of(client)
    monkeypatch.setattr(bookings, "bookable", lambda *order: ROUND_TRIP)
    with app.app_context():
        bookings.book(owner, ROUND_TRIP.id, ["Ann Lee"])
        with pytest.raises(sqlite3.IntegrityError):
            bookings.book(owner, ROUND_TRIP.id, ["Other", "ann lee"])
        assert database.connection().execute("SELECT count(*) FROM bookings").fetchone()[0] == 1
    assert seats_sold(app) == [1, 1]


def test_the_form_of_a_flight_that_has_left_shows_only_ones_own_booking(monkeypatch, app, client):
    other = app.test_client()
    sign_up(other, "other")
    sign_in(client)
    book_by_form(client, THERE.id, *NAMES)
    monkeypatch.setattr(timetable, "now", lambda: THERE.departs)
    assert NAMES[0] in client.get(f"/bookings/new/{THERE.id}").text
    assert other.get(f"/bookings/new/{THERE.id}").status_code == 404


@pytest.mark.parametrize("names", [NAMES, [NAMES[0], ""]])
def test_another_accounts_form_is_refused_even_if_it_has_mistakes(app, client, names):
    sign_in(client)
    first = account_of(client)
    sign_up(client, "other")
    page = book_by_form(client, THERE.id, *names, account=first)
    assert ("another account" in page.text, NAMES[0] in page.text) == (True, False)
    assert seats_sold(app) == [0, 0]
