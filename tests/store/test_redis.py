"""The Redis store, with a real Redis that is busy, paused or behind a faulty connection."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from flask_webmcp import tool
from flask_webmcp._store import StoreError, open_store
from flask_webmcp._store import redis as redis_store
from tests.servers import redis_cluster, redis_server
from tests.store.proxy import proxy_to
from tests.support import post


@pytest.fixture
def proxy(redis):
    with proxy_to(redis.url) as proxy:
        yield proxy


@pytest.fixture
def other_worker(redis):
    return open_store(redis.url, "")


@pytest.fixture
def runs(app):
    runs = []

    @tool(app, effect="write")
    def order() -> int:
        """Order."""
        runs.append(1)
        return 41

    return runs


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_values_stay_bytes_whatever_the_url_says(app, client, runs, redis):
    app.config["WEBMCP_STORE_URL"] = url = f"{redis.url}?decode_responses=True"
    assert [post(client, "order", id="1").json["data"] for _ in range(2)] == [41, 41]
    assert runs == [1]
    store = open_store(url, "")
    store.put("key", b"\xff", 60)
    assert [store.get("key"), store.add("key", b"", 60), store.take("key")] == [b"\xff"] * 3


@pytest.mark.parametrize(("query", "connections"), [("", 100), ("?max_connections=5", 5)])
def test_more_calls_at_once_than_the_pool_has_connections(redis, monkeypatch, query, connections):
    monkeypatch.setattr(redis_store, "TIMEOUT", 60)
    store = open_store(redis.url + query, "")
    redis.client.client_pause(60_000, all=False)
    with ThreadPoolExecutor(150) as threads:
        try:
            claims = [threads.submit(store.add, str(n), b"claim", 60) for n in range(150)]
            wait_until(lambda: redis.client.info("clients")["blocked_clients"] >= connections)
        finally:
            redis.client.client_unpause()
    assert [claim.result() for claim in claims] == [None] * 150


@pytest.mark.parametrize("query", ["", "?retry_on_timeout=True"])
def test_the_retry_runs_when_the_reply_to_its_claim_was_lost(app, client, runs, proxy, query):
    app.config["WEBMCP_STORE_URL"] = proxy.url + query
    proxy.on_claim = proxy.deliver
    answer = post(client, "order", id="1").json
    assert (answer["status"], answer["retryable"], runs) == ("unavailable", True, [])
    assert (post(client, "order", id="1").json["status"], runs) == ("ok", [1])


def test_a_claim_is_withdrawn_at_once_if_redis_answers(proxy, other_worker):
    proxy.on_claim = proxy.deliver
    with pytest.raises(StoreError):
        open_store(proxy.url, "").add("key", b"first", 60)
    assert other_worker.add("key", b"retry", 60) is None


def test_a_claim_that_arrives_after_its_withdrawal_is_not_stored(proxy, redis, other_worker):
    delayed = []
    proxy.on_claim = delayed.append
    with pytest.raises(StoreError):
        open_store(proxy.url, "").add("key", b"first", 60)
    proxy.deliver(*delayed)
    assert other_worker.add("key", b"retry", 60) is None
    assert all(0 < redis.client.ttl(key) <= 60 for key in redis.client.scan_iter())


def test_the_claim_of_another_worker_is_never_withdrawn(proxy, other_worker):
    proxy.on_claim = lambda command: other_worker.add("key", b"theirs", 60)
    with pytest.raises(StoreError):
        open_store(proxy.url, "").add("key", b"ours", 60)
    assert other_worker.get("key") == b"theirs"


def claim_as_the_network_fails(proxy):
    def deliver_and_fail(command):
        proxy.deliver(command)
        proxy.is_down = True

    proxy.on_claim = deliver_and_fail
    store = open_store(proxy.url, "")
    with pytest.raises(StoreError):
        store.add("key", b"first", 60)
    return store


def test_a_claim_is_withdrawn_before_the_next_operation(proxy, other_worker, monkeypatch):
    monkeypatch.setattr(threading.Timer, "run", lambda timer: None)
    store = claim_as_the_network_fails(proxy)
    assert other_worker.get("key") == b"first"
    proxy.is_down = False
    assert store.add("key", b"retry", 60) is None


def test_an_idle_worker_withdraws_its_claim_when_redis_is_back(proxy, other_worker):
    claim_as_the_network_fails(proxy)
    assert other_worker.get("key") == b"first"
    proxy.is_down = False
    wait_until(lambda: other_worker.add("key", b"retry", 60) is None)


@pytest.mark.slow
def test_a_claim_sent_to_a_paused_redis_does_not_block_the_retry(proxy, redis, other_worker):
    store = open_store(f"{proxy.url}?socket_timeout=1", "")
    delivered = threading.Event()

    def pause_and_deliver(command):
        redis.process.send_signal(signal.SIGSTOP)
        proxy.deliver(command)
        delivered.set()

    proxy.on_claim = pause_and_deliver
    try:
        with pytest.raises(StoreError, match="Timeout"):
            store.add("key", b"first", 60)
    finally:
        redis.process.send_signal(signal.SIGCONT)
    assert delivered.wait(30)
    wait_until(lambda: other_worker.add("key", b"retry", 60) is None)


@pytest.mark.redis
def test_check_finds_redis_read_only_and_down(tmp_path):
    with redis_server(tmp_path) as server:
        store = open_store(server.url, "")
        store.check()
        assert server.client.keys() == []
        store.put("old", b"record", 60)
        server.client.config_set("min-replicas-to-write", 1)
        with pytest.raises(StoreError, match="replicas"):
            store.check()
        assert store.add("old", b"claim", 60) == b"record"
    with pytest.raises(StoreError):
        store.check()


@pytest.mark.redis
@pytest.mark.slow
@pytest.mark.parametrize(("size", "query"), [(1, ""), (3, "?decode_responses=True")])
def test_a_cluster(app, client, tools, runs, tmp_path, size, query):
    tool(app, effect="consequential", name="pay", description="Pay.")(lambda: 1)
    with redis_cluster(tmp_path, size) as nodes:
        app.config["WEBMCP_STORE_URL"] = url = nodes[-1].url + query
        answers = [post(client, "order", id=str(n % 20)).json for n in range(40)]
        assert ({answer["data"] for answer in answers}, len(runs)) == ({41}, 20)
        assert tools.call("pay", confirm=True)["status"] == "ok"
        assert all(node.client.dbsize() for node in nodes)

        store = open_store(url, "")
        with ThreadPoolExecutor(8) as threads:
            found = list(threads.map(lambda n: store.add("race", b"\xff%d" % n, 60), range(8)))
        assert found.count(None) == 1
        store.check()
    assert post(client, "order", id="new").json["status"] == "unavailable"
