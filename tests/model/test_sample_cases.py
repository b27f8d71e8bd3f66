import datetime as dt
import json

import pytest

from flask_webmcp._evals import OpenPage, require_expected_tools
from flask_webmcp._evals.cases import read_cases
from flask_webmcp._evals.expectation import calls_in, matches
from flask_webmcp.testing._visitor import Visitor
from sample_app import create_app
from tests.model.endpoint import recorded
from tests.servers import ROOT

TODAY = dt.date(2027, 1, 13)


@pytest.fixture
def app(tmp_path):
    return create_app({"INSTANCE_PATH": tmp_path, "TESTING": True})


@pytest.mark.parametrize("name", ["tuning", "held_out"])
def test_the_cases_suit_the_tools_and_cannot_be_passed_by_copying_examples(app, name):
    cases = read_cases((ROOT / f"sample_app/evals/{name}.json").read_bytes())
    page = OpenPage(Visitor(app), "/", TODAY)
    require_expected_tools(cases, page)

    copied = [
        (case.name, example)
        for case in cases
        for call in calls_in(case.steps)
        for parameter, expected in call.arguments.items()
        for example in page.tools[call.name]["inputSchema"]["properties"][parameter].get(
            "examples", ()
        )
        if matches(expected, example)
    ]
    assert copied == []


@pytest.mark.parametrize(("max_stops", "status"), [(0, 0), (1, 1)])
def test_a_real_models_streamed_call_is_judged(app, endpoint, tmp_path, max_stops, status):
    endpoint.add(recorded("conversation")[0])
    arguments = {"destination": "Miami", "date": "2027-03-15", "max_stops": max_stops}
    case = {
        "messages": [{"role": "user", "type": "message", "content": "To Miami, with no stops."}],
        "expectedCall": [{"functionName": "search_flights", "arguments": arguments}],
    }
    (tmp_path / "cases.json").write_text(json.dumps([case]))
    command = ["webmcp", "eval", str(tmp_path / "cases.json"), "--today", str(TODAY)]
    assert app.test_cli_runner().invoke(args=command, catch_exceptions=False).exit_code == status
