"""Real airports and cities, from Mike Borsetti's ``airportsdata`` package (MIT licence)."""

import math
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from importlib.resources import files
from zoneinfo import ZoneInfo

import airportsdata

NAMES = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))


class Size(IntEnum):
    SMALL = 0
    LARGE = 1
    HUB = 2


@dataclass(frozen=True, slots=True)
class Airport:
    code: str
    name: str
    city: str
    region: str
    country_code: str
    latitude: float
    longitude: float
    time_zone: str
    size: Size

    @property
    def country(self) -> str:
        return _COUNTRIES.get(self.country_code, self.country_code)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def km_to(self, other: "Airport") -> float:
        """The great-circle distance."""
        here, there = math.radians(self.latitude), math.radians(other.latitude)
        across = math.radians(other.longitude - self.longitude)
        cosine = math.sin(here) * math.sin(there)
        cosine += math.cos(here) * math.cos(there) * math.cos(across)
        return 6371 * math.acos(max(-1, min(1, cosine)))


@dataclass(frozen=True, slots=True)
class Place:
    """An end of a journey: one airport, or the main airports of one city."""

    name: str
    airports: tuple[Airport, ...]

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(airport.code for airport in self.airports)})"

    @property
    def size(self) -> Size:
        return max(airport.size for airport in self.airports)


def _load_countries() -> dict[str, str]:
    lines = files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8").splitlines()
    countries = {line[:2]: line[3:] for line in lines if not line.startswith("#")}
    return {**countries, **NAMES["countries"]}


def _load_airports() -> dict[str, Airport]:
    hubs = set(NAMES["hubs"].split())
    cities = {code: city["name"] for city in _METROS.values() for code in city["airports"]}
    cities |= NAMES["cities"]

    def size(row: airportsdata.Airport) -> Size:
        if row["iata"] in hubs:
            return Size.HUB
        large = row["iata"] in cities or "International" in row["name"]
        return Size.LARGE if large else Size.SMALL

    return {
        code: Airport(
            code=code,
            name=row["name"],
            city=cities.get(code) or row["city"] or row["name"].removesuffix(" Airport"),
            region=row["subd"],
            country_code=row["country"],
            latitude=row["lat"],
            longitude=row["lon"],
            time_zone=row["tz"] or "UTC",
            size=size(row),
        )
        for code, row in airportsdata.load("IATA").items()
    }


def _load_city_codes() -> dict[str, Place]:
    # Where a city shares its code with an airport, the data may leave that airport out of it.
    return {
        code: Place(
            city["name"],
            tuple(AIRPORTS[each] for each in sorted({code, *city["airports"]}) if each in AIRPORTS),
        )
        for code, city in _METROS.items()
    }


def _load_cities() -> list[Place]:
    cities = list(CITY_CODES.values())
    known = {(a.city, a.country_code, a.region) for city in cities for a in city.airports}
    towns = defaultdict(list)
    for airport in AIRPORTS.values():
        if (town := (airport.city, airport.country_code, airport.region)) not in known:
            towns[town].append(airport)
    for (name, _, _), airports in towns.items():
        # Whoever flies to Miami means its main airport, not its airfields.
        largest = max(airport.size for airport in airports)
        cities.append(Place(name, tuple(a for a in airports if a.size == largest)))
    return cities


_COUNTRIES = _load_countries()
_METROS = airportsdata.load_iata_macs()

AIRPORTS = _load_airports()
HUBS = [airport for airport in AIRPORTS.values() if airport.size == Size.HUB]
CITY_CODES = _load_city_codes()
CITIES = _load_cities()
