import pytest

from sample_app import spelling
from sample_app.travel import places
from sample_app.travel.airports import AIRPORTS, HUBS, all_names


def codes(text):
    return " ".join(sorted(airport.code for airport in places.resolve(text).airports))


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
        ("STL", ["St. Louis, MO", "Saint Louis, USA"]),
        ("PDX", ["Portland, OR", "Portland Oregon"]),
        ("VCE", ["Venice"]),
        ("BER", ["Berlin"]),
        ("HLA JNB", ["Johannesburg"]),
        ("GOA", ["GOA", "Genoa"]),
        ("PEK PKX", ["北京", "北京市", " 北京。", "بكين"]),
        ("PVG SHA", ["上海", "شنغهاي"]),
        ("PVG", ["浦东机场", "上海浦東國際機場"]),
        ("DXB", ["مطار دبي الدولي", "Dubai International Airport"]),
        (
            "DWC DXB",
            ["دبي، الإمارات", "Dubai, UAE", "دبي", "دُبَيّ", "دبى", "دبـــي", "\u200fدبي", "迪拜"],
        ),
        ("AUH", ["أبوظبي", "ابو ظبي"]),
        ("CAI", ["القاهرة", "القاهره", "مدينة القاهرة"]),
        ("CGO", ["郑州", "鄭州市", "中国郑州"]),
        ("SHE", ["沈阳", "瀋陽"]),
        ("SAH", ["صنعاء", "صنعاء، اليمن"]),
        ("MJI", ["طرابلس", "طرابلس، ليبيا"]),
        ("CIA FCO", ["Roma", "Roma, Italia", "罗马", "Рим", "Rome (CIA, FCO), Italy"]),
        ("VIE", ["Wien", "Wien, Österreich", "维也纳"]),
        ("HAJ", ["Hanover", "Hannover"]),
        ("PEK PKX", ["中国北京", "北京\N{FULLWIDTH COMMA}中国", "China Beijing"]),
        ("JFK LGA", ["纽约", "美国纽约", "Nueva York"]),
        (
            "HND",
            ["Haneda", "haneda airport", "Tokyo Haneda", "Tokyo International Airport", "羽田"],
        ),
        ("CDG", ["Charles de Gaulle", "Paris CDG"]),
        ("MAN", ["Manchester", "曼徹斯特"]),
        ("YTZ YYZ", ["Toronto, ON"]),
        ("KTI", ["Phnom Penh"]),
        ("KWI", ["Kuwait"]),
        ("PHL", ["Philadelphia"]),
        ("LEB", ["LEB", "Lebanon, NH", "Lebanon Municipal Airport"]),
        ("AIN", ["AIN", "Wainwright, Alaska", "Wainwright Airport"]),
    ],
)
def test_places_as_people_write_them(expected, spellings):
    assert {text: codes(text) for text in spellings} == dict.fromkeys(spellings, expected)


def test_every_code_is_a_place():
    assert [code for code in AIRPORTS.keys() - {"USA"} if codes(code) != code] == []


def test_each_hub_is_found_by_its_city_and_as_an_answer_writes_it():
    for hub in HUBS:
        city = places.resolve(hub.city)
        assert hub in city.airports
        assert places.resolve(str(city)).airports == city.airports
        assert codes(str(places.resolve(hub.code))) == hub.code


def test_the_gazetteer_is_sorted_and_spelled_as_the_app_spells():
    names = list(all_names())
    assert names == sorted(names)
    not_codes = [name for name in names[::50] if not name.isupper()]
    assert [name for name in not_codes if spelling.key(name) != name] == []


@pytest.mark.parametrize(
    ("text", "cause", "suggested"),
    [
        ("Portland", "several places", ["PDX", "PWM"]),
        ("Birmingham", "several places", ["BHX", "BHM"]),
        ("Goa", "several places", ["GOI", "GOA"]),
        ("Sidney", "several places", ["SYD", "SDY"]),
        ("York", "several places", ["LBA"]),
        ("奥克兰", "several places", ["AKL", "OAK"]),
        ("عمان", "several places", ["AMM", "MCT"]),
        ("Lebanon", "Lebanon is a country", ["BEY", "LEB"]),
        ("لبنان", "Lebanon is a country", ["BEY"]),
        ("日本", "Japan is a country", ["HND"]),
        ("USA", "United States is a country", ["JFK"]),
        ("Mexico", "Mexico is a country", ["MEX"]),
        ("Hawaii", "Hawaii is a region", ["HNL"]),
        ("Wainwright", "small airfield", ["AIN"]),
        ("Kyoto", "no airport in Kyoto, Japan", ["ITM", "KIX"]),
        ("Liberty", "unknown", ["EWR"]),
        ("Gaulle", "unknown", ["CDG"]),
        ("Maimi", "unknown", ["MIA"]),
        ("Miammi", "unknown", ["MIA"]),
        ("Lodnon", "unknown", ["LHR"]),
        ("San Fran", "unknown", ["SFO"]),
        ("Miami, Spain", "unknown", ["MIA"]),
        ("Qqqqq", "unknown", ["airport code"]),
        ("?!", "unknown", ["airport code"]),
        ("某某村", "unknown", ["English name"]),
        ("قرية مجهولة", "unknown", ["English name"]),
    ],
)
def test_a_doubtful_place_gets_suggestions_instead_of_a_guess(text, cause, suggested):
    with pytest.raises(ValueError, match=cause) as raised:
        places.resolve(text)
    assert [each for each in suggested if each not in str(raised.value)] == []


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
