"""Work out which place somebody means, and say so when that would be a guess."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from . import translations
from .airports import AIRPORTS, CITIES, CITY_CODES, NAMES, Airport, Place

_SHORT_FORMS = {"saint": "st", "intl": "international", "ntl": "national"}


def resolve(text: str) -> Place:
    """Return the place that a code, a city or an airport's name stands for.

    :raises ValueError: If there is no such place, or more than one. The message says what to do.
    """
    places = _meanings(text)
    if len(places) == 1:
        return places[0]
    if places:
        options = _options(max(p.airports, key=lambda a: a.size) for p in places[:5])
        raise ValueError(f"That could be several places. Give a code: {options}.")
    advice = "Try its English name, or its three-letter airport code."
    if similar := _similar(text):
        advice = f"Did you mean {_options(similar[:5])}?"
    raise ValueError(f"That place is unknown to us. {advice}")


def airports_like(text: str) -> list[Airport]:
    """The airports that ``text`` might refer to, the likeliest first."""
    meant = [airport for place in _meanings(text) for airport in place.airports]
    return list(dict.fromkeys(meant + _mentioning(_words(text)))) or _similar(text)


@lru_cache(maxsize=256)
def _meanings(text: str) -> tuple[Place, ...]:
    if names := translations.in_english(text):
        return tuple(place for name in names for place in _meanings(name))
    words = _words(text)
    cities = _cities(words)
    code = re.sub(r"\W", "", text).upper()
    # An airport's code beats a city's: SHA is Hongqiao, and "Shanghai" is both airports.
    coded = _alone(AIRPORTS[code]) if code in AIRPORTS else CITY_CODES.get(code)
    if coded is None:
        return tuple(cities or map(_alone, _mentioning(words)))
    if text.isupper():
        return (coded,)
    # "Goa" is a place in India, and GOA is Genoa.
    rivals = [city for city in cities if city.size >= coded.size]
    return (*(city for city in rivals if coded.airports[0] not in city.airports), coded)


def _cities(words: tuple[str, ...]) -> list[Place]:
    """The largest cities that the words name, perhaps followed by a region or a country."""
    for length in range(len(words), 0, -1):
        name, where = " ".join(words[:length]), set(words[length:])
        cities = [
            city
            for city in _CITIES_BY_NAME.get(NAMES["aliases"].get(name, name), [])
            if any(where.issubset(_whereabouts(airport)) for airport in city.airports)
        ]
        if cities:
            largest = max(city.size for city in cities)
            return [city for city in cities if city.size == largest]
    return []


def _mentioning(words: tuple[str, ...]) -> list[Airport]:
    if not words:
        return []
    codes = set(_CODES_BY_WORD.get(words[0], []))
    codes.intersection_update(*(_CODES_BY_WORD.get(word, []) for word in words[1:]))
    return sorted((AIRPORTS[code] for code in codes), key=lambda a: (-a.size, a.code))


def _similar(text: str) -> list[Airport]:
    name = " ".join(_words(text.partition(",")[0]))
    names = difflib.get_close_matches(name, _CITIES_BY_NAME, cutoff=0.75)
    if len(name) >= 3:
        names += [known for known in _CITIES_BY_NAME if known.startswith(name)]
    found = [a for known in names for city in _CITIES_BY_NAME[known] for a in city.airports]
    return sorted(dict.fromkeys(found), key=lambda airport: -airport.size)


def _options(airports: Iterable[Airport]) -> str:
    return " or ".join(
        f"{a.code} ({', '.join(dict.fromkeys(filter(None, (a.city, a.region, a.country))))})"
        for a in airports
    )


def _alone(airport: Airport) -> Place:
    return Place(airport.city, (airport,))


def _words(text: str) -> tuple[str, ...]:
    """Words without case, accents or punctuation, so "St. John's" equals "saint johns"."""
    plain = re.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text).casefold())
    plain = re.sub(r"\b(\w)\.", r"\1", plain)
    return tuple(_SHORT_FORMS.get(word, word) for word in re.findall(r"\w+", plain))


def _whereabouts(airport: Airport) -> tuple[str, ...]:
    code = airport.country_code
    state = NAMES["us_states"].get(airport.region, "") if code == "US" else ""
    abbreviation = NAMES["country_abbreviations"].get(code, "")
    return _words(f"{airport.region} {state} {airport.country} {code} {abbreviation}")


def _index_cities() -> dict[str, list[Place]]:
    index = defaultdict(list)
    for city in CITIES:
        index[" ".join(_words(city.name))].append(city)
    return dict(index)


def _index_airports() -> dict[str, list[str]]:
    index = defaultdict(list)
    for code, airport in AIRPORTS.items():
        for word in {*_words(f"{code} {airport.name} {airport.city}"), *_whereabouts(airport)}:
            index[word].append(code)
    return dict(index)


_CITIES_BY_NAME = _index_cities()
_CODES_BY_WORD = _index_airports()
