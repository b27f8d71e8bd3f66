"""A flight search, the same whether it came from the form or from an agent."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from flask_webmcp import Unavailable

from . import bookings, offers, places, timetable
from .airports import Place
from .offers import MAX_PASSENGERS, Offer
from .suppliers import Supplier
from .timetable import Flight

#: How many seconds to wait after an outage.
RETRY_AFTER = 30

# 15 March of next year is on sale on every day of this one, so the examples find flights.
_NEXT_YEAR = dt.date.today().year + 1
_HOURS = {"morning": range(12), "afternoon": range(12, 18), "evening": range(18, 24)}
_ORDER: dict[str, Callable[[Offer], tuple[float, ...]]] = {
    "price": lambda offer: (offer.price(1), offer.minutes),
    "duration": lambda offer: (offer.minutes, offer.price(1)),
    "departure": lambda offer: (offer.departs.timestamp(), offer.price(1)),
}


# Every check of the input is in this model, so one answer can name all of the mistakes.
class Search(BaseModel):
    origin: str = Field(
        min_length=1,
        max_length=80,
        description="The city or airport to leave from, in the user's own words.",
        examples=["New York", "PEK"],
    )
    destination: str = Field(
        min_length=1,
        max_length=80,
        description="The city or airport to go to, in the user's own words.",
        examples=["Miami", "SHA"],
    )
    date: dt.date = Field(
        description="The day of departure, from today to 18 months ahead.",
        examples=[f"{_NEXT_YEAR}-03-15", f"{_NEXT_YEAR}-03-15"],
    )
    return_date: dt.date | None = Field(
        default=None,
        description="Only for a round trip: the day of the flight back.",
        examples=[f"{_NEXT_YEAR}-03-22"],
    )
    passengers: int = Field(
        default=1, ge=1, le=MAX_PASSENGERS, description="The number of travellers.", examples=[2]
    )
    max_stops: int | None = Field(
        default=None,
        ge=0,
        le=2,
        description="Only if the user limits stops: the most each way. 0 is non-stop.",
        examples=[0],
    )
    # Google's Model Context Tool Inspector fills in every parameter. Without an example, it would
    # take the minimum here and find nothing.
    max_price: int | None = Field(
        default=None,
        ge=1,
        description="Only if the user names a budget: the total in US dollars.",
        examples=[1500],
    )
    airline: Literal["Alder Air", "Marigold", "Quill Airways", "Tern Lines"] | None = Field(
        default=None, description="Only if the user names an airline."
    )
    time_of_day: Literal["morning", "afternoon", "evening"] | None = Field(
        default=None,
        description="Only if the user says when to leave: before 12:00, until 18:00, or later.",
    )
    sort: Literal["price", "duration", "departure"] = Field(
        default="price",
        description="Only to change the order: cheapest, quickest or earliest first.",
    )
    page: int = Field(default=1, ge=1, description="Only to get further offers.")
    # Three offers keep the answer within the 1,500 characters that Chrome recommends.
    per_page: int = Field(default=3, ge=1, le=20, description="Only to get longer pages.")

    # A validator finds the fields above its own in ``info.data``, but only those that were valid.

    @field_validator("origin", "destination")
    @classmethod
    def _check_place(cls, text: str, info: ValidationInfo) -> str:
        airports = set(places.resolve(text).airports)
        if "origin" in info.data and airports & set(places.resolve(info.data["origin"]).airports):
            raise ValueError("Choose a place other than the one you leave from.")
        return text

    @field_validator("date", "return_date")
    @classmethod
    def _check_day(cls, day: dt.date | None, info: ValidationInfo) -> dt.date | None:
        if day is None:
            return None
        if "date" in info.data and day < info.data["date"]:
            raise ValueError(f"Come back on or after {info.data['date']}.")
        origin = places.resolve(info.data["origin"]) if "origin" in info.data else None
        timetable.check_on_sale(day, origin)
        return day


@dataclass(frozen=True)
class Found:
    """What a search found. ``offers`` is the page of it to show."""

    search: Search
    origin: Place
    destination: Place
    all_offers: list[Offer]
    seats_by_flight: dict[str, int]
    missing_suppliers: list[str]
    #: Why there are no offers, and what could help. It is ``None`` if there are some.
    advice: str | None

    @property
    def total(self) -> int:
        return len(self.all_offers)

    @property
    def pages(self) -> int:
        return max(1, math.ceil(self.total / self.search.per_page))

    @property
    def page(self) -> int:
        """The page that was asked for, or the last one if there are not that many."""
        return min(self.search.page, self.pages)

    @property
    def offers(self) -> list[Offer]:
        first = (self.page - 1) * self.search.per_page
        return self.all_offers[first : first + self.search.per_page]

    def seats_left(self, offer: Offer) -> int:
        return min(self.seats_by_flight[flight.id] for flight in offer.flights)


def run(search: Search, suppliers: Sequence[Supplier]) -> Found:
    origin = places.resolve(search.origin)
    destination = places.resolve(search.destination)

    outbound: list[Flight] = []
    inbound: list[Flight] = []
    missing = []
    # Only the supplier that sells an airline can answer for it.
    asked = [supplier for supplier in suppliers if search.airline in (None, *supplier.airlines)]
    for supplier in asked:
        try:
            outbound += supplier.flights(origin, destination, search.date)
            if search.return_date:
                inbound += supplier.flights(destination, origin, search.return_date)
        except ConnectionError:
            missing.append(supplier.name)
    if len(missing) == len(asked):
        cause = "No supplier answered"
        if search.airline:
            cause = f"{asked[0].name}, which sells {search.airline}, is down"
        raise Unavailable(
            f"{cause}, so we cannot tell which flights there are. Try again shortly.",
            retry_after=RETRY_AFTER,
        )

    if search.return_date:
        trips = [Offer((a, b)) for a in outbound for b in inbound if offers.is_round_trip(a, b)]
    else:
        trips = [Offer((flight,)) for flight in outbound]
    wanted = [trip for trip in trips if _fits_filters(trip, search)]
    seats = bookings.seats_left(outbound + inbound)
    bookable = {
        flight.id
        for flight in outbound + inbound
        if offers.on_sale(flight) and seats[flight.id] >= search.passengers
    }
    available = [trip for trip in wanted if all(flight.id in bookable for flight in trip.flights)]
    available.sort(key=_ORDER[search.sort])

    # The advice names the first step above that left nothing, as changing a later one cannot help.
    if available:
        advice = None
    elif not timetable.between(origin, destination, search.date):
        advice = "These places are too close together to fly between."
    elif missing:
        advice = "The supplier that is down may have some. Try again shortly."
    elif not outbound:
        advice = "Our suppliers have no seats to sell on this route."
    elif not trips:
        advice = "No flight back leaves after you land. Choose a later return."
    elif not wanted:
        advice = "None fits all of your filters. Loosen or remove one."
    else:
        advice = "Those that fit have left, or have too few seats. Try another day."
    return Found(search, origin, destination, available, seats, missing, advice)


def _fits_filters(offer: Offer, search: Search) -> bool:
    stops = max(len(flight.via) for flight in offer.flights)
    return (
        search.airline in (None, offer.airline)
        and (search.max_stops is None or stops <= search.max_stops)
        and (search.max_price is None or offer.price(search.passengers) <= search.max_price)
        and (search.time_of_day is None or offer.departs.hour in _HOURS[search.time_of_day])
    )
