"""Name what went wrong with a call, from its exception or from the reply's status code."""

from __future__ import annotations

import math
import time

from flask import Response
from werkzeug.exceptions import HTTPException, default_exceptions

from .._envelope import failure, invalid
from .._integrations import flask_limiter, flask_wtf, htmx
from .._integrations.flask_internals import has_handler_for_class
from .._protocol import Envelope
from .._result import InvalidInput, Unavailable
from . import login
from .call import Call, Stage
from .outcome import page_instructions

CSRF_REFUSED = "The page's security token was refused. Reload the page, then try again."
SENT_ELSEWHERE = "The site sends this person to another page first. Tell them."

_STATUS_BY_CODE = {
    400: "invalid_input",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "invalid_input",
    422: "invalid_input",
    429: "rate_limited",
    503: "unavailable",
}
_MAX_MESSAGE = 1000


def broken(call: Call, message: str | None = None) -> Envelope:
    """The envelope for a fault that does not say how far the app's code got."""
    if not call.may_have_written:
        return failure("failed", message)
    envelope = failure("unknown_outcome", retryable=call.tool.idempotent)
    return {**envelope, "error": f"{message} {envelope['error']}"} if message else envelope


def classify(call: Call, response: Response) -> Envelope | None:
    """The failure behind an exception or an error code. ``None`` for a raised redirect."""
    error = call.error
    if call.crashed or (call.stage is Stage.RETURNED and call.may_have_written):
        return broken(call)
    if flask_wtf.is_refusal(error):
        return failure("forbidden", CSRF_REFUSED, _page={"csrf": flask_wtf.token()})
    if isinstance(error, InvalidInput):
        return invalid({error.field or "": error.description})
    if isinstance(error, Unavailable):
        page = page_instructions(error.show, error.url, None)
        return {**_by_code(call, 503, error.description[:_MAX_MESSAGE], response), "_page": page}

    # An app's handler may answer with any code, 200 included, so the exception's own comes first.
    if isinstance(error, HTTPException) and (error.code or 0) >= 400:
        message = _description(error)
        if not (message and call.may_quote(message, response)):
            message = _handlers_message(call, error, response)
        if not call.is_declared:
            # A handler may answer 403 as 404 on purpose, to hide that a record exists.
            return signed_out(response) or _by_code(call, response.status_code, message, response)
        return _by_code(call, error.code or 0, message, response)
    if error is None or isinstance(error, HTTPException):
        code = response.status_code
        if code == 503 and call.may_have_written and call.is_view:
            return broken(call)
        return _by_code(call, code, message_in(response), response) if code >= 400 else None

    # A handler for all exceptions, or one that reports a fault, cannot know that nothing changed.
    is_expected = has_handler_for_class(error)
    if call.may_have_written and not (response.status_code < 500 and is_expected):
        return broken(call)
    message = _handlers_message(call, error, response) if is_expected else None
    return signed_out(response) or _by_code(call, response.status_code, message, response)


def overruled(call: Call, response: Response) -> Envelope:
    """The failure for a success whose status code an ``after_request`` function has changed."""
    if call.may_have_written:
        return broken(call)
    return signed_out(response) or _by_code(call, response.status_code, None, response)


def redirect_of(response: Response) -> str | None:
    if 300 <= response.status_code < 400:
        return response.location
    return htmx.redirect_of(response)


def signed_out(response: Response) -> Envelope | None:
    """``unauthenticated``, if the reply is a redirect to the login view."""
    if (location := redirect_of(response)) and (url := login.as_login_url(location)):
        return failure("unauthenticated", login_url=url)
    return None


def sign_in_needed(response: Response, failed: Envelope | None) -> Envelope:
    """The answer when Flask-Login has turned the person away, whatever reply the app gave."""
    if failed is not None and failed["status"] == "unauthenticated":
        return failed
    return signed_out(response) or failure("unauthenticated", login_url=login.login_url())


def message_in(response: Response) -> str | None:
    """What an app's JSON or plain-text refusal says."""
    if response.direct_passthrough or response.is_streamed:
        return None
    if response.is_json:
        body = response.get_json(silent=True)
        for _ in range(2):
            if isinstance(body, dict):
                keys = ("message", "detail", "description", "error", "msg", "errors")
                body = next(filter(None, map(body.get, keys)), None)
        if isinstance(body, list) and all(isinstance(item, str) for item in body):
            body = " ".join(body)
        return body[:_MAX_MESSAGE] if isinstance(body, str) else None
    # Flask labels a returned string as HTML, whatever it holds.
    text = response.get_data().decode(errors="replace").strip()
    return text if response.status_code < 500 and len(text) <= 200 and "<" not in text else None


def _by_code(call: Call, code: int, message: str | None, response: Response) -> Envelope:
    is_outdated = code == 412 and "If-Match" in call.request.headers
    status = "conflict" if is_outdated else _STATUS_BY_CODE.get(code)
    if status is None:
        # What an app says about a fault is often an exception's text.
        return broken(call, message if code < 500 else None)
    if status == "unauthenticated":
        bounce = signed_out(response)
        url = bounce["login_url"] if bounce else login.login_url()
        return failure(status, message, login_url=url)
    if status == "rate_limited":
        message = message and f"Too many calls: {message.rstrip('.')}. Wait before the next one."
    if status in ("rate_limited", "unavailable"):
        return failure(status, message, retry_after=_retry_after(call, status, response))
    too_large = "The input is too large. Send less." if code == 413 else None
    return failure(status, message or too_large)


def _description(error: HTTPException) -> str | None:
    """The description that the app gave. Werkzeug's own are written for a person's browser."""
    standard = default_exceptions.get(error.code or 0, HTTPException).description
    description: object = error.description
    if isinstance(error, KeyError):
        return f"The view needs a value for {error.args[0]!r}." if error.args else None
    if isinstance(description, dict | list) or description in (None, standard):
        return None
    return str(description)[:_MAX_MESSAGE]


def _handlers_message(call: Call, error: Exception, response: Response) -> str | None:
    """What a view's error handler says in JSON, which any other client could read too."""
    if not (call.is_view and response.is_json and 400 <= response.status_code < 500):
        return None
    message = message_in(response)
    return None if message == getattr(type(error), "description", None) else message


def _retry_after(call: Call, status: str, response: Response) -> int | None:
    given = getattr(call.error, "retry_after", None)
    if isinstance(given, int | float):
        return math.ceil(given)
    if (moment := given or response.retry_after) is not None:
        header = response.headers.get("Retry-After", "")
        return int(header) if header.isdigit() else _seconds_until(moment.timestamp())
    if status == "rate_limited" and (reset := flask_limiter.reset_time()) is not None:
        return _seconds_until(reset)
    return None


def _seconds_until(timestamp: float) -> int:
    return max(0, math.ceil(timestamp - time.time()))
