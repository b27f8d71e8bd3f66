import datetime as dt
import json
import re
from urllib.parse import urlencode

import pytest

from sample_app.travel import offers, timetable
from sample_app.travel.airports import AIRPORTS
from tests.support import by_name

from .support import OUT, TO_MIAMI, TO_SHANGHAI, offers_on, submit


@pytest.fixture
def search(tools):
    return lambda trip=TO_SHANGHAI, **changes: tools.call("search_flights", trip | changes)


@pytest.fixture
def every_offer(search):
    return lambda **changes: search(per_page=20, **changes)["data"]["offers"]


def test_a_round_trip_is_priced_for_everybody(search):
    data = search(TO_MIAMI)["data"]
    assert data["origin"] == "New York (JFK, LGA), United States"
    assert data["destination"] == "Miami (MIA), United States"
    assert len(data["offers"]) == 3
    for offer in data["offers"]:
        routes = [flight["route"] for flight in offer["flights"]]
        assert routes in (["JFK-MIA", "MIA-JFK"], ["LGA-MIA", "MIA-LGA"])
        assert offer["price_usd"] == 2 * sum(f.fare for f in offers.find(offer["id"]).flights)


@pytest.mark.parametrize("scenario", ["ok", "partial"])
@pytest.mark.parametrize(
    "trip",
    [
        TO_MIAMI,
        TO_SHANGHAI,
        TO_MIAMI | {"origin": "London, United Kingdom", "destination": "Sydney", "max_stops": 2},
        TO_MIAMI | {"origin": "Sydney, Nova Scotia", "destination": "Yogyakarta", "max_stops": 2},
    ],
)
def test_a_default_answer_is_short_and_says_how_to_get_more(client, search, trip, scenario):
    submit(client, "/suppliers", {"scenario": scenario})
    answer = search(trip)
    assert answer["status"] == scenario
    assert answer["data"]["total"] > len(answer["data"]["offers"])
    assert "page=2" in answer["message"]
    assert len(json.dumps(answer)) <= 1_500


def test_pages_give_every_offer_once(search, every_offer):
    pages = [search(page=number) for number in (1, 2, 3, 4)]
    assert [offer for page in pages for offer in page["data"]["offers"]] == every_offer()
    assert "message" not in pages[-1]
    assert search(page=5)["fields"] == {"page": "The last page is 4."}


@pytest.mark.parametrize(
    ("sort", "key"),
    [
        ("price", lambda offer: offer["price_usd"]),
        ("duration", lambda offer: offer["flights"][0]["minutes"]),
        ("departure", lambda offer: offer["flights"][0]["departs"]),
    ],
)
def test_sorting(every_offer, sort, key):
    assert [key(offer) for offer in every_offer(sort=sort)] == sorted(map(key, every_offer()))


@pytest.mark.parametrize(
    ("filters", "keep"),
    [
        ({"airline": "Marigold"}, lambda offer: offer["airline"] == "Marigold"),
        ({"max_stops": 0}, lambda offer: offer["flights"][0]["stops"] == 0),
        ({"time_of_day": "morning"}, lambda offer: offer["flights"][0]["departs"] < "12:00"),
        ({"time_of_day": "evening"}, lambda offer: offer["flights"][0]["departs"] >= "18:00"),
    ],
)
def test_filters(every_offer, filters, keep):
    everything = every_offer(origin="JFK", destination="MIA")
    filtered = every_offer(origin="JFK", destination="MIA", **filters)
    assert filtered == list(filter(keep, everything)) != everything


def test_the_price_limit_is_for_all_passengers(search, every_offer):
    cheapest = every_offer(passengers=2)[0]["price_usd"]
    assert {o["price_usd"] for o in every_offer(passengers=2, max_price=cheapest)} == {cheapest}
    assert search(passengers=2, max_price=cheapest - 1)["status"] == "empty"


def test_a_day_trip_comes_back_after_it_has_arrived(every_offer):
    trips = every_offer(return_date=str(OUT))
    assert trips
    for out, back in (offers.find(trip["id"]).flights for trip in trips):
        assert back.departs > out.arrives


def test_today_is_the_airports_and_flights_that_have_left_are_gone(monkeypatch, every_offer):
    evening = dt.datetime.combine(OUT, dt.time(15, 59), AIRPORTS["HNL"].zone).astimezone(dt.UTC)
    assert evening.date() > OUT
    monkeypatch.setattr(timetable, "now", lambda: evening)
    times = [offer["flights"][0]["departs"] for offer in every_offer(origin="HNL")]
    assert min(times) >= "16:00"


def test_fifteen_months_ahead_is_on_sale(search):
    assert search(date=str(dt.date.today() + dt.timedelta(days=15 * 31)))["status"] == "ok"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("origin", "Portland"),
        ("origin", "x" * 81),
        ("destination", "Qqqqq"),
        ("destination", "JFK"),
        ("date", "2020-03-15"),
        ("date", "9999-12-31"),
        ("date", "03/04/2030"),
        ("return_date", str(OUT - dt.timedelta(days=1))),
        ("return_date", "9999-12-31"),
        ("passengers", 0),
        ("passengers", 10),
        ("max_stops", -1),
        ("airline", "Unheard Of"),
    ],
)
def test_an_impossible_search_names_the_field(client, search, field, value):
    answer = search(TO_MIAMI, **{field: value})
    assert (answer["status"], list(answer["fields"])) == ("invalid_input", [field])

    page = client.get("/", query_string=TO_MIAMI | {field: value})
    assert page.status_code == 400
    assert f'id="{field}-error"' in page.text


def test_people_and_agents_get_the_same_offers(client, every_offer):
    page = client.get("/", query_string=TO_SHANGHAI | {"return_date": "", "airline": ""})
    assert offers_on(page.text) == [offer["id"] for offer in every_offer()[:10]]


def test_what_people_type_stays_text(client):
    page = client.get("/", query_string=TO_MIAMI | {"origin": '"><b>مرحبا'})
    assert 'value="&#34;&gt;&lt;b&gt;مرحبا"' in page.text


@pytest.mark.parametrize(
    ("scenario", "code", "text"),
    [
        ("empty", 200, "No flights found."),
        ("partial", 200, "Southline is down"),
        ("unavailable", 503, "No supplier answered"),
    ],
)
def test_the_demo_switch_affects_only_whoever_flips_it(app, client, search, scenario, code, text):
    submit(client, "/suppliers", {"scenario": scenario})
    assert search()["status"] == scenario
    page = client.get("/", query_string=TO_SHANGHAI)
    assert (page.status_code, text in page.text) == (code, True)
    assert text not in app.test_client().get("/", query_string=TO_SHANGHAI).text


def test_the_demo_switch_has_only_its_own_positions(client):
    assert submit(client, "/suppliers", {"scenario": "sideways"}).status_code == 400


def test_the_examples_work(tools):
    for name in ("search_flights", "find_airports"):
        properties = {t["name"]: t for t in tools.tools("/")}[name]["inputSchema"]["properties"]
        examples = {key: each.get("examples", []) for key, each in properties.items()}
        for n in range(max(map(len, examples.values()))):
            call = {key: values[n] for key, values in examples.items() if n < len(values)}
            assert tools.call(name, call)["status"] == "ok"


def prefill(schema):
    """The value that Google's Model Context Tool Inspector fills in for one of our parameters."""
    assert not {"const", "oneOf"} & schema.keys()  # It would look at these first.
    if "default" in schema:
        return schema["default"]
    if choices := schema.get("examples") or schema.get("enum"):
        return choices[0]
    if schema.get("format") == "date":
        return str(timetable.now().date())
    return "example_string" if schema["type"] == "string" else schema.get("minimum", 0)


@pytest.mark.parametrize("name", ["search_flights", "find_airports"])
def test_what_googles_inspector_fills_in_finds_something_on_any_date(monkeypatch, tools, name):
    properties = by_name(tools.tools("/"))[name]["inputSchema"]["properties"]
    this_year = dt.date.today().year
    # An app that starts in a later year has the same examples, moved on by as many years.
    for year in range(this_year, this_year + 12):
        moved = json.loads(json.dumps(properties).replace(f"{this_year + 1}-", f"{year + 1}-"))
        for month, day, hour in [(1, 1, 0), (3, 15, 12), (12, 31, 23)]:
            now = dt.datetime(year, month, day, hour, tzinfo=dt.UTC)
            monkeypatch.setattr(timetable, "now", lambda now=now: now)
            call = {key: prefill(schema) for key, schema in moved.items()}
            assert tools.call(name, call)["status"] == "ok", (now, call)


def test_every_mistake_is_named_at_once(client, search):
    mistakes = {
        "origin": "Qqqqq",
        "destination": "Portland",
        "date": "2020-03-15",
        "return_date": "20277-03-22",
        "passengers": 12,
        "sort": "luck",
    }
    assert search(mistakes)["fields"].keys() == mistakes.keys()
    errors = dict(
        re.findall(r'id="(\w+)-error"[^>]*>([^<]+)', client.get("/", query_string=mistakes).text)
    )
    assert errors.pop("destination").startswith("That could be several places.")
    assert errors.pop("origin").startswith("That place is unknown to us.")
    assert errors == {
        "date": "That day has passed.",
        "return_date": "Give a real date, with a four-digit year.",
        "passengers": "Give a number from 1 to 9.",
        "sort": "Choose one from the list.",
    }


@pytest.mark.parametrize(
    ("scenario", "changes", "advice"),
    [
        ("ok", {"origin": "JFK", "destination": "EWR"}, "too close together"),
        ("ok", {"origin": "LHR", "destination": "SYD", "max_stops": 0}, "filters"),
        ("ok", {"max_price": 1}, "filters"),
        ("ok", {"origin": "LHR", "destination": "SYD", "return_date": str(OUT)}, "later return"),
        ("empty", {}, "no seats to sell"),
        ("empty", {"airline": "Tern Lines"}, "no seats to sell"),
        ("partial", {"max_price": 1}, "The supplier that is down may have some."),
        ("partial", {"airline": "Marigold", "max_price": 1}, "filters"),
    ],
)
def test_another_day_is_not_advised_where_it_cannot_help(client, search, scenario, changes, advice):
    submit(client, "/suppliers", {"scenario": scenario})
    page = client.get("/", query_string=TO_SHANGHAI | changes)
    for text in (search(**changes)["message"], page.text):
        assert "No flights found." in text
        assert advice in text
        assert "another day" not in text


def test_another_day_is_advised_when_the_flights_have_left(monkeypatch, search):
    night = dt.datetime.combine(OUT, dt.time(23), AIRPORTS["PEK"].zone)
    monkeypatch.setattr(timetable, "now", lambda: night)
    assert "Try another day" in search()["message"]
    assert search(date=str(OUT + dt.timedelta(days=1)))["status"] == "ok"


def test_an_outage_that_takes_a_page_away_gives_the_last_one(client, search):
    submit(client, "/suppliers", {"scenario": "partial"})
    answer = search(page=4)
    assert (answer["status"], answer["data"]) == ("partial", search(page=2)["data"])
    assert "page 2, which is now the last. Southline is down" in answer["message"]


def test_an_airline_depends_on_its_own_supplier_alone(client, search):
    submit(client, "/suppliers", {"scenario": "partial"})
    assert search(airline="Marigold")["status"] == "ok"
    answer = search(airline="Tern Lines")
    assert (answer["status"], answer["retry_after"]) == ("unavailable", 30)
    assert answer["error"].startswith("Southline, which sells Tern Lines, is down")


@pytest.mark.parametrize(
    ("change", "page"),
    [
        ({}, 2),
        ({"passengers": 1, "sort": "price", "per_page": 10, "airline": ""}, 2),
        ({"destination": "Tokyo"}, 1),
        ({"sort": "duration"}, 1),
        ({"passengers": 2}, 1),
        ({"max_price": 9999}, 1),
        ({"per_page": 5}, 1),
    ],
)
def test_a_page_is_turned_only_within_one_search(client, change, page):
    form, turn = TO_SHANGHAI | change, {"turn_to": urlencode(TO_SHANGHAI | {"page": 2})}
    turned = client.get("/", query_string=form | turn, follow_redirects=True)
    address = f"/suppliers?{urlencode(turn | {'scenario': 'ok'})}"
    for reply in (turned, submit(client, address, form, follow_redirects=True)):
        assert f"Page {page} of" in reply.text
        assert "turn_to" not in reply.request.args
