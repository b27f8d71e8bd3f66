"""The tasks of ``make eval`` can be solved with the tools, and are judged by what is stored."""

import json

import pytest

from benchmarks.sentences import attempt, pages_of, report
from benchmarks.tasks import TASKS
from tests.model.endpoint import calls, error, says

BY_NAME = {task.name: task for task in TASKS}
ONE = ["Passenger One"]


def book(offer, passengers=ONE):
    return "book_flight", {"offer_id": offer, "passengers": passengers}


SOLUTIONS = {
    "Book the cheapest": book("QL275-STN-DUB-20270203"),
    "Search, then book": book("AL455-LCY-DUB-20270203"),
    "Book a direct flight": book("MG745-ORY-FCO-20270210"),
    "Book for two": book("AL581-JFK-MIA-20270315", [*ONE, "Passenger Two"]),
    "Ask for assistance": (
        "request_assistance",
        {"passenger": ONE[0], "flight_number": "AL455", "date": "2027-02-03", "need": "wheelchair"},
    ),
    "Create": ("create_post", {"title": "Spring", "body": "The swifts are back."}),
    "Create pinned": ("create_post", {"title": "House rules", "body": "Be kind.", "pinned": True}),
    "Rename by number": ("update_post", {"id": 2, "title": "Cold rides"}),
    "Rename by subject": ("update_post", {"id": 1, "title": "Green tea"}),
    "Unpin": ("update_post", {"id": 2, "pinned": False}),
    "Read, then correct": ("update_post", {"id": 1, "body": "Steep it for two minutes."}),
    "Delete by number": ("delete_post", {"id": 3}),
    "List, then delete": ("delete_post", {"id": 2}),
}


def cancelling(endpoint, passenger):
    """References are random, so this reply reads the list that the model was sent."""
    listed = json.loads(endpoint.requests[-1]["messages"][-1]["content"])["data"]
    (reference,) = (each["reference"] for each in listed if each["passengers"] == [passenger])
    yield from calls(("cancel_booking", {"reference": reference}))


@pytest.mark.parametrize("task", TASKS, ids=BY_NAME)
def test_the_right_calls_solve_a_task(task, endpoint):
    if task.name in SOLUTIONS:
        endpoint.add(calls(SOLUTIONS[task.name]))
    else:
        endpoint.add(calls(("list_bookings", {})), cancelling(endpoint, *task.changes))
    endpoint.add(*(says("Done.") for _ in task.sentences))
    made = attempt(task, endpoint.settings)
    assert made.is_solved, made.transcript
    assert not any("_webmcp" in html or "toolname" in html for html in pages_of(task))


@pytest.mark.parametrize(
    ("name", "made"),
    [
        ("Book the cheapest", [book("QL239-LGW-DUB-20270203")]),
        ("Rename by number", [("update_post", {"id": 2, "title": "Cold rides", "body": ""})]),
        ("Delete by number", [("delete_post", {"id": 3}), ("delete_post", {"id": 1})]),
        ("Delete by number", [("list_posts", {})]),
    ],
)
def test_a_wrong_price_a_lost_value_or_a_claim_alone_does_not(name, made, endpoint):
    endpoint.add(calls(*made), says("Done."))
    assert not attempt(BY_NAME[name], endpoint.settings).is_solved


def test_the_rows_before_a_failure_of_the_endpoint_are_kept(endpoint, capsys):
    task = BY_NAME["Delete by number"]
    endpoint.add(says("No.", tokens=(1200, 34)), error(400, "No such parameter"))
    with pytest.raises(RuntimeError, match="No such parameter"):
        report([task, task], endpoint.settings, lambda html: 100)
    assert capsys.readouterr().out.endswith("| Delete by number | No | 1,234 | 300 |\n")
