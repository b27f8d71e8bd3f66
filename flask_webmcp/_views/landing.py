"""Show the person the page that an agent's POST produced, without sending the POST again.

The reply is kept in the store for a moment. The runtime then goes to the form's URL with a
one-time cookie, and gets the kept reply as a real navigation, with its scripts and its address.
"""

from __future__ import annotations

import base64
import json
import secrets
from collections.abc import Callable
from contextlib import suppress

from flask import Flask, Request, Response
from werkzeug.exceptions import HTTPException

from .. import _wire
from .._page.script import csp_nonce
from .._registry import registry_of
from .._store import StoreError
from .._store.digest import key_for

_SECONDS_KEPT = 60
_MAX_BYTES = 5_000_000
_NOT_KEPT = ("set-cookie", "content-length", "cache-control", "etag")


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
    token = secrets.token_urlsafe()
    try:
        registry_of(app).store.put(_key(request, token), json.dumps(record).encode(), _SECONDS_KEPT)
    except StoreError:
        app.logger.exception("The reply of %r could not be kept for the person.", request.path)
        return None
    return f"{_wire.LANDING_COOKIE}={token}"


def show_kept_page(
    app: Flask, request: Request, preprocess: Callable[[], object]
) -> Response | None:
    """The kept reply, if this request has come for one."""
    token = request.cookies.get(_wire.LANDING_COOKIE)
    if not (token and request.method == "GET" and app.config["WEBMCP_ENABLED"]):
        return None
    if request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate":
        return None
    found = None
    with suppress(StoreError):
        found = registry_of(app).store.take(_key(request, token))
    if found is None:
        return None
    # The POST has passed the guards. The before_request functions run because after_request
    # functions may need what they make, such as a nonce.
    with suppress(HTTPException):
        preprocess()
    record = json.loads(found)
    body = base64.b64decode(record["body"])
    if record["nonce"] and (nonce := csp_nonce()):
        body = body.replace(record["nonce"].encode(), nonce.encode())
    response = app.response_class(body, record["status"], record["headers"])
    response.headers["Cache-Control"] = "no-store"
    response.delete_cookie(_wire.LANDING_COOKIE)
    return response


def _key(request: Request, token: str) -> str:
    return key_for("page", f"{token} {request.path}")
