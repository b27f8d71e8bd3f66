import datetime as dt
import json
import sys
from typing import Annotated

import pytest
from flask import Blueprint, redirect
from pydantic import AfterValidator

from flask_webmcp import expose, tool
from tests.model.endpoint import DONE, calls, chunk, error, says
from tests.support import add_page

FORM = """<form toolname="join" tooldescription="Join the list." method="post" toolautosubmit>
<input name="email" type="email" required><button>Join</button></form>"""
FIND = {"functionName": "find", "arguments": {"day": "2030-04-12"}}
ORDER = {"functionName": "order", "arguments": {"count": {"$gte": 2}}}


@pytest.fixture
def bare_app(bare_app):
    bare_app.config["WEBMCP_DECLARATIVE_FORMS"] = True
    return bare_app


@pytest.fixture(autouse=True)
def nothing_runs(app):
    ran = []

    @tool(app, effect="read_only")
    def find(day: dt.date, limit: int = 5) -> None:
        """Find what is on offer."""
        ran.append("find")

    @tool(app, effect="write")
    def order(count: int) -> None:
        """Order some."""
        ran.append("order")

    @app.post("/items/<int:number>/delete")
    @expose(effect="write")
    def delete(number):
        """Delete an item."""
        ran.append("delete")

    add_page(app, "/join", FORM)
    app.add_url_rule("/join", "joined", lambda: ran.append("join"), methods=["POST"])
    yield
    assert ran == []


def case(*expected, name="A case"):
    messages = [{"role": "user", "type": "message", "content": "Do it."}]
    return {"name": name, "messages": messages, "expectedCall": list(expected)}


@pytest.fixture
def run(app, endpoint, tmp_path):
    def run(cases, *options):
        (tmp_path / "cases.json").write_text(json.dumps(cases))
        arguments = ["webmcp", "eval", str(tmp_path / "cases.json"), *options]
        return app.test_cli_runner().invoke(args=arguments, catch_exceptions=False)

    return run


def failure_of(result):
    return json.loads(result.stdout)["results"][0]["failure"]


def test_progress_then_failures_then_the_score(run, endpoint):
    endpoint.add(
        calls(("find", {"day": "2030-04-12", "limit": 1})),
        calls(("order", {"count": 1})),
        says("Which\nday?"),
        says("Hello."),
    )
    cases = [case(FIND, name="Finds"), case(ORDER, name="Orders"), case(FIND, name="Asks"), case()]
    result = run(cases)
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [
        "[1/4] Finds ... passed",
        "[2/4] Orders ... FAILED",
        "[3/4] Asks ... FAILED",
        "[4/4] A case ... passed",
    ]
    assert result.stdout.splitlines() == [
        "",
        "Orders: The call of order is not an expected one.",
        '  expected  order {"count": {"$gte": 2}}',
        '  got       order {"count": 1}',
        "",
        "Asks: The model left out an expected call.",
        '  expected  find {"day": "2030-04-12"}',
        "  got       no call",
        '  said      "Which\\nday?"',
        "",
        "Score: 2 of 4 (50%) with test-model.",
    ]


def test_the_model_gets_the_pages_tools_and_the_date(run, endpoint, tools):
    endpoint.add(says("Hello."))
    assert run([case()], "--page", "/join", "--today", "2030-04-11").exit_code == 0
    [request] = endpoint.requests
    assert [entry["function"] for entry in request["tools"]] == [
        {"name": t["name"], "description": t["description"], "parameters": t["inputSchema"]}
        for t in tools.tools("/join")
    ]
    assert "join" in [entry["function"]["name"] for entry in request["tools"]]
    assert "Today is Thursday 2030-04-11" in request["messages"][0]["content"]
    assert '"Test" at http://localhost/join' in request["messages"][1]["content"]


@pytest.mark.parametrize(("least", "status"), [("0.5", 0), ("0.51", 1)])
def test_runs_json_and_the_least_score(run, endpoint, least, status):
    endpoint.add(calls(("order", {"count": 2})), says("No."))
    result = run([case(ORDER)], "--runs", "2", "--json", "--min-score", least)
    report = json.loads(result.stdout)
    assert result.exit_code == status
    assert (report["passed"], report["total"], report["score"]) == (1, 2, 0.5)
    assert report["results"][0] == {
        "name": "A case",
        "passed": True,
        "failure": None,
        "expected": [ORDER],
        "got": [{"functionName": "order", "arguments": {"count": 2}}],
        "text": "",
    }


@pytest.mark.parametrize(
    ("name", "accepted", "refused", "fault"),
    [
        ("find", {"day": "2030-04-12"}, {"day": "03/04/2030"}, "day: Give a date"),
        ("order", {"count": "2"}, {"count": 2, "colour": "red"}, "colour: "),
        ("delete", {"number": 1}, {"number": "first"}, "number: "),
        ("join", {"email": "a@example.com"}, {"email": "nobody"}, "email: "),
    ],
)
def test_a_call_that_validation_would_refuse_fails(run, endpoint, name, accepted, refused, fault):
    endpoint.add(calls((name, accepted)), calls((name, refused)))
    result = run([case({"functionName": name})], "--page", "/join", "--runs", "2", "--json")
    first, second = json.loads(result.stdout)["results"]
    assert first["failure"] is None
    assert second["failure"].startswith(f"{name} would refuse this input. {fault}")


def test_validators_see_the_fixed_date(app, run, endpoint):
    def not_past(day):
        assert day >= dt.date.today(), "That day has passed."
        return day

    @tool(app, effect="write")
    def reserve(day: Annotated[dt.date, AfterValidator(not_past)]) -> None:
        """Reserve a day."""

    endpoint.add(*[calls(("reserve", {"day": "2020-05-01"}))] * 2)
    cases = [case({"functionName": "reserve"})]
    assert run(cases, "--today", "2020-05-01").exit_code == 0
    assert "That day has passed." in run(cases).stdout


def test_the_package_that_fixes_the_date_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "time_machine", None)
    assert "pip install time-machine" in run([case()], "--today", "2020-05-01").stderr


def test_the_pages_own_tool_of_that_name_checks_the_input(app, run, endpoint):
    for name, kind in (("numbers", int), ("days", dt.date)):
        blueprint = Blueprint(name, __name__, url_prefix=f"/{name}")
        add_page(blueprint)

        @tool(blueprint, effect="read_only")
        def pick(value: kind) -> None:
            """Pick one."""

        app.register_blueprint(blueprint)
    endpoint.add(*[calls(("pick", {"value": "2030-04-12"}))] * 2)
    cases = [case({"functionName": "pick"})]
    assert [run(cases, "--page", path).exit_code for path in ("/numbers/", "/days/")] == [1, 0]

    listed = app.test_cli_runner().invoke(args=["webmcp", "list", "--evals"])
    assert [tool["name"] for tool in json.loads(listed.stdout)["tools"]].count("pick") == 1
    assert "Left out pick at POST /days/" in listed.stderr


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (calls(("order", '{"count": ')), "not a JSON object"),
        (calls(("buy", {})), "no tool buy"),
        (calls(("order", {"count": 2}), ("order", {"count": 2})), "not an expected one"),
        ([chunk(content="Well, well"), chunk("length"), DONE], "cut off"),
    ],
)
def test_a_bad_reply_fails_its_case(run, endpoint, answer, words):
    endpoint.add(answer)
    assert words in failure_of(run([case(ORDER)], "--json"))


def test_a_call_written_as_text_does_not_count_as_no_call(run, endpoint):
    endpoint.add(says('{"name": "order", "arguments": {"count": 2}}'))
    assert "wrote a call as text" in failure_of(run([case()], "--json"))


def test_a_case_with_several_steps_gives_the_model_mock_results(run, endpoint):
    endpoint.add(calls(("find", FIND["arguments"])), calls(("order", {"count": 3})))
    assert run([case({**FIND, "mockOutput": {"left": 3}}, ORDER)]).exit_code == 0
    result = endpoint.requests[1]["messages"][-1]
    assert result == {"role": "tool", "tool_call_id": "call_0", "content": '{"left":3}'}


@pytest.mark.parametrize(("then", "status"), [(says("Found."), 0), (calls(("order", "{}")), 1)])
def test_a_mock_result_of_the_last_call_tests_that_the_model_stops(run, endpoint, then, status):
    endpoint.add(calls(("find", FIND["arguments"])), then)
    assert run([case({**FIND, "mockOutput": None})]).exit_code == status


def test_a_broken_endpoint_gives_the_results_so_far_and_no_score(run, endpoint):
    endpoint.add(says("Hello."), says("No."), error(400, "No such parameter"))
    result = run([case(), case(FIND, name="Second"), case(), case()])
    assert (result.exit_code, "Second: The model left out" in result.stdout) == (2, True)
    assert result.stdout.endswith("No score: 2 of 4 ran, and 1 of those passed.\n")
    assert "Error: The model's endpoint reported an error. status_code: 400" in result.stderr

    endpoint.add(says("Hello."), error(400, "No such parameter"))
    result = run([case(), case()], "--json", "--min-score", "0")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["score"], len(report["results"])) == (2, None, 1)
    assert "No such parameter" in report["error"]


def test_a_rate_limit_is_waited_out(run, endpoint):
    limited = error(429, "Slow down.")
    limited.headers["Retry-After"] = "0.01"
    endpoint.add(says("Hello."), limited, limited, says("Hello."))
    assert "Score: 2 of 2" in run([case(), case()]).stdout


@pytest.mark.parametrize(
    ("cases", "path", "words"),
    [
        ([case(), case({"functionName": "join"})], "/", "expects the tool 'join'"),
        ([case(), {"messages": []}], "/", "Case 2: expectedCall: Field required"),
        ([case()], "/missing", "404 NOT FOUND"),
        ([case()], "/bare", "has no tools"),
        ([case()], "/private", "redirects a visitor to /join"),
    ],
)
def test_mistakes_are_found_before_the_model_is_asked(app, run, endpoint, cases, path, words):
    add_page(app, "/bare", head="")
    app.add_url_rule("/private", "private", lambda: redirect("/join"))
    result = run(cases, "--page", path)
    assert (result.exit_code, result.stdout, endpoint.requests) == (2, "", [])
    assert words in result.stderr


def test_no_model_is_set(app, run):
    app.config["WEBMCP_MODEL"] = None
    result = run([case()])
    assert result.exit_code == 2
    assert "Set 'WEBMCP_MODEL'" in result.stderr


def test_the_tools_file_for_googles_harness(app, tools):
    result = app.test_cli_runner().invoke(args=["webmcp", "list", "--evals"])
    keys = ("name", "description", "inputSchema")
    offered = [{key: tool[key] for key in keys} for tool in tools.tools("/")]
    assert json.loads(result.stdout) == {"tools": offered}
