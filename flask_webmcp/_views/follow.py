"""Take the person to what they would have seen, had they made the call's request themselves.

A page that a POST rendered is kept in the store for a moment, so that the POST is not sent again.
The runtime then goes to the form's URL with a one-time cookie, and gets the kept reply as a real
navigation, with its scripts and its address.
"""

from __future__ import annotations

import base64
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urljoin

from flask import Flask, Request, Response
from werkzeug.exceptions import HTTPException

from .. import _protocol
from .._calls import login
from .._calls.call import PageChange
from .._calls.errors import redirect_of
from .._calls.user import visitor
from .._integrations import htmx
from .._page.manifest import csp_nonce
from .._protocol import Move
from .._registry import registry_of, require_registry
from .._store import StoreError
from .._store.base import key_for
from .exposed import Exposed
from .options import Options
from .readers import html_of
from .view_call import ViewCall

_SECONDS_KEPT = 60
_MAX_BYTES = 5_000_000
_NOT_KEPT = ("set-cookie", "content-length", "cache-control", "etag")


def page_change(call: ViewCall, response: Response, options: Options) -> PageChange:
    """The instructions for an exposed view's ``follow`` option."""
    is_html = response.mimetype == "text/html" and response.status_code not in (204, 205)
    has_location = redirect_of(response) is not None
    if isinstance(options.follow, str) and is_html and not has_location:
        return PageChange({"follow": {"show": [(options.follow, html_of(response))]}}, True)
    is_page = is_html and not (call.writes and htmx.asks_for_fragment(options.headers))
    place, shows_flashes = (
        destination(call, response) if has_location or is_page else (Move(), False)
    )
    if not place and call.writes and not _writes_on_get(call.app, login.persons_endpoint()):
        place, shows_flashes = {"reload": True}, True
    return PageChange({"follow": place} if place else {}, shows_flashes)


def destination(call: ViewCall, response: Response) -> tuple[Move, bool]:
    """The page that follows a reply, and whether the person will see the call's flashes there."""
    request, code = call.request, response.status_code
    if code in (307, 308) and request.method != "GET":
        return {}, False  # Following it would send the write again.
    if location := redirect_of(response):
        url = urljoin(call.url, location)
        # Behind a proxy, a full URL often has the wrong scheme.
        has_host = url.startswith(request.host_url)
        local = _protocol.local_path(url, request) if has_host and "#" not in url else None
        return {"url": local or url}, True
    if code in (204, 205):
        return {}, False
    if request.method == "GET" and not call.writes:
        # The person's own request will flash the same messages again.
        return {"url": call.url}, False
    cookie = keep(call.app, request, response)
    return {"url": call.url, "cookie": cookie} if cookie else {}, True


def keep(app: Flask, request: Request, response: Response) -> str | None:
    """Store a reply, and give the cookie that fetches it."""
    body = bytearray()
    for chunk in response.iter_encoded():
        body += chunk
        if len(body) > _MAX_BYTES:
            app.logger.warning("The reply of %r is too large to show the person.", request.path)
            return None
    record = {
        "status": response.status_code,
        "headers": [pair for pair in response.headers if pair[0].lower() not in _NOT_KEPT],
        "body": base64.b64encode(body).decode(),
        "nonce": csp_nonce(),
    }
    token, store = secrets.token_urlsafe(), registry_of(app).store
    try:
        store.put(_key(request, token), json.dumps(record).encode(), _SECONDS_KEPT, visitor())
    except StoreError:
        app.logger.exception("The reply of %r could not be kept for the person.", request.path)
        return None
    return f"{_protocol.LANDING_COOKIE}={token}"


def show_kept_page(
    app: Flask, request: Request, preprocess: Callable[[], object]
) -> Response | None:
    """The kept reply, if this request has come for one."""
    token = request.cookies.get(_protocol.LANDING_COOKIE)
    if not (token and request.method == "GET" and app.config["WEBMCP_ENABLED"]):
        return None
    if request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate":
        return None
    found = None
    with suppress(StoreError):
        found = registry_of(app).store.take(_key(request, token))
    if found is None and not _writes_on_get(app, request.endpoint):
        return None
    # The POST has passed the guards. The before_request functions run because after_request
    # functions may need what they make, such as a nonce.
    with suppress(HTTPException):
        preprocess()
    # With the page gone, the view would write again. After a 204 the browser stays where it is.
    response = app.response_class(status=204) if found is None else _kept_reply(app, found)
    response.headers["Cache-Control"] = "no-store"
    response.delete_cookie(_protocol.LANDING_COOKIE)
    return response


def _writes_on_get(app: Flask, endpoint: str | None) -> bool:
    """Whether loading this endpoint's page would make a write."""
    return any(
        isinstance(view, Exposed) and view.method == "GET" and view.tool.effect != "read_only"
        for view in require_registry(app).by_endpoint.get(endpoint or "", ())
    )


def _kept_reply(app: Flask, kept: bytes) -> Response:
    record = json.loads(kept)
    body = base64.b64decode(record["body"])
    if record["nonce"] and (nonce := csp_nonce()):
        body = body.replace(record["nonce"].encode(), nonce.encode())
    return app.response_class(body, record["status"], record["headers"])


def _key(request: Request, token: str) -> str:
    return key_for("page", f"{token} {request.path}")
