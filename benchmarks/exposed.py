"""What it costs to read an existing page through ``returns=``."""

import json
import tempfile
from collections.abc import Iterator

from tests.apps.blog import create_app

from .timing import Row, side_by_side, wsgi_request


def exposed() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        # The call's first request would otherwise need a token from a third.
        app = create_app(folder, posts=50, PER_PAGE=20, WTF_CSRF_ENABLED=False)
        headers = {"X-WebMCP-Tool": "list_posts"}
        page, read = wsgi_request(app, "/"), wsgi_request(app, "/?page=1", headers=headers)
        route = "/_webmcp/views/blog.index"
        prepare = wsgi_request(app, route, method="POST", json={}, headers=headers)
        assert json.loads(prepare())["_page"]["send"]["url"] == "/?page=1"
        answer = json.loads(read())
        del answer["_page"]
        assert len(answer["data"]["posts"]) == 20

        times = side_by_side(lambda: (prepare(), read()), page, repeats=3, rounds=301)
        yield Row("An exposed read with `returns=`, both requests / its page", *times, 1.3)
        size = len(json.dumps(answer, separators=(",", ":")))
        yield Row("Its answer / the page's HTML", size, len(page()), unit="B")
