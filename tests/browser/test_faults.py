"""At most once, under gunicorn with several workers, through Chromium, with injected faults."""

import os
import random
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import cycle, islice
from types import SimpleNamespace

import pytest

from tests.servers import gunicorn, nginx, redis_server

KILLS = [
    "killed before the claim",
    "killed before the body",
    "killed after the commit",
    "killed in teardown",
    "killed after the record",
]
OTHERS = [
    "reply lost",
    "bad gateway",
    "raced",
    "refused",
    "raised after the commit",
    "store down at the claim",
    "store down at the record",
]

# When gunicorn drops a connection, nginx does too. Chromium then resends the POST by itself.
NGINX = """location /_webmcp/tools/ {
    proxy_pass %s;
    proxy_read_timeout 1s;
    error_page 502 = /drop;
}
location = /drop { return 444; }"""

# An agent that makes each of the calls once, a few at a time.
CALL_EACH = """async ([calls, lanes]) => {
    const context = document.modelContext;
    const realFetch = window.realFetch ??= fetch;
    window.fetch = (url, options) => options.body?.includes("raced")
        ? Promise.race([realFetch(url, options), realFetch(url, options)])
        : realFetch(url, options);
    // A deploy makes the page register the tool anew, so the list can be empty for a moment.
    const findTool = async () => (await context.getTools())[0] ?? findTool();
    const answers = [];
    const queue = calls.entries();
    await Promise.all(Array.from({length: lanes}, async () => {
        for (const [index, input] of queue) {
            answers[index] = JSON.parse(await context.executeTool(await findTool(), input));
        }
    }));
    return answers;
}"""


@pytest.fixture
def site(tmp_path, store_url, page, agent):
    """The faulty app, with a page on which someone is signed in."""
    with closing(sqlite3.connect(tmp_path / "bookings.sqlite3")) as database:
        database.execute("CREATE TABLE bookings (key INTEGER)")
        env = {"FAULTS_FOLDER": str(tmp_path), "FAULTS_STORE": store_url}
        # Threads give keep-alive connections, on which Chromium resends a POST by itself.
        options = ["--preload", "--threads", "2", "--log-level", "critical"]
        spec = "tests.browser.faulty_app:create_app()"
        with gunicorn(spec, workers=4, env=env, options=options) as server:
            page.goto(f"{server.url}/login?as=ann")
            agent.wait_for("book")
            yield SimpleNamespace(
                url=server.url,
                pid=server.pid,
                booked=lambda: Counter(
                    key for (key,) in database.execute("SELECT * FROM bookings")
                ),
                struck=lambda: len(list(tmp_path.glob("struck-*"))),
            )


class Tries:
    """The answers that each call of a plan has had."""

    def __init__(self, page, plan):
        self.page = page
        self.plan = plan
        self.answers = [[] for _ in plan]

    def call(self, keys, lanes):
        """Make these calls, except those that have succeeded, and give the new statuses."""
        keys = [key for key in keys if all(each["status"] != "ok" for each in self.answers[key])]
        calls = [{"key": key, "fault": self.plan[key]} for key in keys]
        for key, answer in zip(keys, self.page.evaluate(CALL_EACH, [calls, lanes]), strict=True):
            self.answers[key].append(answer)
        return [self.answers[key][-1]["status"] for key in keys]


def test_what_the_agent_learns_from_each_fault(site, page):
    expected = {
        "killed before the claim": ("ok", 1),
        "killed before the body": ("unknown_outcome", 0),
        "killed after the commit": ("unknown_outcome", 1),
        "killed in teardown": ("unknown_outcome", 1),
        "killed after the record": ("ok", 1),
        "reply lost": ("ok", 1),
        "bad gateway": ("ok", 1),
        "refused": ("ok", 1),
        "raised after the commit": ("unknown_outcome", 1),
        "store down at the claim": ("ok", 1),
        "store down at the record": ("ok", 1),
    }
    tries = Tries(page, list(expected))
    for _ in range(3):
        tries.call(range(len(expected)), lanes=1)
    booked = site.booked()
    learned = [(answers[-1]["status"], booked[key]) for key, answers in enumerate(tries.answers)]
    assert dict(zip(expected, learned, strict=True)) == expected
    assert site.struck() == len(expected)


def test_many_calls_with_faults(site, page, agent, tmp_path, soak_size):
    count = soak_size(100, 1000)
    plan = KILLS * (count // 50) + ["outlasts the proxy"] * (count // 40)
    plan += islice(cycle(OTHERS), count - len(plan))
    random.Random(1).shuffle(plan)
    tries = Tries(page, plan)
    old_release = tmp_path / "old-release"
    signed_out = []

    with nginx(tmp_path, site.url, location=NGINX % site.url) as url:
        for round in range(count // 50):
            keys = range(round * 50, round * 50 + 50)
            if round % 2:
                page.goto(url)
                agent.wait_for("book")
                tries.call(keys, lanes=3)
                page.request.get(f"{url}/logout")
                signed_out += tries.call(keys, lanes=3)
                page.goto(f"{url}/login?as=ann")
                agent.wait_for("book")
            else:
                old_release.touch()
                page.goto(url)
                agent.wait_for("book")
                assert agent.tools()["book"]["annotations"]["readOnlyHint"]
                old_release.unlink()
                tries.call(keys, lanes=3)
                # This makes gunicorn replace its workers while the retries are on their way.
                os.kill(site.pid, signal.SIGHUP)
            for _ in range(2):
                tries.call(keys, lanes=3)

    booked = site.booked()
    assert len(tries.answers) == count
    for key, answers in enumerate(tries.answers):
        last = answers[-1]
        assert booked[key] <= 1, (plan[key], answers)
        if last["status"] == "ok":
            assert (booked[key], last["data"]) == (1, key), (plan[key], answers)
        if last.get("retryable"):
            assert booked[key] == 0, (plan[key], answers)
    print(Counter(answers[-1]["status"] for answers in tries.answers), "booked:", booked.total())
    print("retries while signed out:", Counter(signed_out))
    assert site.struck() > count * 0.9
    assert booked.total() > count * 0.9
    assert signed_out.count("unauthenticated") > count * 0.1


def assert_refused(agent, key):
    answer = agent.call("book", {"key": key, "fault": "none"})
    assert (answer["status"], answer["retryable"]) == ("unavailable", True)


def assert_booked(agent, key):
    assert agent.call("book", {"key": key, "fault": "none"})["data"] == key


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_a_store_that_is_really_locked(site, agent, tmp_path):
    assert_booked(agent, 1)
    with closing(sqlite3.connect(tmp_path / "calls.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_refused(agent, 2)
    assert_booked(agent, 2)
    assert site.booked() == {1: 1, 2: 1}


class TestOwnRedis:
    @pytest.fixture
    def server(self, tmp_path):
        with redis_server(tmp_path) as server:
            yield server

    @pytest.fixture
    def store_url(self, server):
        return server.url

    def test_a_store_that_is_really_read_only_and_then_down(self, site, agent, server):
        assert_booked(agent, 1)
        server.client.config_set("min-replicas-to-write", 1)
        assert_refused(agent, 2)
        server.process.kill()
        server.process.wait()
        assert_refused(agent, 3)
        assert site.booked() == {1: 1}
