"""What the extension costs a server."""

import gc
import gzip
import json
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator

from flask import Flask

from flask_webmcp import tool
from flask_webmcp._page.assets import SOURCES
from tests.servers import redis_server

from .timing import Row, side_by_side, wsgi_request
from .with_flask import by_hand, with_tools
from .work import INPUT, Slot, find_slots, find_times

#: Ten times the work, with a fifth more for the caches of the processor.
LINEAR = 12


def call(app: Flask, name: str, input: object = INPUT) -> Callable[[], bytes]:
    path, headers = f"/_webmcp/tools/{name}", {"X-WebMCP-Tool": name}
    return wsgi_request(app, path, method="POST", json=input, headers=headers)


def requests() -> Iterator[Row]:
    plain, app = by_hand(), with_tools()
    tool(app, effect="read_only")(find_times)
    for result, name, path in [
        ("five records", "slots_0", "/slots"),
        ("two strings", "find_times", "/times"),
    ]:
        ours, usual = call(app, name), wsgi_request(plain, path, method="POST", json=INPUT)
        assert json.loads(ours())["data"] == json.loads(usual())
        yield Row(
            f"A read tool that gives {result} / the usual view", *side_by_side(ours, usual), 1.25
        )
    bare = [wsgi_request(each, "/bare") for each in (app, plain)]
    yield Row("A request that touches no tool / no extension", *side_by_side(*bare), 1.05)


def script() -> Iterator[Row]:
    def write(app: Flask) -> Callable[[], None]:
        def in_one_request() -> None:
            with app.test_request_context("/"):
                for _ in range(100):
                    app.jinja_env.globals["webmcp_script"]()

        return in_one_request

    bare = wsgi_request(by_hand(), "/bare")
    few, many, bares = side_by_side(
        write(with_tools()),
        write(with_tools(out_of_scope=1000)),
        lambda: [bare() for _ in range(100)],
        repeats=1,
        rounds=201,
    )
    yield Row("`webmcp_script()`, 20 tools / a bare request", few / 100, bares / 100, 2)
    yield Row("The same with 1,000 tools out of scope / with none", many / 100, few / 100, 1.05)
    size = len(gzip.compress(SOURCES["runtime.js"]))
    yield Row("The runtime's core, gzipped / 8 KB", size, 8000, 1, "B")


def growth() -> Iterator[Row]:
    def start(tools: int) -> Flask:
        app = with_tools(tools)
        wsgi_request(app, "/")()
        return app

    def plain_routes() -> None:
        app = by_hand()
        for number in range(1000):
            app.add_url_rule(f"/slots/{number}", f"slots_{number}", find_slots, methods=["POST"])

    def memory(tools: int) -> float:
        gc.collect()
        tracemalloc.start()
        app = start(tools)
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        del app
        return held / 1e6

    # Ten small apps are kept, so that both sides give the garbage collector the same work.
    one, ten = side_by_side(
        lambda: start(1000), lambda: [start(100) for _ in range(10)], repeats=1, rounds=7
    )
    yield Row("Start-up, 1,000 tools / 100", one / 1000, ten / 10_000, LINEAR, "ms")
    tools, routes = side_by_side(lambda: with_tools(1000), plain_routes, repeats=1, rounds=7)
    measure = "Set-up of 1,000 tools, before any request / of 1,000 plain routes"
    yield Row(measure, tools / 1000, routes / 1000, unit="ms")
    yield Row("Memory, 1,000 tools / 100", memory(1000), memory(100), LINEAR, "MB")

    app = with_tools(0)
    app.config["WEBMCP_MAX_OUTPUT_CHARS"] = 10_000_000

    @tool(app, effect="read_only")
    def echo(slots: list[Slot], note: str = "") -> list[Slot]:
        """Give the slots back."""
        return slots

    slot = {"time": "10:30", "service": "intro", "seats": 2}
    calls = [call(app, "echo", {"slots": [slot] * count}) for count in (2000, 200)]
    yield Row(
        "A call with 2,000 records / 200", *side_by_side(*calls, repeats=1, rounds=101), LINEAR
    )


def stores() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, redis_server(folder) as redis:
        for kind, url in [("SQLite", f"sqlite:///{folder}/calls.sqlite3"), ("Redis", redis.url)]:
            app = with_tools(0)
            app.config["WEBMCP_STORE_URL"] = url
            tool(app, effect="write", name="once")(find_slots)
            tool(app, effect="write", name="repeatable", idempotent=True)(find_slots)
            times = side_by_side(call(app, "once"), call(app, "repeatable"), repeats=10, rounds=41)
            yield Row(f"A write recorded in {kind} / an idempotent one", *times)
