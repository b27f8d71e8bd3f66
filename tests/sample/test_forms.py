import json
from itertools import permutations

import pytest

from sample_app import database
from sample_app.travel import timetable
from sample_app.travel.airports import AIRPORTS, HUBS

from .support import OUT, TO_SHANGHAI, account_of, sign_in, submit

REQUEST = {"passenger": "Passenger One", "flight_number": "AL212", "date": OUT, "need": "hearing"}


def stored_requests(app):
    with app.app_context():
        return [dict(r) for r in database.connection().execute("SELECT * FROM assistance_requests")]


def test_status_lists_a_route_or_one_flight(client):
    flight = timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], OUT)[0]
    assert ">12 flights<" in client.get("/status", query_string=TO_SHANGHAI).text

    def look_up(number):
        return client.get("/status", query_string=TO_SHANGHAI | {"flight_number": number}).text

    assert ">1 flight<" in look_up(f"al {flight.number[2:]}")
    assert f"Gate {flight.gate}" in look_up(flight.number)
    assert "No such flight." in look_up("MG999")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("origin", ""),
        ("destination", "Portland"),
        ("date", "soon"),
        ("date", "9999-12-31"),
        ("flight_number", "ZZ1"),
        ("flight_number", "82"),
        ("flight_number", "--"),
        ("flight_number", "Tern Lines MG682"),
        ("page", "0"),
        ("page", "last"),
    ],
)
def test_status_names_the_field_at_fault(client, field, value):
    page = client.get("/status", query_string=TO_SHANGHAI | {field: value})
    assert page.status_code == 400
    assert f'id="{field}-notes"' in page.text


def test_status_gives_a_long_list_in_short_pages(tools):
    def look_up(page):
        route = {"origin": "London", "destination": "New York", "date": str(OUT), "page": page}
        return tools.call("flight_status", route, page="/status")

    answers = [look_up(page) for page in range(1, 21)]
    assert len({json.dumps(flight) for answer in answers for flight in answer["data"]}) == 120
    assert max(len(json.dumps(answer)) for answer in answers) <= 1_500
    assert "United Kingdom to New York (JFK, LGA), United States" in answers[0]["message"]
    assert "Page 1 of 20. For more, repeat with page=2." in answers[0]["message"]
    assert look_up(21)["message"].endswith("Page 20 of 20.")


@pytest.mark.parametrize("path", ["/status", "/"])
@pytest.mark.parametrize("query", ["utm_source=mail", "fbclid=1&origin="])
def test_parameters_that_ask_for_nothing_give_the_empty_form(client, path, query):
    page = client.get(f"{path}?{query}")
    assert (page.status_code, 'class="error"' in page.text) == (200, False)


@pytest.mark.parametrize("typed", ["682", "0682", " flight #682", "٦٨٢"])
def test_status_finds_a_flight_by_its_digits(client, typed):
    page = client.get("/status", query_string=TO_SHANGHAI | {"flight_number": typed})
    assert (">1 flight<" in page.text, "MG682 ·" in page.text) == (True, True)


def test_a_request_for_assistance_is_kept(app, client):
    page = submit(client, "/assistance", REQUEST, follow_redirects=True)
    [stored] = stored_requests(app)
    assert stored.pop("reference") in page.text
    assert stored == REQUEST | {"date": str(OUT), "details": ""}


@pytest.mark.parametrize(
    "change",
    [
        {"passenger": " "},
        {"flight_number": "212"},
        {"flight_number": "ZZ999"},
        {"flight_number": "AL012"},
        {"flight_number": "--"},
        {"date": "2020-03-15"},
        {"date": "9999-12-31"},
        {"need": ""},
        {"need": "upgrade"},
        {"details": "x" * 501},
    ],
)
def test_a_faulty_request_for_assistance_is_not(app, client, change):
    assert submit(client, "/assistance", REQUEST | change).text.count('class="error"') == 1
    assert stored_requests(app) == []


@pytest.mark.parametrize(
    "typed",
    [
        "MG-682",
        " mg 682 ",
        "mg\N{EN DASH}682",
        "\uff2d\uff27\uff16\uff18\uff12",
        "MG0682",
        "Marigold MG682",
        "marigold 682",
        "Marigold flight MG 682",
    ],
)
def test_a_flight_number_as_people_write_it(app, client, typed):
    submit(client, "/assistance", REQUEST | {"flight_number": typed})
    assert stored_requests(app)[0]["flight_number"] == "MG682"
    page = client.get("/status", query_string=TO_SHANGHAI | {"flight_number": typed})
    assert ">1 flight<" in page.text


def test_a_request_that_differs_is_another_request(app, client):
    for need in ("sight", "hearing", "sight"):
        submit(client, "/assistance", REQUEST | {"need": need})
    assert [request["need"] for request in stored_requests(app)] == ["sight", "hearing"]


def test_the_accepted_flight_numbers_are_those_that_fly():
    flown = {f.number for ends in permutations(HUBS, 2) for f in timetable.flights(*ends, OUT)}
    candidates = [
        f"{code}{digits:03}" for code in [*timetable.AIRLINES, "ZZ"] for digits in range(1100)
    ]
    assert set(filter(timetable.is_flight_number, candidates)) == flown


def test_every_form_needs_a_csrf_token(app, client):
    """The views that are exempt from CSRFProtect must check the token themselves."""
    sign_in(client)
    offer_id = timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], OUT)[0].id
    adapter = app.url_map.bind("localhost")
    posts = [rule for rule in app.url_map.iter_rules() if "POST" in rule.methods]
    rules = [rule for rule in posts if "/_webmcp/" not in rule.rule]
    assert len(rules) == 7
    for rule in rules:
        url = adapter.build(rule.endpoint, dict.fromkeys(rule.arguments, offer_id), "POST")
        data = {"scenario": "empty", "account": account_of(client)}
        page = client.post(url, data=data, follow_redirects=True)
        assert "The page had expired" in page.text, url
