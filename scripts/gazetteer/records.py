"""What the steps pass to one another."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

#: A town with no airport is listed from this size, and with its other names from twice this.
NOTABLE_TOWN = 50_000
#: The weights of meanings that have no population. A hint only narrows down another name.
REGION, MAJOR_AIRPORT, SERVED_AIRPORT, AIRFIELD, HINT = 100_000, 300_000, 20_000, 1_000, 1

Point = tuple[float, float]


@dataclass(eq=False)
class Airport:
    code: str
    name: str
    city: str
    region: str
    country: str
    point: Point
    time_zone: str
    #: The name that OurAirports gives it, which is often the everyday one.
    second_name: str
    keywords: list[str]
    #: The names of the towns that either source files it under.
    filed_under: list[str]
    #: 2 for a major airport, 1 for another with scheduled flights, and 0 for an airfield.
    rank: int
    #: In the timetable: 2 for a hub, 1 for a large airport, and 0 for the rest.
    size: int
    #: That of its city.
    population: int = 0
    towns: list["Town"] = field(default_factory=list)

    @property
    def weight(self) -> int:
        return (AIRFIELD, SERVED_AIRPORT, MAJOR_AIRPORT)[self.rank]


@dataclass(eq=False)
class Place:
    kind: str
    name: str
    country: str
    airports: list[Airport]
    weight: int
    own_names: set[str]
    other_names: set[str] = field(default_factory=set)
    hints: set[str] = field(default_factory=set)
    within: list["Place"] = field(default_factory=list)


@dataclass(eq=False)
class Town:
    name: str
    country: str
    state: str
    point: Point
    population: int
    own_names: set[str]
    other_names: set[str]
    codes: set[str]
    #: Its names in other scripts, if they only spell out the sound of its name in Latin letters.
    transcriptions: set[str] = field(default_factory=set)
    airports: list[Airport] = field(default_factory=list)
    #: Airports that are filed elsewhere, but bear its name or a code that GeoNames gives it.
    further_airports: list[Airport] = field(default_factory=list)
    #: The code that its airports share, such as NYC.
    metro_code: str = ""


def km(here: Point, there: Point) -> float:
    (north, east), (other_north, other_east) = map(math.radians, here), map(math.radians, there)
    cosine = math.sin(north) * math.sin(other_north)
    cosine += math.cos(north) * math.cos(other_north) * math.cos(other_east - east)
    return 6371 * math.acos(max(-1, min(1, cosine)))


def likeliest_first(airports: Iterable[Airport]) -> list[Airport]:
    return sorted(airports, key=lambda a: (-a.rank, -a.size, -a.population, a.code))
