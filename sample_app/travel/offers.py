"""What can be bought: a flight, or a flight and the same airline's flight back."""

import datetime as dt
from dataclasses import dataclass

from . import timetable
from .timetable import Flight

MAX_PASSENGERS = 9
_TURNAROUND = dt.timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Offer:
    flights: tuple[Flight, ...]

    @property
    def id(self) -> str:
        return "_".join(flight.id for flight in self.flights)

    @property
    def airline(self) -> str:
        return self.flights[0].airline

    @property
    def departs(self) -> dt.datetime:
        return self.flights[0].departs

    @property
    def minutes(self) -> int:
        return sum(flight.minutes for flight in self.flights)

    def price(self, passengers: int) -> int:
        """The total in US dollars."""
        return passengers * sum(flight.fare for flight in self.flights)


def is_round_trip(out: Flight, back: Flight) -> bool:
    return (
        back.airline == out.airline
        and back.origin is out.destination
        and back.destination is out.origin
        and back.departs >= out.arrives + _TURNAROUND
    )


def on_sale(flight: Flight) -> bool:
    days_ahead = (flight.departs.date() - timetable.today(flight.origin)).days
    return flight.departs > timetable.now() and days_ahead <= timetable.DAYS_ON_SALE


def find(offer_id: str) -> Offer | None:
    match [timetable.find(flight_id) for flight_id in offer_id.split("_", 2)]:
        case [Flight() as out]:
            return Offer((out,))
        case [Flight() as out, Flight() as back] if is_round_trip(out, back):
            return Offer((out, back))
    return None
