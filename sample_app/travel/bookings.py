"""Bookings, and the seats they hold. Every look-up is by owner, so none shows another's."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from werkzeug.exceptions import Conflict, NotFound

from .. import database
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


def seats_left(flights: Sequence[Flight]) -> dict[str, int]:
    """The unsold seats by flight id."""
    rows = database.connection().execute(
        "SELECT flight_id, sum(seats) FROM held_seats"
        " WHERE flight_id IN (SELECT value FROM json_each(?)) GROUP BY flight_id",
        [json.dumps([flight.id for flight in flights])],
    )
    sold = dict(rows)
    return {flight.id: flight.seats - sold.get(flight.id, 0) for flight in flights}


def bookable(offer_id: str, passengers: int) -> Offer:
    """The offer, if it is on sale with enough seats at this moment."""
    offer = offers.find(offer_id)
    if offer is None or not all(map(offers.on_sale, offer.flights)):
        raise NotFound("That offer is not on sale. Search again for a current one.")
    left = min(seats_left(offer.flights).values())
    if left < passengers:
        raise Conflict(f"There are not enough seats ({left} left). Search again for other flights.")
    return offer


def book(owner: str, offer_id: str, passengers: list[str], form_key: str | None = None) -> Booking:
    """Book an offer. Sending one form twice with the same names returns the first booking.

    An agent's call has no ``form_key``, because the extension runs it only once.
    """
    reference = database.new_reference()
    # Counting and taking the seats under one write lock is what stops overselling.
    with database.transaction() as db:
        earlier = db.execute(
            "SELECT * FROM bookings"
            " WHERE owner = ? AND form_key = ? AND offer_id = ? AND passengers = ?"
            " AND status = 'confirmed'",
            [owner, form_key, offer_id, json.dumps(passengers)],
        ).fetchone()
        if earlier:
            return _booking(earlier)

        offer = bookable(offer_id, len(passengers))
        db.execute(
            "INSERT INTO bookings"
            " (reference, owner, offer_id, itinerary, passengers, total_usd, form_key)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                reference,
                owner,
                offer.id,
                json.dumps([str(flight) for flight in offer.flights]),
                json.dumps(passengers),
                offer.price(len(passengers)),
                form_key,
            ],
        )
        db.executemany(
            "INSERT INTO held_seats (flight_id, booking, seats) VALUES (?, ?, ?)",
            [(flight.id, reference, len(passengers)) for flight in offer.flights],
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
        db.execute("DELETE FROM held_seats WHERE booking = ?", [reference])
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


def _booking(row: sqlite3.Row) -> Booking:
    return Booking(
        reference=row["reference"],
        offer_id=row["offer_id"],
        itinerary=json.loads(row["itinerary"]),
        passengers=json.loads(row["passengers"]),
        total_usd=row["total_usd"],
        status=row["status"],
    )
