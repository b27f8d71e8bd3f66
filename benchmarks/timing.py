"""Time things side by side, so that the machine's moods fall on all of them alike."""

import io
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from flask import Flask
from werkzeug.test import EnvironBuilder


class Row(NamedTuple):
    measure: str
    value: float
    baseline: float
    #: The highest ratio that meets the target, if there is one.
    target: float | None = None
    unit: str = "µs"


def side_by_side(
    *actions: Callable[[], object], repeats: int = 10, rounds: int = 1001
) -> list[float]:
    """Each action's median time in microseconds, over rounds that take them in turn."""
    times: list[list[float]] = [[] for _ in actions]
    pairs = list(zip(actions, times, strict=True))
    for turn in range(rounds):
        for action, taken in pairs if turn % 2 else reversed(pairs):
            start = time.perf_counter()
            for _ in range(repeats):
                action()
            taken.append((time.perf_counter() - start) / repeats * 1e6)
    return [statistics.median(taken) for taken in times]


def wsgi_request(app: Flask, path: str, **options: object) -> Callable[[], bytes]:
    """A request straight to the WSGI app, with no server or test client. It must give a 200."""
    environ = EnvironBuilder(path, **options).get_environ()
    body = environ["wsgi.input"].read()

    def start_response(status: str, headers: object) -> None:
        assert status == "200 OK", status

    def request() -> bytes:
        reply = app({**environ, "wsgi.input": io.BytesIO(body)}, start_response)
        content = b"".join(reply)
        reply.close()
        return content

    return request
