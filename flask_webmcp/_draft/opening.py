"""Open one page that the developer has named, and keep its request alive while it is looked at."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urljoin, urlsplit

from flask import Flask, Response, before_render_template, request, template_rendered

from .._calls.errors import redirect_of
from .._integrations import jinja
from .._protocol import Json
from .._views.last_render import LastRender
from .._views.readers import is_for_reading
from ..testing._visitor import Visitor
from .pages import Page, Target
from .sources import Templates
from .tools import LeftOut


class Respelt(Exception):
    """The app redirects to another spelling of the same URL, such as one with a final slash."""

    def __init__(self, url: str) -> None:
        self.url = url


@contextmanager
def open_page(visitor: Visitor, target: Target, templates: Templates) -> Iterator[Page]:
    """Run the current request, or raise if it gives nothing to read."""
    app = visitor.app
    jinja.allow_tracing(app)
    render = LastRender(jinja.start_trace())

    def before(sender: Flask, context: Json, **others: Any) -> None:
        render.begin(context, wanted=list(context))

    def after(sender: Flask, context: Json, **others: Any) -> None:
        render.end(context)

    with (
        before_render_template.connected_to(before, app),
        template_rendered.connected_to(after, app),
    ):
        try:
            response = app.full_dispatch_request()
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise LeftOut(f"it raised {error!r} at {place.filename}:{place.lineno}") from error
    with closing(response):
        _require_content(response, visitor)
        yield Page(app, target, response, render, templates)


def _require_content(response: Response, visitor: Visitor) -> None:
    advice = "Check whether this user may see it"
    if visitor.is_anonymous:
        advice = "Check whether it needs --user or --cookie"
    if location := redirect_of(response):
        here, there = urlsplit(request.url), urlsplit(urljoin(request.url, location))
        if (there.hostname, there.path.rstrip("/")) == (here.hostname, here.path.rstrip("/")):
            raise Respelt(
                there._replace(path=there.path.removeprefix(request.script_root)).geturl()
            )
        fact = f"it redirects to {there.path}, which was not opened"
        raise LeftOut(f"{fact}. {advice}, and whether its query is whole")
    if response.status_code in (401, 403):
        raise LeftOut(f"it is answered with {response.status}. {advice}")
    if response.status_code >= 300:
        raise LeftOut(f"it is answered with {response.status}")
    if not is_for_reading(response):
        raise LeftOut(f"an agent cannot read {response.mimetype}")
