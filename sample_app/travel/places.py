"""Work out which place somebody means, and ask when that would be a guess."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, product

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .. import spelling
from .airports import AIRPORTS, Airport, Place, all_names, places_named

#: A meaning is taken without asking only if it is this many times as likely as any other.
_CLEAR_LEAD = 10
#: Each slip in the spelling makes a meaning this many times less likely.
_SLIP = 100

_DOUBTS = {
    "airfield": "We know only a small airfield by that name.",
    "town": "We know of no airport in {place.name}, {place.country}.",
    "region": "{place.name} is a region.",
    "country": "{place.name} is a country.",
}

Meanings = dict[Place, int]


@lru_cache(maxsize=256)
def resolve(text: str) -> Place:
    """Return the city or the airport that a name or a code stands for.

    :raises ValueError: If the place is unknown or in doubt. The message says what to do.
    """
    match _likely(_meanings(text)):
        case [place] if place.kind in ("city", "airport") or _is_chosen_airfield(place, text):
            return place
        case [place]:
            doubt = _DOUBTS[place.kind].format(place=place)
            first = [airport for each in _meanings(text) for airport in each.airports[:2]]
            airports = first + airports_like(text)
        case []:
            doubt, airports = "That place is unknown to us.", airports_like(text)
        case several:
            doubt = "That could be several places."
            airports = [airport for place in several for airport in place.airports[:1]]
    if not airports:
        raise ValueError(f"{doubt} Try its English name, a city nearby, or an airport code.")
    raise ValueError(f"{doubt} Did you mean {_options(airports)}? Give its code.")


def airports_like(text: str) -> list[Airport]:
    """The airports that ``text`` might refer to, the likeliest first."""
    meanings = _meanings(text)
    words = spelling.without_general_words(text)
    found = [airport for place in meanings for airport in place.airports]
    found += [a for a in AIRPORTS.values() if words and set(words).issubset(a.words.split())]
    # An airfield's name may be a slip for a city's.
    if all(place.kind == "airfield" for place in meanings):
        found += [airport for place in _similar(words) for airport in place.airports[:1]]
    return list(dict.fromkeys(found))


def _likely(meanings: Meanings) -> list[Place]:
    """Those that no other is clearly ahead of. A city and its own airport count once."""
    likely: list[Place] = []
    for place, weight in meanings.items():
        is_new = all(set(place.airports).isdisjoint(other.airports) for other in likely)
        if weight * _CLEAR_LEAD > max(meanings.values()) and (is_new or place.kind == "country"):
            likely.append(place)
    return likely


def _is_chosen_airfield(place: Place, text: str) -> bool:
    """Return whether the text says more than a town's name, as "Lebanon, NH" and "LEB" do."""
    return place.kind == "airfield" and (
        text.strip() == place.airports[0].code
        or spelling.key(text) == spelling.key(place.airports[0].name)
        or place not in places_named("".join(spelling.without_general_words(text)))
    )


def _meanings(text: str) -> Meanings:
    # An agent may repeat a city as we wrote it: "Rome (CIA, FCO), Italy".
    text = re.sub(r"\([A-Z]{3}(, [A-Z]{3})+\)", "", text).strip()
    # Only capitals make a code certain: "Goa" is a place in India, and GOA is Genoa.
    coded = places_named(text) if re.fullmatch("[A-Z]{3}", text) else {}
    return coded or _read(spelling.words(text)) or _read(spelling.without_general_words(text))


@lru_cache(maxsize=256)
def _read(words: tuple[str, ...]) -> Meanings:
    """Read words as one name, or as the names of places that lie within one another.

    Either may come first, as in "Paris, France" and "中国北京".
    """
    if whole := places_named("".join(words)):
        return whole
    found = {}
    for cut in range(1, len(words)):
        first = places_named("".join(words[:cut]))
        rest = _read(words[cut:]) if first else {}
        for one, other in product(first, rest):
            if other == one or other.number in one.within:
                found[one] = first[one]
            elif one.number in other.within:
                found[other] = rest[other]
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _similar(words: tuple[str, ...]) -> list[Place]:
    """The cities whose name is spelled almost so, begins so, or is among the words."""
    typed, names = "".join(words), list(all_names())
    allowed = min(len(typed) // 4, 2)
    close = process.extract(typed, names, scorer=OSA.distance, score_cutoff=allowed, limit=None)
    slips = {name: count for name, count, _ in close}
    slips |= {name: 1 for name in names if len(typed) > 2 and name.startswith(typed)}
    slips |= {"".join(words[i:j]): 1 for i, j in combinations(range(len(words) + 1), 2)}
    weights = [
        (weight / _SLIP**count, place)
        for name, count in slips.items()
        for place, weight in places_named(name).items()
        if place.kind in ("city", "airport")
    ]
    weights.sort(key=lambda pair: -pair[0])
    return [place for weight, place in weights if weight * _SLIP > weights[0][0]]


def _options(airports: Iterable[Airport]) -> str:
    return " or ".join(
        f"{a.code} ({', '.join(dict.fromkeys(filter(None, (a.city, a.region, a.country))))})"
        for a in list(dict.fromkeys(airports))[:5]
    )
