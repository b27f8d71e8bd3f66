"""Weigh the meanings of each name."""

from collections import defaultdict

from .records import HINT, Place
from .spelling import key

#: The weight from which a region, or a town with no airport, is a serious rival for a name.
RIVAL = 10_000
#: The weight from which a place is asked about, however large another with its translation is.
LARGE_RIVAL = 250_000
OTHER_NAME_DISCOUNT = 30


def weigh(own: list[Place], other: list[Place], hinted: list[Place]) -> dict[Place, int]:
    """How likely each meaning of a name is, on the scale of a population."""
    weights = {place: place.weight for place in own}
    rivals = [p.weight for p in own if p.kind not in ("town", "region") or p.weight >= RIVAL]
    leader = max(other, key=lambda place: place.weight, default=None)
    for place in other:
        weights[place] = place.weight
        if rivals:
            # A town's translation or former name counts for little beside a place that is called
            # so today, and never wins outright: Sidney may be Sydney, but it is also in Montana.
            discount = 1 if place.kind == "country" else OTHER_NAME_DISCOUNT
            weights[place] = min(place.weight // discount, 2 * max(rivals))
        elif leader and key(place.name) != key(leader.name) and place.weight >= LARGE_RIVAL:
            # Two large cities that only a translation confuses, such as Auckland and Oakland.
            weights[place] = max(place.weight, leader.weight // 2)
    # New York is the city and not the state, and Kuwait is the city that has its one airport.
    for city in [place for place in weights if place.kind == "city"]:
        for area in set(city.within) & weights.keys():
            served = {airport for airport in area.airports if airport.rank}
            only_translated = city in own and area not in own
            if area.kind == "region" or only_translated or served <= set(city.airports):
                weights[city], weights[area] = city.weight, HINT
    return {place: HINT * (10 if place.kind == "country" else 1) for place in hinted} | weights


def index_names(places: list[Place], codes: dict[str, Place]) -> dict[str, dict[Place, int]]:
    """For each name or code, its meanings and their weights."""
    own, other, hinted = defaultdict(list), defaultdict(list), defaultdict(list)
    for place in places:
        for name in place.own_names:
            own[name].append(place)
        for name in place.other_names - place.own_names:
            other[name].append(place)
        for name in place.hints:
            hinted[name].append(place)
    # A code keeps its capitals, so no other name can share it.
    index = {code: {place: place.weight} for code, place in codes.items() if code != "USA"}
    for name in {*own, *other, *hinted}:
        index[name] = weigh(own[name], other[name], hinted[name])
    return index
