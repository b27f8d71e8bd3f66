"""A flight search, the same whether it came from the form or from an agent."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from flask_webmcp import InvalidInput, Unavailable

from . import bookings, offers, places, timetable
from .airports import Place
from .offers import MAX_PASSENGERS, Offer
from .suppliers import Supplier
from .timetable import Flight

_NEXT_YEAR = dt.date.today().year + 1
_HOURS = {"morning": range(12), "afternoon": range(12, 18), "evening": range(18, 24)}
_ORDER: dict[str, Callable[[Offer], tuple[float, ...]]] = {
    "price": lambda offer: (offer.price(1), offer.minutes),
    "duration": lambda offer: (offer.minutes, offer.price(1)),
    "departure": lambda offer: (offer.departs.timestamp(), offer.price(1)),
}


class Search(BaseModel):
    origin: str = Field(
        min_length=1,
        max_length=80,
        description="Where to leave from: a city name, or a city or airport code.",
        examples=["New York", "PEK"],
    )
    destination: str = Field(
        min_length=1,
        max_length=80,
        description="Where to go: a city name, or a city or airport code.",
        examples=["Miami", "SHA"],
    )
    date: dt.date = Field(
        description="The day of departure, up to 18 months ahead.",
        examples=[f"{_NEXT_YEAR}-03-15", f"{_NEXT_YEAR}-03-15"],
    )
    return_date: dt.date | None = Field(
        default=None,
        description="The day of the flight back. Leave out for one way.",
        examples=[f"{_NEXT_YEAR}-03-22"],
    )
    passengers: int = Field(
        default=1, ge=1, le=MAX_PASSENGERS, description="How many travel.", examples=[2]
    )
    max_stops: int | None = Field(
        default=None, ge=0, le=2, description="Most stops each way. 0 is non-stop.", examples=[0]
    )
    max_price: int | None = Field(
        default=None, ge=1, description="Highest total for all passengers, in US dollars."
    )
    airline: Literal["Alder Air", "Marigold", "Quill Airways", "Tern Lines"] | None = Field(
        default=None, description="Only this airline."
    )
    time_of_day: Literal["morning", "afternoon", "evening"] | None = Field(
        default=None,
        description="When the outbound flight leaves: before 12:00, until 18:00, or later.",
    )
    sort: Literal["price", "duration", "departure"] = Field(
        default="price", description="Cheapest, shortest or earliest first."
    )
    page: int = Field(default=1, ge=1, description="Which page of offers to give.")
    # Three offers keep the answer within the 1,500 characters that Chrome recommends.
    per_page: int = Field(default=3, ge=1, le=20, description="How many offers make a page.")


@dataclass(frozen=True)
class Found:
    """One page of a search's offers."""

    search: Search
    origin: Place
    destination: Place
    offers: list[Offer]
    total: int
    seats_by_flight: dict[str, int]
    missing_suppliers: list[str]

    @property
    def pages(self) -> int:
        return math.ceil(self.total / self.search.per_page)

    def seats_left(self, offer: Offer) -> int:
        return min(self.seats_by_flight[flight.id] for flight in offer.flights)


def run(search: Search, suppliers: Sequence[Supplier]) -> Found:
    origin = places.resolve(search.origin, "origin")
    destination = places.resolve(search.destination, "destination")
    _check(search, origin, destination)

    outbound: list[Flight] = []
    inbound: list[Flight] = []
    missing = []
    for supplier in suppliers:
        try:
            outbound += supplier.flights(origin, destination, search.date)
            if search.return_date:
                inbound += supplier.flights(destination, origin, search.return_date)
        except ConnectionError:
            missing.append(supplier.name)
    if len(missing) == len(suppliers):
        raise Unavailable(
            "No supplier answered, so we cannot tell which flights there are. Try again shortly.",
            retry_after=30,
        )

    seats_left = bookings.seats_left(outbound + inbound)
    matching = sorted(_offers(search, outbound, inbound, seats_left), key=_ORDER[search.sort])
    first = (search.page - 1) * search.per_page
    shown = matching[first : first + search.per_page]
    found = Found(search, origin, destination, shown, len(matching), seats_left, missing)
    if matching and not shown:
        raise InvalidInput(f"The last page is {found.pages}.", field="page")
    return found


def _check(search: Search, origin: Place, destination: Place) -> None:
    if set(origin.airports) & set(destination.airports):
        raise InvalidInput("Choose a place other than the one you leave from.", field="destination")
    today = timetable.today(origin.airports[0])
    last = today + dt.timedelta(days=timetable.DAYS_ON_SALE)
    if search.date < today:
        raise InvalidInput(f"That day has passed. Today is {today} in {origin.name}.", field="date")
    for field, day in (("date", search.date), ("return_date", search.return_date)):
        if day and day > last:
            raise InvalidInput(f"Flights are on sale until {last}.", field=field)
    if search.return_date and search.return_date < search.date:
        raise InvalidInput(f"Come back on or after {search.date}.", field="return_date")


def _offers(
    search: Search, outbound: list[Flight], inbound: list[Flight], seats_left: dict[str, int]
) -> list[Offer]:
    def suits(flight: Flight) -> bool:
        return (
            offers.on_sale(flight)
            and seats_left[flight.id] >= search.passengers
            and search.airline in (None, flight.airline)
            and (search.max_stops is None or len(flight.via) <= search.max_stops)
        )

    hours = _HOURS[search.time_of_day] if search.time_of_day else range(24)
    outbound = [flight for flight in outbound if suits(flight) and flight.departs.hour in hours]
    inbound = [flight for flight in inbound if suits(flight)]
    if search.return_date:
        trips = [Offer((a, b)) for a in outbound for b in inbound if offers.is_round_trip(a, b)]
    else:
        trips = [Offer((flight,)) for flight in outbound]
    return [
        trip for trip in trips if trip.price(search.passengers) <= (search.max_price or math.inf)
    ]
