import datetime as dt
from dataclasses import replace
from random import Random

import pytest

from sample_app.travel import offers, timetable
from sample_app.travel.airports import AIRPORTS

from .support import BACK, OUT


def flights(origin, destination, day=OUT):
    return timetable.flights(AIRPORTS[origin], AIRPORTS[destination], day)


@pytest.mark.parametrize(
    ("origin", "destination", "km", "hours"),
    [("JFK", "MIA", 1_755, 3), ("PEK", "SHA", 1_075, 2.2), ("LHR", "SIN", 10_880, 13.5)],
)
def test_distances_and_durations_are_near_the_real_ones(origin, destination, km, hours):
    assert AIRPORTS[origin].km_to(AIRPORTS[destination]) == pytest.approx(km, rel=0.01)
    non_stop = [flight.minutes / 60 for flight in flights(origin, destination) if not flight.via]
    assert (min(non_stop), max(non_stop)) == pytest.approx((hours, hours), rel=0.15)


def test_any_two_distant_airports_are_connected_by_flights_that_can_be_found_again():
    random = Random(1)
    pairs = [random.sample(sorted(AIRPORTS), 2) for _ in range(100)]
    for origin, destination in pairs:
        found = flights(origin, destination)
        assert found or AIRPORTS[origin].km_to(AIRPORTS[destination]) < 80
        assert [timetable.find(flight.id) for flight in found] == found
        assert all(len(flight.via) <= 2 and 30 < flight.fare < 2_000 for flight in found)


def test_neighbouring_airports_have_no_flights():
    assert flights("JFK", "EWR") == []


def test_the_schedule_is_daily_and_the_fares_are_not():
    first, second = flights("JFK", "MIA", OUT), flights("JFK", "MIA", BACK)
    assert [(f.number, f.departs.time()) for f in first] == [
        (f.number, f.departs.time()) for f in second
    ]
    assert [f.fare for f in first] != [f.fare for f in second]


@pytest.mark.parametrize(
    ("origin", "destination", "departs", "minutes", "arrives", "days_later"),
    [
        ("JFK", "LHR", "2030-01-10 20:00", 420, "08:00", 1),
        ("AKL", "HNL", "2030-01-10 09:00", 540, "19:00", -1),
        # The clocks go forward during this flight.
        ("LAX", "JFK", "2030-03-09 22:00", 300, "07:00", 1),
    ],
)
def test_arrivals_are_in_local_time(origin, destination, departs, minutes, arrives, days_later):
    departs = dt.datetime.fromisoformat(departs).replace(tzinfo=AIRPORTS[origin].zone)
    flight = replace(flights(origin, destination)[0], departs=departs, minutes=minutes)
    assert (f"{flight.arrives:%H:%M}", flight.days_later) == (arrives, days_later)


@pytest.mark.parametrize(
    ("minutes", "status"),
    [(-41, "Scheduled"), (-5, "Boarding"), (5, "On its way"), (900, "Landed")],
)
def test_the_status_follows_the_clock(monkeypatch, minutes, status):
    flight = flights("JFK", "MIA")[0]
    monkeypatch.setattr(timetable, "now", lambda: flight.departs + dt.timedelta(minutes=minutes))
    assert flight.status == status


def test_an_offer_cannot_be_made_up():
    out, back = flights("JFK", "MIA")[0], flights("MIA", "JFK", BACK)
    assert offers.find(f"{out.id}_{back[0].id}").flights == (out, back[0])
    made_up = [
        "",
        "AL1-JFK-MIA-20300315",
        f"{out.number}-JFK-QQQ-20300315",
        f"{out.number}-JFK-MIA-20301345",
        f"{out.id}_{out.id}",
        f"{out.id}_{back[-1].id}",
        f"{back[0].id}_{out.id}",
        f"{out.id}_{back[0].id}_{back[0].id}",
    ]
    assert [offers.find(offer_id) for offer_id in made_up] == [None] * len(made_up)
