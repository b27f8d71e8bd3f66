"""Real airports and places, read from the gazetteer. ``data/README.md`` has its format."""

import gzip
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from importlib.resources import files
from zoneinfo import ZoneInfo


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
    country: str
    time_zone: str
    #: The words of its names and of its city, with a space between them.
    words: str
    latitude: float
    longitude: float
    size: Size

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
    """Something that has a name, and its airports, the likeliest first."""

    number: int
    #: "city", "airport", "region", "country", "airfield" if it has few flights or none, or "town"
    #: if it has no airport, in which case ``airports`` are the nearest.
    kind: str
    name: str
    country: str
    airports: tuple[Airport, ...]
    #: The numbers of the country, the region and the cities that it belongs to.
    within: frozenset[int]

    def __str__(self) -> str:
        codes = sorted(airport.code for airport in self.airports)
        return f"{self.name} ({', '.join(codes)}), {self.country}"


def places_named(name: str) -> dict[Place, int]:
    """The meanings of a code or of a name's ``spelling.key``, each with how likely it is."""
    start = f"{name}\t".encode()
    position = bisect_left(_NAMES, start)
    if position == len(_NAMES) or not _NAMES[position].startswith(start):
        return {}
    meanings = map(bytes.split, _NAMES[position].split(b"\t")[1:])
    return {_place(int(number)): int(weight) for number, weight in meanings}


def all_names() -> Iterator[str]:
    return (line.partition(b"\t")[0].decode() for line in _NAMES)


def _place(number: int) -> Place:
    kind, name, country, codes, within = _PLACES[number].decode().split("\t")
    airports = tuple(AIRPORTS[code] for code in codes.split())
    return Place(number, kind, name, country, airports, frozenset(map(int, within.split())))


def _airport(line: bytes) -> Airport:
    code, name, city, region, country, zone, words, north, east, size = line.decode().split("\t")
    return Airport(
        code, name, city, region, country, zone, words, float(north), float(east), Size(int(size))
    )


def _lines(table: str) -> list[bytes]:
    path = files(__package__).joinpath(f"data/{table}.tsv.gz")
    return gzip.decompress(path.read_bytes()).splitlines()


# These stay unparsed until a line is needed, which keeps the start quick and each worker small.
_NAMES = _lines("names")
_PLACES = _lines("places")

#: Every airport by its code, the busier first.
AIRPORTS = {airport.code: airport for airport in map(_airport, _lines("airports"))}
HUBS = [airport for airport in AIRPORTS.values() if airport.size == Size.HUB]
