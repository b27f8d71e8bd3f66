"""Bookings, and the seats they hold. Every look-up is by owner, so none shows another's."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from werkzeug.exceptions import Conflict, NotFound

from flask_webmcp import InvalidInput

from .. import database, spelling
from . import offers, timetable
from .offers import Offer
from .timetable import Flight


@dataclass(frozen=True)
class Booking:
    reference: str
    offer_id: str
    itinerary: list[str]
    passengers: list[str]
    total_usd: int
    status: str


class AlreadyCancelled(Conflict):
    """The booking was cancelled before. An agent is told so, and a double click ignores it."""


class AlreadyBooked(Conflict):
    """One of the passengers has a seat on one of the flights, in ``booking``."""

    def __init__(self, name: str, booking: Booking) -> None:
        super().__init__(
            f"{name} already has a seat on this flight, in booking {booking.reference}, so nothing"
            " more was booked. For another person of that name, add a middle name."
        )
        self.booking = booking


def seats_left(flights: Sequence[Flight]) -> dict[str, int]:
    """The unsold seats by flight id."""
    rows = database.connection().execute(
        "SELECT flight_id, count(*) FROM seats"
        " WHERE flight_id IN (SELECT value FROM json_each(?)) GROUP BY flight_id",
        [json.dumps([flight.id for flight in flights])],
    )
    sold = dict(rows)
    return {flight.id: flight.seats - sold.get(flight.id, 0) for flight in flights}


def with_seats(offer_id: str, passengers: int) -> Offer:
    """The offer, if it is on sale with enough seats at this moment."""
    offer = offers.find(offer_id)
    if offer is None or not all(map(offers.on_sale, offer.flights)):
        raise NotFound("That offer is not on sale. Search again for a current one.")
    left = min(seats_left(offer.flights).values())
    if left < passengers:
        raise Conflict(f"There are not enough seats ({left} left). Search again for other flights.")
    return offer


def bookable(owner: str, offer_id: str, passengers: list[str]) -> Offer:
    """The offer, if it can be booked for these passengers at this moment.

    The key of the ``seats`` table refuses a second seat for one traveller. This says why, and can
    do so before the person is asked to confirm.
    """
    names = {spelling.key(name): name for name in passengers}
    if len(names) < len(passengers):
        message = "Two passengers have the same name. If they are two people, add a middle name."
        raise InvalidInput(message, field="passengers")
    for booking in sharing_a_flight(owner, offer_id):
        for booked in map(spelling.key, booking.passengers):
            if booked in names:
                raise AlreadyBooked(names[booked], booking)
    return with_seats(offer_id, len(passengers))


def book(owner: str, offer_id: str, passengers: list[str]) -> Booking:
    reference = database.new_reference()
    # Counting and taking the seats under one write lock is what stops overselling.
    with database.transaction() as db:
        offer = bookable(owner, offer_id, passengers)
        db.execute(
            "INSERT INTO bookings (reference, owner, offer_id, itinerary, passengers, total_usd)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            [
                reference,
                owner,
                offer.id,
                json.dumps([str(flight) for flight in offer.flights]),
                json.dumps(passengers),
                offer.price(len(passengers)),
            ],
        )
        db.executemany(
            "INSERT INTO seats (flight_id, owner, traveller_key, booking) VALUES (?, ?, ?, ?)",
            [
                (flight.id, owner, spelling.key(name), reference)
                for flight in offer.flights
                for name in passengers
            ],
        )
        return get(owner, reference)


def cancellable(owner: str, reference: str) -> Booking:
    """The booking, if it can be cancelled at this moment."""
    booking = get(owner, reference)
    if booking.status == "cancelled":
        raise AlreadyCancelled("That booking is already cancelled.")
    offer = offers.find(booking.offer_id)
    if offer and offer.departs <= timetable.now():
        raise Conflict("That journey has begun, so it can no longer be cancelled.")
    return booking


def cancel(owner: str, reference: str) -> Booking:
    with database.transaction() as db:
        reference = cancellable(owner, reference).reference
        db.execute("UPDATE bookings SET status = 'cancelled' WHERE reference = ?", [reference])
        db.execute("DELETE FROM seats WHERE booking = ?", [reference])
        return get(owner, reference)


def get(owner: str, reference: str) -> Booking:
    query = "SELECT * FROM bookings WHERE owner = ? AND reference = ?"
    row = database.connection().execute(query, [owner, reference.strip().upper()]).fetchone()
    if row is None:
        raise NotFound("You have no booking with that reference.")
    return _booking(row)


def owned_by(owner: str) -> list[Booking]:
    query = "SELECT * FROM bookings WHERE owner = ? ORDER BY rowid DESC"
    return [_booking(row) for row in database.connection().execute(query, [owner])]


def sharing_a_flight(owner: str, offer_id: str) -> list[Booking]:
    """The owner's bookings that hold a seat on any flight of the offer."""
    rows = database.connection().execute(
        "SELECT * FROM bookings WHERE reference IN (SELECT booking FROM seats"
        " WHERE owner = ? AND flight_id IN (SELECT value FROM json_each(?))) ORDER BY rowid DESC",
        [owner, json.dumps(offer_id.split("_"))],
    )
    return [_booking(row) for row in rows]


def _booking(row: sqlite3.Row) -> Booking:
    return Booking(
        reference=row["reference"],
        offer_id=row["offer_id"],
        itinerary=json.loads(row["itinerary"]),
        passengers=json.loads(row["passengers"]),
        total_usd=row["total_usd"],
        status=row["status"],
    )
