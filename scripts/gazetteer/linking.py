"""Work out which airports serve which towns."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .records import NOTABLE_TOWN, Airport, Town, km, likeliest_first
from .spelling import key, keys, words

#: How far an airport may be from a town that it is named after.
REACH_KM = 80
#: A city of this size gives its name to an airport that is filed under a suburb.
LARGE_CITY = 400_000


def main_airports(airports: list[Airport]) -> list[Airport]:
    ranked = likeliest_first(set(airports))
    return [airport for airport in ranked if airport.rank == ranked[0].rank]


class TownFinder:
    """Finds the town that an airport's record means by a name or a code."""

    def __init__(self, towns: list[Town]) -> None:
        self._by_name = defaultdict(list)
        for town in towns:
            for name in town.own_names | town.other_names | town.codes:
                self._by_name[name].append(town)

    def near(self, airport: Airport, name: str) -> list[Town]:
        """At most one town. One that is called so beats one that only once was."""
        named = self._by_name.get(name, [])
        found = [town for town in named if km(town.point, airport.point) < REACH_KM]
        return sorted(found, key=lambda town: name not in town.own_names)[:1]

    def in_name_of(self, airport: Airport) -> list[Town]:
        """The towns in a name such as "Dallas-Fort Worth International Airport"."""
        named = words(f"{airport.name} {airport.second_name}") if airport.rank else ()
        runs = {"".join(named[i : i + n]) for i in range(len(named)) for n in (1, 2, 3)}
        return [
            town
            for run in sorted(runs)
            for town in self.near(airport, run)
            if run in town.own_names and town.population >= NOTABLE_TOWN
        ]


def link(airports: Iterable[Airport], finder: TownFinder) -> list[Town]:
    """Tie each airport to the towns that it serves. Return those towns that GeoNames lacks."""
    unlisted: dict[tuple[str, str, str], Town] = {}
    for airport in airports:
        filed = []
        for name in map(key, airport.filed_under):
            for town in finder.near(airport, name):
                town.own_names.add(name)
                filed.append(town)
        named, coded = finder.in_name_of(airport), finder.near(airport, airport.code)
        if not (filed or named or coded):
            names = keys([airport.city, airport.city.removesuffix(" Island")])
            town = Town(airport.city, airport.country, "", airport.point, 0, names, set(), set())
            filed = [unlisted.setdefault((airport.city, airport.country, airport.region), town)]
        for town in filed:
            town.airports.append(airport)
        for town in named + coded:
            town.further_airports.append(airport)
        # Oakland's airport is Oakland's, although San Francisco is in its name too.
        both = set(filed) & set(named)
        home = max(filed + named or coded, key=lambda t: t.population * (4 if t in both else 1))
        # GeoNames also gives a code to towns that are merely near, so it counts only for a city.
        coded_cities = [town for town in coded if town.population >= LARGE_CITY]
        if coded_cities and home.population < 2 * NOTABLE_TOWN:
            home = coded_cities[0]
        airport.city, airport.population = home.name, home.population
        airport.towns = filed + named + coded
    return list(unlisted.values())


def keep_main_airports(town: Town, served: list[Airport]) -> None:
    """Whoever flies to Miami means its main airport, not its airfields."""
    further = town.further_airports
    if any(airport.rank for airport in town.airports):
        # Long Beach has an airport of its own, so it does not mean that of Los Angeles.
        further = [airport for airport in further if airport.population <= town.population]
    # The airport that serves a city may be filed under a suburb, as Phnom Penh's is.
    in_suburbs = [
        airport
        for airport in (served if town.airports or town.population >= LARGE_CITY else [])
        if airport.country == town.country
        and 2 * airport.population < town.population
        and km(airport.point, town.point) < REACH_KM / 2
    ]
    choices = map(main_airports, (town.airports, further, in_suburbs))
    town.airports = max(choices, key=lambda found: found[0].rank if found else -1)


def link_metros(
    metros: dict[str, Any], airports: dict[str, Airport], finder: TownFinder
) -> list[Town]:
    """Give each city that has a code, such as NYC, its airports. Return those GeoNames lacks."""
    unlisted = []
    for code, metro in metros.items():
        # Where a city shares its code with an airport, the data may leave that airport out of it.
        members = likeliest_first(airports[c] for c in {code, *metro["airports"]} if c in airports)
        if not (found := finder.near(members[0], key(metro["name"]))):
            found = [Town("", members[0].country, "", members[0].point, 0, set(), set(), set())]
            unlisted += found
        [town] = found
        town.name, town.airports, town.metro_code = metro["name"], members, code
        town.own_names.add(key(metro["name"]))
        for airport in members:
            airport.city, airport.population = town.name, town.population
    return unlisted
