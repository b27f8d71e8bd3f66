"""At most once, under gunicorn with several workers, through Chromium, with injected faults."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.servers import gunicorn, redis_server

KILLS = [
    "killed before the claim",
    "killed before the body",
    "killed after the commit",
    "killed after the record",
]
OTHERS = [
    "reply lost",
    "raced",
    "refused",
    "raised after the commit",
    "store down at the claim",
    "store down at the record",
]

# An agent that tries again once when it is told that it may, or that the outcome is unknown.
RUN = """async ([plan, lanes]) => {
    const context = document.modelContext;
    const [tool] = await context.getTools();
    const realFetch = fetch;
    window.fetch = (url, options) => options.body?.includes("raced")
        ? Promise.race([realFetch(url, options), realFetch(url, options)])
        : realFetch(url, options);
    const answers = [];
    const queue = plan.entries();
    await Promise.all(Array.from({length: lanes}, async () => {
        for (const [key, fault] of queue) {
            const call = async () => JSON.parse(await context.executeTool(tool, {key, fault}));
            answers[key] = [await call()];
            if (answers[key][0].status !== "ok") answers[key].push(await call());
        }
    }));
    return answers;
}"""


@pytest.fixture
def run(tmp_path, store_url, page, agent):
    """``run(plan, lanes)`` gives each call's answers, and how often each call was booked."""
    with closing(sqlite3.connect(tmp_path / "bookings.sqlite3")) as database:
        database.execute("CREATE TABLE bookings (key INTEGER)")
        env = {"FAULTS_FOLDER": str(tmp_path), "FAULTS_STORE": store_url}
        # Threads give keep-alive connections, on which Chromium resends a POST by itself.
        options = ["--preload", "--threads", "2", "--log-level", "critical"]
        spec = "tests.browser.faulty_app:create_app()"
        with gunicorn(spec, workers=4, env=env, options=options) as server:
            page.goto(server.url)
            agent.wait_for("book")

            def run(plan, lanes):
                answers = page.evaluate(RUN, [plan, lanes])
                assert len(list(tmp_path.glob("struck-*"))) > 0.9 * len(plan)
                return answers, run.booked()

            run.booked = lambda: Counter(
                key for (key,) in database.execute("SELECT * FROM bookings")
            )
            yield run


def test_what_the_agent_learns_from_each_fault(run):
    expected = {
        "killed before the claim": ("ok", 1),
        "killed before the body": ("unknown_outcome", 0),
        "killed after the commit": ("unknown_outcome", 1),
        "killed after the record": ("ok", 1),
        "reply lost": ("ok", 1),
        "refused": ("ok", 1),
        "raised after the commit": ("unknown_outcome", 1),
        "store down at the claim": ("ok", 1),
        "store down at the record": ("ok", 1),
    }
    answers, booked = run(list(expected), 1)
    learned = [(tries[-1]["status"], booked[key]) for key, tries in enumerate(answers)]
    assert dict(zip(expected, learned, strict=True)) == expected


def test_a_thousand_calls_with_faults(run):
    plan = KILLS * 25 + OTHERS * 150
    random.Random(1).shuffle(plan)
    answers, booked = run(plan, 3)

    assert len(answers) == 1000
    for key, tries in enumerate(answers):
        last = tries[-1]
        assert booked[key] <= 1, (plan[key], tries)
        if last["status"] == "ok":
            assert (booked[key], last["data"]) == (1, key), (plan[key], tries)
        if last.get("retryable"):
            assert booked[key] == 0, (plan[key], tries)
    print(Counter(tries[-1]["status"] for tries in answers), "booked:", booked.total())
    assert booked.total() > 900


def assert_refused(agent, key):
    answer = agent.call("book", {"key": key, "fault": "none"})
    assert (answer["status"], answer["retryable"]) == ("unavailable", True)


def assert_booked(agent, key):
    assert agent.call("book", {"key": key, "fault": "none"})["data"] == key


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_a_store_that_is_really_locked(run, agent, tmp_path):
    assert_booked(agent, 1)
    with closing(sqlite3.connect(tmp_path / "calls.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_refused(agent, 2)
    assert_booked(agent, 2)
    assert run.booked() == {1: 1, 2: 1}


class TestOwnRedis:
    @pytest.fixture
    def server(self, tmp_path):
        with redis_server(tmp_path) as server:
            yield server

    @pytest.fixture
    def store_url(self, server):
        return server.url

    def test_a_store_that_is_really_read_only_and_then_down(self, run, agent, server):
        assert_booked(agent, 1)
        server.client.config_set("min-replicas-to-write", 1)
        assert_refused(agent, 2)
        server.process.kill()
        server.process.wait()
        assert_refused(agent, 3)
        assert run.booked() == {1: 1}
