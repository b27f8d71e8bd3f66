"""The assistant's scripts, and 100 conversations at once under gunicorn on loopback."""

import gzip
import logging
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from flask_webmcp._page.assets import SOURCES
from tests.assistant.served import APP, converse, environment_for, fetch
from tests.model.endpoint import calls, chunk, model_endpoint
from tests.servers import gunicorn

from .timing import Row

CONVERSATIONS = 100
SETTINGS = ("--threads 16", "--threads 100", "-k gevent")


def slow_reply() -> Iterator[str]:
    """Fifty words in five seconds, and then a call."""
    for _ in range(50):
        time.sleep(0.1)
        yield chunk(content="word ")
    yield from calls(("find", {}))


def seconds_for(action: Callable[[str], object], site: str) -> float:
    start = time.perf_counter()
    action(site)
    return time.perf_counter() - start


def under_load(site: str, conversations: int) -> tuple[float, list[float]]:
    """The median time of a conversation, and the time of each page that was asked for meanwhile."""
    with ThreadPoolExecutor(conversations) as pool:
        running = [pool.submit(seconds_for, converse, site) for _ in range(conversations)]
        pages = []
        while wait(running, 0.1).not_done:
            pages.append(seconds_for(fetch, site))
    return statistics.median(each.result() for each in running), pages


def assistant() -> Iterator[Row]:
    launcher, chat = (
        len(gzip.compress(SOURCES[f"assistant/{name}.js"])) for name in ("launcher", "assistant")
    )
    yield Row("The assistant before it is opened, gzipped / 2 KB", launcher, 2000, 1, "B")
    yield Row("The assistant once it is open, gzipped / 20 KB", launcher + chat, 20_000, 1, "B")


def conversations() -> Iterator[Row]:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    for options in SETTINGS:
        with model_endpoint() as endpoint, tempfile.TemporaryDirectory() as folder:
            endpoint.add(*(slow_reply() for _ in range(4 * CONVERSATIONS)))
            env = environment_for(endpoint, f"sqlite:///{folder}/calls.sqlite3")
            with gunicorn(APP, workers=2, env=env, options=options.split()) as server:
                # Each worker imports the model's library for its first question.
                under_load(server.url, 20)
                alone, quiet = under_load(server.url, 1)
                crowded, busy = under_load(server.url, CONVERSATIONS)
        label = f"`-w 2 {options}`"
        yield Row(f"{label}: one of 100 conversations / one alone", crowded, alone, unit="s")
        slowest = (max(pages) * 1000 for pages in (busy, quiet))
        yield Row(f"{label}: the slowest page beside 100 / beside one", *slowest, unit="ms")
