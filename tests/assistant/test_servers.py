"""Streamed replies under gunicorn."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.assistant.served import APP, converse, environment_for, fetch
from tests.assistant.support import URL
from tests.model.endpoint import calls, held, says
from tests.servers import gunicorn

VISITORS = 20


@pytest.mark.parametrize("options", ["--threads 32", "--threads 32 --preload", "-k gevent"])
def test_pages_are_served_while_replies_are_awaited(endpoint, tmp_path, options):
    gate = threading.Event()
    endpoint.add(*(held(gate, [], calls(("find", {}))) for _ in range(2 * VISITORS)))
    env = environment_for(endpoint, f"sqlite:///{tmp_path}/calls.sqlite3")
    with (
        gunicorn(APP, workers=2, env=env, options=options.split()) as server,
        ThreadPoolExecutor(VISITORS) as pool,
    ):
        replies = pool.map(converse, [server.url] * VISITORS)
        try:
            for _ in range(1000):
                if len(endpoint.requests) < VISITORS:
                    time.sleep(0.05)
            assert len(endpoint.requests) == VISITORS
            assert all("data-webmcp" in fetch(server.url) for _ in range(10))
        finally:
            gate.set()
        assert [len(reply["calls"]) for reply in replies] == [1] * VISITORS


@pytest.mark.parametrize(("server", "is_warned"), [("gunicorn/27", True), (None, False)])
def test_a_worker_that_one_reply_would_block_is_warned_of(
    client, tab, endpoint, caplog, server, is_warned
):
    endpoint.add(says("Hi"))
    environ = {"SERVER_SOFTWARE": server} if server else {}
    assert "reply" in client.post(URL, json=tab.body("Hi"), environ_overrides=environ).text
    assert ("--threads" in caplog.text) is is_warned
