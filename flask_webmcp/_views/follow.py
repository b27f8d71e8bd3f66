"""Take the person to what they would have seen, had they made the call's request themselves."""

from __future__ import annotations

from urllib.parse import urljoin

from flask import Response

from .. import _wire
from .._calls.call import PageChange
from .._calls.errors import redirect_of
from .._integrations import htmx
from . import landing
from .call import ViewCall
from .marks import Mark
from .readers.page_text import html_of


def page_change(call: ViewCall, response: Response, mark: Mark) -> PageChange:
    """The instructions for an exposed view's ``follow`` option."""
    is_html = response.mimetype == "text/html" and response.status_code not in (204, 205)
    has_location = redirect_of(response) is not None
    if isinstance(mark.follow, str) and is_html and not has_location:
        return PageChange({"follow": {"show": [[mark.follow, html_of(response)]]}}, True)
    is_page = is_html and not (call.writes and htmx.asks_for_fragment(mark.headers))
    place, shows_flashes = destination(call, response) if has_location or is_page else ({}, False)
    if not place and call.writes:
        place, shows_flashes = {"reload": True}, True
    return PageChange({"follow": place} if place else {}, shows_flashes)


def destination(call: ViewCall, response: Response) -> PageChange:
    """The ``url`` of the page that follows a reply, with the ``cookie`` that fetches a kept one."""
    request, code = call.request, response.status_code
    if code in (307, 308) and request.method != "GET":
        return PageChange({})  # Following it would send the write again.
    if location := redirect_of(response):
        url = urljoin(call.url, location)
        # Behind a proxy, a full URL often has the wrong scheme.
        has_host = url.startswith(request.host_url)
        local = _wire.local_path(url, request) if has_host and "#" not in url else None
        return PageChange({"url": local or url}, shows_flashes=True)
    if code in (204, 205):
        return PageChange({})
    if request.method == "GET" and not call.writes:
        # The person's own request will flash the same messages again.
        return PageChange({"url": call.url})
    cookie = landing.keep(call.app, request, response)
    return PageChange({"url": call.url, "cookie": cookie} if cookie else {}, shows_flashes=True)
