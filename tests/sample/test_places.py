import unicodedata

import pytest

from sample_app.travel import places
from sample_app.travel.airports import AIRPORTS, CITY_CODES, HUBS, NAMES
from sample_app.travel.translations import TRANSLATIONS


def codes(text):
    return " ".join(airport.code for airport in places.resolve(text).airports)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("JFK LGA", ["New York", " new  YORK ", "NYC", "nyc", "New York City", "New York, NY"]),
        ("JFK", ["JFK", "jfk", "New York (JFK)", "John F. Kennedy Intl"]),
        ("MIA", ["Miami", "MIAMI", "Miami, FL", "Miami, Florida, USA", "mia"]),
        ("MIO", ["Miami, Oklahoma"]),
        ("SHA", ["SHA", "sha", "Hongqiao"]),
        ("PVG SHA", ["Shanghai"]),
        ("PEK PKX", ["Beijing", "BJS", "Peking"]),
        ("CDG ORY", ["Paris", "Paris, France"]),
        ("YXU", ["London, Ontario", "London, Canada"]),
        ("LHR", ["Heathrow", "london heathrow"]),
        ("ORD", ["O'Hare", "O\N{RIGHT SINGLE QUOTATION MARK}Hare"]),
        ("CGH GRU VCP", ["São Paulo", "sao paulo"]),
        ("DCA IAD", ["Washington", "Washington, D.C."]),
        ("STL", ["St. Louis", "Saint Louis"]),
        ("PDX", ["Portland, OR", "Portland Oregon"]),
        ("VCE", ["Venice"]),
        ("BER", ["Berlin"]),
        ("HLA JNB", ["Johannesburg"]),
        ("GOA", ["GOA", "Genoa"]),
        ("PEK PKX", ["北京", "北京市", " 北京。", "بكين"]),
        ("PVG SHA", ["上海", "شنغهاي"]),
        ("PVG", ["浦东机场", "上海浦東國際機場"]),
        ("DWC DXB", ["دبي", "دُبَيّ", "دبى", "دبـــي", "\u200fدبي", "مطار دبي الدولي", "迪拜"]),
        ("AUH", ["أبوظبي", "ابو ظبي"]),
        ("CAI", ["القاهرة", "القاهره", "مدينة القاهرة"]),
    ],
)
def test_places_as_people_write_them(expected, spellings):
    assert {text: codes(text) for text in spellings} == dict.fromkeys(spellings, expected)


def test_every_code_is_a_place():
    assert all(codes(code) == code for code in AIRPORTS)
    assert all(" " in codes(code) for code in CITY_CODES.keys() - AIRPORTS.keys())


def test_every_translation_leads_to_its_place():
    for english, names in TRANSLATIONS.items():
        airports = set(places.resolve(english).airports)
        assert [name for name in names if not airports <= set(places.airports_like(name))] == []


@pytest.mark.parametrize("script", ["CJK", "ARABIC"])
def test_every_hub_has_a_chinese_and_an_arabic_name(script):
    names = [name for names in TRANSLATIONS.values() for name in names]
    in_script = [name for name in names if unicodedata.name(name[0]).startswith(script)]
    assert set(HUBS) <= {airport for name in in_script for airport in places.airports_like(name)}


def test_our_own_names_refer_to_real_airports():
    assert {*NAMES["hubs"].split(), *NAMES["cities"]} <= AIRPORTS.keys()


@pytest.mark.parametrize(
    ("text", "suggested"),
    [
        ("Portland", ["PDX", "PWM"]),
        ("Birmingham", ["BHX", "BHM"]),
        ("John F. Kennedy", ["JFK", "ASX"]),
        ("Goa", ["GOI", "GOA"]),
        ("Miammi", ["MIA"]),
        ("San Fran", ["SFO"]),
        ("Miami, Spain", ["MIA"]),
        ("Qqqqq", ["airport code"]),
        ("?!", ["airport code"]),
        ("某某村", ["unknown", "English name"]),
        ("قرية مجهولة", ["unknown", "English name"]),
        ("圣地亚哥", ["SCL", "SAN"]),
    ],
)
def test_a_doubtful_place_gets_suggestions_instead_of_a_guess(text, suggested):
    with pytest.raises(ValueError, match=r"unknown|several places") as raised:
        places.resolve(text)
    assert all(each in str(raised.value) for each in suggested)


def test_find_airports_puts_the_likeliest_first(tools):
    answer = tools.call("find_airports", {"query": "miami"})
    assert answer["status"] == "ok"
    assert answer["data"][0] == {
        "code": "MIA",
        "name": "Miami International Airport",
        "city": "Miami",
        "region": "Florida",
        "country": "United States",
    }


def test_find_airports_says_when_there_are_more_or_none(tools):
    many = tools.call("find_airports", {"query": "Japan"})
    assert len(many["data"]) == 8
    assert "The first 8 of" in many["message"]
    assert tools.call("find_airports", {"query": "Qqqqq"})["status"] == "empty"
