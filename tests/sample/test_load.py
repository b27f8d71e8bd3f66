"""The sample under gunicorn, with 50 clients that search and book at once."""

import datetime as dt
import os
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from threading import Barrier, BrokenBarrierError, Timer
from urllib.parse import urlsplit

import pytest
from flask import Flask, Request, Response

from flask_webmcp._protocol import APPROVAL
from flask_webmcp.testing import ToolClient
from sample_app.travel import timetable
from sample_app.travel.airports import AIRPORTS
from tests.servers import gunicorn

from .support import sign_up

WORKERS = 3
CLIENTS = 50
MAX_GROWTH_KIB = 1024
SEARCHED = ["JFK", "LHR", "MIA", "NRT", "SYD"]


def in_days(days):
    return dt.date.today() + dt.timedelta(days=days)


def client_of(url, together):
    """A test client, with its own cookies, whose requests go to a real server."""

    @Request.application
    def forward(request):
        if APPROVAL in request.headers:
            # Everybody confirms at the same moment, unless a failed client never gets this far.
            with suppress(BrokenBarrierError):
                together.wait()
        with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
            connection.request(
                request.method, request.full_path, request.get_data(), dict(request.headers)
            )
            reply = connection.getresponse()
            return Response(reply.read(), reply.status, reply.getheaders())

    relay = Flask(__name__)
    relay.wsgi_app = forward
    return relay.test_client()


class Traveller:
    def __init__(self, client, number):
        self.name = f"traveller{number}"
        self.random = Random(number)
        assert sign_up(client, self.name).status_code == 303
        self.tools = ToolClient(client)
        self.bookings = []
        self.refusals = []

    def search(self):
        """Search a route that nobody books, so the timetable alone gives the answer."""
        origin, destination = self.random.sample(SEARCHED, 2)
        day, passengers = in_days(self.random.randint(2, 500)), self.random.randint(1, 9)
        query = {"origin": origin, "destination": destination, "passengers": passengers}
        answer = self.tools.call("search_flights", query | {"date": day})
        assert answer["status"] == "ok", answer

        flights = timetable.flights(AIRPORTS[origin], AIRPORTS[destination], day)
        fitting = [flight for flight in flights if flight.seats >= passengers]
        cheapest = sorted(fitting, key=lambda flight: (flight.fare, flight.minutes))[:3]
        assert answer["data"]["total"] == len(fitting)
        assert [(offer["id"], offer["price_usd"]) for offer in answer["data"]["offers"]] == [
            (flight.id, flight.fare * passengers) for flight in cheapest
        ]

    def book(self, flight):
        names = [f"{self.name} {letter}" for letter in "ABCD"[: self.random.randint(1, 4)]]
        order = {"offer_id": flight.id, "passengers": names}
        answer = self.tools.call("book_flight", order, confirm=True)
        assert answer["status"] in ("ok", "conflict"), answer
        if answer["status"] == "ok":
            expected = order | {"total_usd": flight.fare * len(names), "status": "confirmed"}
            assert {key: answer["data"][key] for key in expected} == expected
            self.bookings.insert(0, answer["data"])
        else:
            self.refusals.append((flight, len(names)))


def contested_flight(number):
    """By turns, a day's smallest and largest flight. Neither has a seat for every client."""
    flights = timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], in_days(10 + number))
    return (max if number % 2 else min)(flights, key=lambda flight: flight.seats)


def write_slowly(path):
    """Hold the write lock for a moment, so that every worker is in mid-booking at once."""
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.execute("BEGIN IMMEDIATE")
    Timer(0.2, db.close).start()


def resident_kib(master):
    """The resident size of each worker, by process id."""
    workers = Path(f"/proc/{master}/task/{master}/children").read_text().split()
    pages = {pid: int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in workers}
    return {pid: count * os.sysconf("SC_PAGE_SIZE") // 1024 for pid, count in pages.items()}


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="Reads memory from /proc.")
def test_right_answers_no_oversold_seat_and_flat_memory(tmp_path, soak_size):
    warm_up_rounds, measured_rounds = soak_size((2, 1), (3, 7))
    flights = [contested_flight(number) for number in range(warm_up_rounds + measured_rounds)]
    database = tmp_path / "sample.sqlite3"
    environment = {"FLASK_INSTANCE_PATH": str(tmp_path)}
    with (
        gunicorn("sample_app:create_app()", workers=WORKERS, env=environment) as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        together = Barrier(CLIENTS, lambda: write_slowly(database), timeout=30)
        clients = [client_of(server.url, together) for _ in range(CLIENTS)]
        travellers = list(pool.map(Traveller, clients, range(CLIENTS)))

        def race_for(rounds):
            def travel(traveller):
                for flight in rounds:
                    traveller.search()
                    traveller.book(flight)

            list(pool.map(travel, travellers))
            return resident_kib(server.pid)

        warm = race_for(flights[:warm_up_rounds])
        end = race_for(flights[warm_up_rounds:])
        for traveller in travellers:
            assert traveller.tools.call("list_bookings").get("data", []) == traveller.bookings

    sold = Counter()
    for traveller in travellers:
        for booking in traveller.bookings:
            sold[booking["offer_id"]] += len(booking["passengers"])
    assert [flight.id for flight in flights if sold[flight.id] > flight.seats] == []
    with closing(sqlite3.connect(database)) as db:
        assert dict(db.execute("SELECT flight_id, count(*) FROM seats GROUP BY 1")) == sold

    # Nobody cancels, so seats that are free at the end were free at every refusal.
    refusals = [refusal for traveller in travellers for refusal in traveller.refusals]
    assert [f.id for f, wanted in refusals if wanted <= f.seats - sold[f.id]] == []

    assert len(warm) == WORKERS
    assert end.keys() == warm.keys(), "A worker was replaced."
    growth = [end[pid] - warm[pid] for pid in warm]
    print(f"{sold.total()} seats sold, {len(refusals)} bookings refused.")
    print(f"Workers held {list(warm.values())} KiB when warm, and grew by {growth} KiB.")
    assert max(growth) <= MAX_GROWTH_KIB
