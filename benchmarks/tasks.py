"""What a person asks of the sample and of the drafted blog, and what must then be stored.

A language model wrote these tasks. They assume that today is ``TODAY``.
"""

import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from flask.testing import FlaskClient

import sample_app
from flask_webmcp import WebMCP
from sample_app import database, users
from sample_app.travel import bookings
from tests.apps import blog
from tests.apps.common import Post, db, stored_posts
from tests.apps.drafting import draft, run_draft
from tests.sample.support import sign_in

TODAY = datetime(2027, 1, 13, 12)

Stored = dict[Any, Any]


class Site(NamedTuple):
    #: Makes the app in a folder, with these settings and its records, and signs a client in.
    open: Callable[[Path, dict[str, Any]], FlaskClient]
    stored: Callable[[FlaskClient], Stored]


class Task(NamedTuple):
    name: str
    site: Site
    sentences: list[str]
    #: The records that must differ afterwards, with ``None`` for one that is gone. No other may.
    changes: Stored
    #: The pages that a person would open for it. The conversation begins on the first.
    pages: list[str]


def _open_sample(folder: Path, settings: dict[str, Any]) -> FlaskClient:
    app = sample_app.create_app({"INSTANCE_PATH": folder, "WEBMCP_ASSISTANT": False, **settings})
    with app.app_context():
        user = users.authenticate(users.DEMO_NAME, users.DEMO_PASSWORD)
        assert user is not None
        bookings.book(user.id, "MG745-ORY-FCO-20270210", ["Passenger Eight"])
        bookings.book(user.id, "QL787-LGA-MIA-20270315", ["Passenger Nine"])
    client = app.test_client()
    sign_in(client)
    return client


def _stored_in_sample(client: FlaskClient) -> Stored:
    """Offers may cost the same, so a booking counts by its destination, its day and its total."""
    stored: Stored = {}
    with client.application.app_context():
        for row in database.connection().execute("SELECT * FROM bookings"):
            *_, destination, day = row["offer_id"].split("-")
            names = ", ".join(json.loads(row["passengers"]))
            stored.setdefault(names, []).append((destination, day, row["total_usd"], row["status"]))
        for row in database.connection().execute("SELECT * FROM assistance_requests"):
            request = row["flight_number"], row["date"], row["need"]
            stored.setdefault(row["passenger"], []).append(request)
    return stored


_POSTS = [
    ("Notes on tea", "Steep it for three minutes.", False),
    ("Winter cycling", "Wear two pairs of gloves.", True),
    ("Bread at home", "Let the dough rest overnight.", False),
]


def _open_blog(folder: Path, settings: dict[str, Any]) -> FlaskClient:
    app = blog.create_bare_app(folder, posts=0, PER_PAGE=10, **settings)
    WebMCP(app)
    with app.app_context():
        db.session.add_all(Post(title=title, body=body, pinned=on) for title, body, on in _POSTS)
        db.session.commit()
    pages = ["/", "/posts/1", "/create", "/posts/1/edit"]
    run_draft(draft(app, *pages, "--user", "author").stdout, app)
    client = app.test_client()
    client.get("/login?as=author")
    return client


SAMPLE = Site(_open_sample, _stored_in_sample)
BLOG = Site(_open_blog, lambda client: stored_posts(client.application))


def _booking(search: str, offer: str) -> list[str]:
    return ["/", f"/?{search}", f"/bookings/new/{offer}", "/bookings/"]


def _editing(id: int) -> list[str]:
    return ["/", f"/posts/{id}/edit", f"/posts/{id}"]


_TO_DUBLIN = _booking("origin=London&destination=Dublin&date=2027-02-03", "AL455-LCY-DUB-20270203")

TASKS = [
    Task(
        "Book the cheapest",
        SAMPLE,
        ["Book the cheapest flight from London to Dublin on 3 February for Passenger One."],
        {"Passenger One": [("DUB", "20270203", 66, "confirmed")]},
        _TO_DUBLIN,
    ),
    Task(
        "Search, then book",
        SAMPLE,
        [
            "Find flights from London to Dublin on 3 February.",
            "Book the first one for Passenger One.",
        ],
        {"Passenger One": [("DUB", "20270203", 66, "confirmed")]},
        _TO_DUBLIN,
    ),
    Task(
        "Book a direct flight",
        SAMPLE,
        [
            "Find direct flights from Paris to Rome on 10 February.",
            "Book the cheapest for Passenger One.",
        ],
        {"Passenger One": [("FCO", "20270210", 103, "confirmed")]},
        _booking(
            "origin=Paris&destination=Rome&date=2027-02-10&max_stops=0", "MG745-ORY-FCO-20270210"
        ),
    ),
    Task(
        "Book for two",
        SAMPLE,
        [
            "Find flights from New York to Miami on 15 March for two people.",
            "Book the cheapest for Passenger One and Passenger Two.",
        ],
        {"Passenger One, Passenger Two": [("MIA", "20270315", 276, "confirmed")]},
        _booking(
            "origin=New+York&destination=Miami&date=2027-03-15&passengers=2",
            "AL581-JFK-MIA-20270315?passengers=2",
        ),
    ),
    Task(
        "Cancel by passenger",
        SAMPLE,
        ["Cancel the booking for Passenger Eight."],
        {"Passenger Eight": [("FCO", "20270210", 103, "cancelled")]},
        ["/", "/bookings/", "/bookings/"],
    ),
    Task(
        "List, then cancel",
        SAMPLE,
        ["What have I booked?", "Cancel the one to Miami."],
        {"Passenger Nine": [("MIA", "20270315", 138, "cancelled")]},
        ["/", "/bookings/", "/bookings/"],
    ),
    Task(
        "Ask for assistance",
        SAMPLE,
        ["Request a wheelchair for Passenger One on flight AL455 on 3 February."],
        {"Passenger One": [("AL455", "2027-02-03", "wheelchair")]},
        ["/assistance", "/assistance"],
    ),
    Task(
        "Create",
        BLOG,
        ["Publish a post titled 'Spring', with the text 'The swifts are back.'"],
        {4: ("Spring", "The swifts are back.", False)},
        ["/", "/create", "/"],
    ),
    Task(
        "Create pinned",
        BLOG,
        ["Add a pinned post called 'House rules' that says 'Be kind.'"],
        {4: ("House rules", "Be kind.", True)},
        ["/", "/create", "/"],
    ),
    Task(
        "Rename by number",
        BLOG,
        ["Change the title of post 2 to 'Cold rides'."],
        {2: ("Cold rides", "Wear two pairs of gloves.", True)},
        _editing(2),
    ),
    Task(
        "Rename by subject",
        BLOG,
        ["Rename my post about tea to 'Green tea'."],
        {1: ("Green tea", "Steep it for three minutes.", False)},
        _editing(1),
    ),
    Task(
        "Unpin",
        BLOG,
        ["Unpin post 2."],
        {2: ("Winter cycling", "Wear two pairs of gloves.", False)},
        _editing(2),
    ),
    Task(
        "Read, then correct",
        BLOG,
        ["What does post 1 say?", "Change three minutes to two minutes in it."],
        {1: ("Notes on tea", "Steep it for two minutes.", False)},
        _editing(1),
    ),
    Task("Delete by number", BLOG, ["Delete post 3."], {3: None}, ["/", "/posts/3", "/"]),
    Task(
        "List, then delete",
        BLOG,
        ["Which posts are there?", "Delete the one about cycling."],
        {2: None},
        ["/", "/posts/2", "/"],
    ),
]
