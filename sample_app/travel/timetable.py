"""An invented timetable between real airports.

Nothing is stored. Each choice comes from a generator seeded with the route, so every process
gives the same flights, and a flight's id is enough to find it again.
"""

import datetime as dt
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from random import Random

from .. import spelling
from .airports import AIRPORTS, HUBS, Airport, Place

AIRLINES = {"AL": "Alder Air", "MG": "Marigold", "QL": "Quill Airways", "TN": "Tern Lines"}
DAYS_ON_SALE = 550

# The longest non-stop flight in kilometres, by the sum of the two airports' sizes.
_RANGE = (600, 1_500, 3_000, 7_000, 14_000)
_SHORTEST_KM = 80
_NUMBERS = range(100, 1000)
_FLIGHT_ID = re.compile(r"([A-Z]{2}[0-9]+)-([A-Z]{3})-([A-Z]{3})-(20[0-9]{6})")


@dataclass(frozen=True, slots=True)
class Flight:
    """One journey on one day. It keeps its number and its seats through any stops."""

    number: str
    origin: Airport
    destination: Airport
    via: tuple[Airport, ...]
    departs: dt.datetime
    minutes: int
    fare: int
    seats: int

    def __str__(self) -> str:
        via = f" via {' and '.join(stop.code for stop in self.via)}" if self.via else ""
        return (
            f"{self.airline} {self.number}, {self.origin.city} ({self.origin.code})"
            f" to {self.destination.city} ({self.destination.code}){via},"
            f" {self.departs:%a %d %b %Y at %H:%M}"
        )

    @property
    def id(self) -> str:
        return f"{self.number}-{self.origin.code}-{self.destination.code}-{self.departs:%Y%m%d}"

    @property
    def airline(self) -> str:
        return AIRLINES[self.number[:2]]

    @property
    def arrives(self) -> dt.datetime:
        # Adding to a local time would go wrong on the night the clocks change.
        landing = self.departs.astimezone(dt.UTC) + dt.timedelta(minutes=self.minutes)
        return landing.astimezone(self.destination.zone)

    @property
    def days_later(self) -> int:
        """Local days between leaving and landing. The date line can make it negative."""
        return (self.arrives.date() - self.departs.date()).days

    @property
    def status(self) -> str:
        if now() >= self.arrives:
            return "Landed"
        if now() >= self.departs:
            return "On its way"
        return "Boarding" if self.departs - now() < dt.timedelta(minutes=40) else "Scheduled"

    @property
    def gate(self) -> str:
        random = Random(self.id)
        return f"{random.choice('ABCD')}{random.randint(1, 32)}"


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


def today(airport: Airport) -> dt.date:
    return now().astimezone(airport.zone).date()


def check_on_sale(day: dt.date, origin: Place | None = None) -> None:
    """Raise ``ValueError`` if the day has passed at the origin, or is too far ahead.

    Without an origin, a day has passed once it is over in every time zone.
    """
    first = today(origin.airports[0]) if origin else (now() - dt.timedelta(hours=12)).date()
    last = first + dt.timedelta(days=DAYS_ON_SALE)
    if day < first:
        hint = f" Today is {first} in {origin.name}." if origin else ""
        raise ValueError(f"That day has passed.{hint}")
    if day > last:
        raise ValueError(f"Flights are on sale until {last}.")


def normalize_number(text: str) -> str:
    """Write a flight number as the timetable does: "mg-0682" and "Marigold 682" are MG682.

    Digits alone stay digits. Text that is no flight number is returned as it is.
    """
    squeezed = "".join(word for word in spelling.words(text) if word != "flight")
    if match := re.fullmatch(r"(\D*)(\d{1,6})", squeezed):
        prefix, digits = match[1], int(match[2])
        for code, name in {"": "", **AIRLINES}.items():
            if prefix in map(spelling.key, (code, name, f"{name} {code}")):
                return f"{code}{digits}"
    return text


def is_flight_number(number: str) -> bool:
    """Return whether a flight has this number. Each airline uses all of its numbers every day."""
    airline, digits = number[:2], number[2:]
    return airline in AIRLINES and digits in map(str, _NUMBERS)


def between(origin: Place, destination: Place, day: dt.date) -> list[Flight]:
    pairs = product(origin.airports, destination.airports)
    return [flight for start, end in pairs for flight in flights(start, end, day)]


def flights(origin: Airport, destination: Airport, day: dt.date) -> list[Flight]:
    """Every flight that leaves on ``day``, local time."""
    routes = _routes(origin, destination)
    if not routes:
        return []
    schedule = Random(f"{origin.code} {destination.code}")
    market = Random(f"{origin.code} {destination.code} {day}")
    direct_km = origin.km_to(destination)
    weekend = 1.15 if day.weekday() in (4, 6) else 1
    found = []
    for airline in AIRLINES:
        numbers = schedule.sample(_NUMBERS, 3)
        # Each airline flies the best route twice a day, and another route once.
        choices = (routes[0], routes[0], schedule.choice(routes[1:] or routes))
        hours = (schedule.randint(6, 11), schedule.randint(16, 21), schedule.randint(12, 15))
        for number, via, hour in zip(numbers, choices, hours, strict=True):
            time = dt.time(hour, schedule.randrange(0, 60, 5))
            flying = sum(40 + a.km_to(b) / 14 for a, b in pairwise((origin, *via, destination)))
            waiting = sum(schedule.randint(55, 170) for _ in via)
            fare = (45 + 0.3 * direct_km**0.82) * weekend * 0.88 ** len(via)
            found.append(
                Flight(
                    number=f"{airline}{number}",
                    origin=origin,
                    destination=destination,
                    via=via,
                    departs=dt.datetime.combine(day, time, origin.zone),
                    minutes=5 * round((flying + waiting + schedule.randint(0, 15)) / 5),
                    fare=round(fare * market.uniform(0.75, 1.4)),
                    seats=market.randint(4, 30),
                )
            )
    return found


def find(flight_id: str) -> Flight | None:
    if not (match := _FLIGHT_ID.fullmatch(flight_id)):
        return None
    number, origin, destination, day = match.groups()
    try:
        same_day = flights(AIRPORTS[origin], AIRPORTS[destination], dt.date.fromisoformat(day))
    except (KeyError, ValueError):
        return None
    return next((flight for flight in same_day if flight.number == number), None)


@lru_cache(maxsize=256)
def _routes(origin: Airport, destination: Airport) -> list[tuple[Airport, ...]]:
    """The stops of each sensible way to fly, the shortest first."""
    direct_km = origin.km_to(destination)
    if direct_km < _SHORTEST_KM:
        return []

    def km_via(hub: Airport) -> float:
        return origin.km_to(hub) + hub.km_to(destination)

    routes: list[tuple[Airport, ...]] = [()] if _flown(origin, destination) else []
    hubs = [hub for hub in HUBS if _flown(origin, hub) and _flown(hub, destination)]
    routes += [(hub,) for hub in sorted(hubs, key=km_via)[:3] if km_via(hub) < 1.5 * direct_km]
    if routes:
        return routes
    nearest = (min(HUBS, key=origin.km_to), min(HUBS, key=destination.km_to))
    return [tuple(hub for hub in dict.fromkeys(nearest) if hub not in (origin, destination))]


def _flown(origin: Airport, destination: Airport) -> bool:
    return _SHORTEST_KM <= origin.km_to(destination) <= _RANGE[origin.size + destination.size]
