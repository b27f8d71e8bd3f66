import pytest

from sample_app import database
from sample_app.travel import timetable
from sample_app.travel.airports import AIRPORTS

from .support import OUT, TO_SHANGHAI, submit

REQUEST = {"passenger": "Passenger One", "flight_number": "AL212", "date": OUT, "need": "hearing"}


def stored_requests(app):
    with app.app_context():
        return [dict(r) for r in database.connection().execute("SELECT * FROM assistance_requests")]


def test_status_lists_a_route_or_one_flight(client):
    flight = timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], OUT)[0]
    assert "<h2>12 flights" in client.get("/status", query_string=TO_SHANGHAI).text

    def look_up(number):
        return client.get("/status", query_string=TO_SHANGHAI | {"flight_number": number}).text

    assert "<h2>1 flight<" in look_up(f"al {flight.number[2:]}")
    assert f"Gate {flight.gate}" in look_up(flight.number)
    assert "No such flight." in look_up("ZZ1")


@pytest.mark.parametrize(
    ("field", "value"),
    [("origin", ""), ("destination", "Portland"), ("date", "soon"), ("date", "9999-12-31")],
)
def test_status_names_the_field_at_fault(client, field, value):
    page = client.get("/status", query_string=TO_SHANGHAI | {field: value})
    assert page.status_code == 400
    assert f'id="{field}-notes"' in page.text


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
        {"date": "2020-03-15"},
        {"need": "upgrade"},
        {"details": "x" * 501},
    ],
)
def test_a_faulty_request_for_assistance_is_not(app, client, change):
    assert submit(client, "/assistance", REQUEST | change).text.count('class="error"') == 1
    assert stored_requests(app) == []
