"""What the declarative forms flag adds to a response."""

import itertools
import secrets
from collections.abc import Callable, Iterator

from bs4 import BeautifulSoup
from flask import Flask

from flask_webmcp import WebMCP

from .timing import Row, side_by_side, wsgi_request

CARD = """<article id="post-{0}" class="card"><h2><a href="/posts/{0}">Post {0}</a></h2>
<p>Some words about <em>post {0}</em>, as long as the summary of a post tends to be.</p>
<ul><li>One tag</li><li>Another tag</li></ul></article>"""
FORM = """<form method="post" toolname="book" tooldescription="Book a table.">
<input type="hidden" name="csrf_token" value="{}">
<label>Name <input name="name" required></label>
<label for="day">Day</label> <input id="day" type="date" name="day">
<label>People <input type="number" name="people" min="1" max="8"></label>
<label>Seating <select name="seating"><option>Inside<option>Outside</select></label>
<button>Book</button></form>"""


def page(size: int, first: int, annotated: bool = True) -> str:
    """A page of about ``size`` bytes, with its own token and its own content."""
    cards = [CARD.format(first + n) for n in range(size // len(CARD.format(first)))]
    form = FORM.format(secrets.token_urlsafe())
    cards.insert(len(cards) // 2, form if annotated else form.replace("tool", "data-"))
    return f"<!doctype html><html><body><main>{''.join(cards)}</main></body></html>"


def serve(pages: list[str], flag: bool) -> Callable[[], bytes]:
    app = Flask(__name__)
    app.config["WEBMCP_DECLARATIVE_FORMS"] = flag
    WebMCP(app)
    turns = itertools.cycle(pages)
    app.add_url_rule("/", "page", lambda: next(turns))
    return wsgi_request(app, "/")


def scanner() -> Iterator[Row]:
    # More pages than are requested, so that none comes twice.
    firsts = range(100_000, 400_000, 3000)
    small, large = ([page(size, first) for first in firsts] for size in (50_000, 500_000))
    plain = [page(50_000, first, annotated=False) for first in firsts]
    assert b'"name":"book"' in serve(small, True)()
    *times, soup = side_by_side(
        *(serve(pages, flag) for pages in (small, large, plain) for flag in (True, False)),
        lambda: BeautifulSoup(small[0], "lxml"),
        repeats=3,
        rounds=31,
    )
    added = [on - off for on, off in zip(times[::2], times[1::2], strict=True)]
    yield Row("Scanning a 50 KB page / BeautifulSoup + lxml on it", added[0], soup, 0.1)
    yield Row("Scanning 500 KB / 50 KB", added[1], added[0], 12)
    yield Row("Serving 50 KB with no annotation, flag on / off", *times[4:], 1.05)
