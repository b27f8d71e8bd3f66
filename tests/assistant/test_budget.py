import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import time_machine

from flask_webmcp import assistant_replied
from tests.assistant.support import Tab, events
from tests.model.endpoint import chunk, endless, error, held, says

#: A request with the fixture's tools is expected to cost about 450 tokens.
BUDGET = {"person": 4000, "site": 10_000}


@pytest.fixture
def reported(app, store_url):
    app.config.update(WEBMCP_ASSISTANT_BUDGET=BUDGET, WEBMCP_STORE_URL=store_url)
    reports = []
    with assistant_replied.connected_to(lambda app, **report: reports.append(report), app):
        yield reports


def total(reports):
    return sum(report["input_tokens"] + report["output_tokens"] for report in reports)


def visitor_at(app, address):
    """A visitor who has no cookies."""
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = address
    return Tab(client)


def spend(app, endpoint, address, tokens):
    """Ask until it is refused, and give the problem."""
    for _ in range(50):
        endpoint.add(says("Hi", tokens=tokens))
        if isinstance(outcome := visitor_at(app, address).ask("Hello"), str):
            return outcome
    return None


def test_the_signal_reports_the_endpoints_count(client, tab, endpoint, reported):
    client.get("/login?as=ada")
    endpoint.add(says("Hi", tokens=(300, 7)))
    tab.ask("Hello")
    assert reported == [
        {"user": "ada", "input_tokens": 300, "output_tokens": 7, "estimated": False}
    ]
    assert endpoint.requests[0]["max_tokens"] == 1000


@pytest.mark.parametrize("tokens", [(400, 100), None])
def test_clearing_cookies_does_not_renew_it_and_the_site_has_its_own(
    app, endpoint, reported, tokens
):
    assert spend(app, endpoint, "192.0.2.1", tokens) == "personSpent"
    assert 2000 < total(reported) <= BUDGET["person"]
    assert {report["estimated"] for report in reported} == {tokens is None}
    others = [spend(app, endpoint, f"192.0.2.{host}", tokens) for host in range(2, 6)]
    assert (others[0], others[-1]) == ("personSpent", "siteSpent")
    assert 8000 < total(reported) <= BUDGET["site"]
    assert len(endpoint.requests) == len(reported)


def test_thoughts_that_are_sent_back_count_in_the_estimate(tab, endpoint, reported):
    endpoint.add([chunk(reasoning_content="a" * 1500), *says("Hi")], says("Hi"))
    tab.ask("Hello")
    tab.ask("Hello")
    assert reported[1]["input_tokens"] - reported[0]["input_tokens"] > 500


def test_it_is_renewed_each_day(app, endpoint, reported):
    with time_machine.travel("2031-02-03 23:00Z") as clock:
        assert spend(app, endpoint, "192.0.2.1", (400, 900)) == "personSpent"
        clock.shift(7200)
        assert "text" in visitor_at(app, "192.0.2.1").ask("Hello")


def test_requests_that_run_at_once_cannot_spend_the_same_tokens(app, endpoint, reported):
    gate, refused = threading.Event(), []
    endpoint.add(*(held(gate, [], says("Hi", tokens=(450, 1000))) for _ in range(12)))

    def ask(_):
        if visitor_at(app, "192.0.2.1").ask("Hello") == "personSpent":
            refused.append(True)
        # No reply ends until most of the requests have been refused.
        if len(refused) >= 9:
            gate.set()

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(ask, range(12)))
    assert 0 < total(reported) <= BUDGET["person"]


def test_a_stopped_reply_hangs_up_and_counts_the_time_that_the_model_had(
    tab, endpoint, reported, monkeypatch
):
    monkeypatch.setattr("flask_webmcp._assistant.budget._TOKENS_PER_SECOND", 10**6)
    for _ in range(2):
        ended = threading.Event()
        endpoint.add(endless(chunk(reasoning_content="a"), ended))
        with tab.post("Hello") as response:
            next(line for line in response.response if b'"is_thinking": true' in line)
        assert ended.wait(30)
    assert [(each["output_tokens"], each["estimated"]) for each in reported] == [(1000, True)] * 2
    assert tab.ask("Hello") == "personSpent"


def test_an_endpoint_that_ignores_the_limit_is_cut_off(tab, endpoint, reported):
    endpoint.add(endless(chunk(content="and so on " * 50), threading.Event()))
    assert tab.ask("Hello")["is_cut_off"]
    assert 1000 <= reported[0]["output_tokens"] < 3000


def test_a_refused_request_costs_nothing(tab, endpoint, reported):
    endpoint.add(*(error(503, "Loading.") for _ in range(5)), says("Hi"))
    outcomes = [tab.ask("Hello") for _ in range(6)]
    assert ([isinstance(each, str) for each in outcomes], len(reported)) == (
        [True] * 5 + [False],
        1,
    )


def test_the_inspector_has_the_same_bounds(app, endpoint, reported):
    app.config.update(WEBMCP_ASSISTANT=False, WEBMCP_INSPECTOR=True)
    assert spend(app, endpoint, "192.0.2.1", (400, 900)) == "personSpent"


def test_without_the_store_the_model_is_not_asked(app, tab, endpoint, tmp_path, caplog):
    (tmp_path / "file").write_text(json.dumps("not a folder"))
    app.config["WEBMCP_STORE_URL"] = f"sqlite:///{tmp_path}/file/calls.sqlite3"
    assert (events(tab.post("Hello")), endpoint.requests) == ([{"problem": "failed"}], [])
    assert "The call store is down" in caplog.text
    assert "call store" in app.test_cli_runner().invoke(args=["webmcp", "check"]).output


def test_a_receiver_that_raises_does_not_lose_the_reply(app, tab, endpoint):
    endpoint.add(says("Hi"))
    with assistant_replied.connected_to(lambda app, **report: 1 / 0, app):
        assert "text" in tab.ask("Hello")


def test_refused_questions_add_nothing_to_the_store(app, tab, redis):
    app.config.update(WEBMCP_ASSISTANT_BUDGET={"person": 10}, WEBMCP_STORE_URL=redis.url)
    assert {tab.ask("Hello") for _ in range(20)} == {"personSpent"}
    assert redis.client.dbsize() <= 1
