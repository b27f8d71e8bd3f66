"""What an agent reads of flights and airports: enough to choose, in few characters."""

from dataclasses import dataclass
from typing import Self

from ..travel.offers import Offer
from ..travel.search import Found
from ..travel.timetable import Flight


@dataclass
class AirportMatch:
    code: str
    name: str
    city: str
    region: str
    country: str


@dataclass
class FlightSummary:
    route: str
    departs: str
    arrives: str
    minutes: int
    stops: int

    @classmethod
    def of(cls, flight: Flight) -> Self:
        days = f"{flight.days_later:+}d" if flight.days_later else ""
        return cls(
            route="-".join(a.code for a in (flight.origin, *flight.via, flight.destination)),
            departs=f"{flight.departs:%H:%M}",
            arrives=f"{flight.arrives:%H:%M}{days}",
            minutes=flight.minutes,
            stops=len(flight.via),
        )


@dataclass
class OfferSummary:
    id: str
    airline: str
    price_usd: int
    flights: list[FlightSummary]

    @classmethod
    def of(cls, offer: Offer, passengers: int) -> Self:
        flights = [FlightSummary.of(flight) for flight in offer.flights]
        return cls(offer.id, offer.airline, offer.price(passengers), flights)


@dataclass
class OfferPage:
    origin: str
    destination: str
    total: int
    offers: list[OfferSummary]

    @classmethod
    def of(cls, found: Found) -> Self:
        offers = [OfferSummary.of(offer, found.search.passengers) for offer in found.offers]
        return cls(str(found.origin), str(found.destination), found.total, offers)


@dataclass
class FlightStatus:
    number: str
    status: str
    gate: str
    schedule: FlightSummary

    @classmethod
    def of(cls, flight: Flight) -> Self:
        return cls(flight.number, flight.status, flight.gate, FlightSummary.of(flight))
