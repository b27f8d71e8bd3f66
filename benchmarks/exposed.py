"""What it costs to read an existing page through ``returns=``, and to edit a record."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack

from playwright.sync_api import sync_playwright

from flask_webmcp import expose_endpoint
from tests.apps.blog import create_app
from tests.apps.blog.views import PostForm
from tests.chromium import Agent, launch, serving

from .timing import Row, side_by_side, wsgi_request


def exposed() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(folder, posts=50, PER_PAGE=20)
        headers = {"X-WebMCP-Tool": "list_posts"}
        page, read = wsgi_request(app, "/"), wsgi_request(app, "/?page=1", headers=headers)
        route = "/_webmcp/views/blog.index"
        prepare = wsgi_request(app, route, method="POST", json={}, headers=headers)
        assert json.loads(prepare())["_page"]["request"]["url"] == "/?page=1"
        answer = json.loads(read())
        del answer["_page"]
        assert len(answer["data"]["posts"]) == 20

        times = side_by_side(lambda: (prepare(), read()), page, repeats=3, rounds=301)
        yield Row("An exposed read with `returns=`, both requests / its page", *times, 1.3)
        size = len(json.dumps(answer, separators=(",", ":")))
        yield Row("Its answer / the page's HTML", size, len(page()), unit="B")


def edit_requests() -> Iterator[Row]:
    """Count what Chromium sends for a confirmed edit, from the agent's call to its answer."""
    with ExitStack() as stack:
        app = create_app(stack.enter_context(tempfile.TemporaryDirectory()))
        options = {"name": "edit", "description": "Change a post.", "form": PostForm, "edit": True}
        expose_endpoint(app, "blog.update", effect="consequential", **options)
        page = stack.enter_context(launch(stack.enter_context(sync_playwright()))).new_page()
        site, agent, requests = stack.enter_context(serving(app)), Agent(page), []
        page.goto(f"{site}/login?as=author")
        page.goto(site, wait_until="networkidle")
        page.on("request", lambda request: requests.append(request))
        for use, most in (("on first use", 8), ("afterwards", 5)):
            requests.clear()
            assert agent.confirm("edit", {"id": 1, "title": use})["status"] == "ok"
            yield Row(f"A confirmed edit, {use} / its limit", len(requests), most, 1, "requests")
