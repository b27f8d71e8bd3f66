"""Name what went wrong with a call, from its exception or from the reply's status code."""

from __future__ import annotations

import math
import time

from flask import Response, current_app, request
from werkzeug.exceptions import HTTPException, default_exceptions

from .._envelope import Json, failure, invalid
from .._integrations import flask_wtf as _csrf
from .._result import InvalidInput
from .._views.readers import redirect_of
from . import login as _login
from .call import Call

CSRF_REFUSED = "The page's security token was refused. Reload the page, then try again."

_BY_CODE = {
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
_MAX_WORDS = 1000


def broken(call: Call, words: str | None = None) -> Json:
    """The envelope for a fault that says nothing of how far the call got."""
    if not call.may_have_written:
        return failure("failed", words)
    envelope = failure("unknown_outcome", retryable=call.tool.idempotent)
    return {**envelope, "error": f"{words} {envelope['error']}"} if words else envelope


def classify(call: Call, response: Response) -> Json | None:
    """The failure behind an exception or an error code. ``None`` for a raised redirect."""
    error = call.error
    if call.crashed or (call.returned and call.may_have_written):
        return broken(call)
    if _csrf.is_refusal(error):
        return failure("forbidden", CSRF_REFUSED, _page={"csrf": _csrf.token()})
    if isinstance(error, InvalidInput):
        return invalid({error.field or "": error.description})

    # An app's handler may answer with any code, 200 included, so the exception's own comes first.
    if isinstance(error, HTTPException) and (error.code or 0) >= 400:
        words = _description(error) or _handlers_words(call, error, response)
        return _by_code(call, error.code or 0, words, response)
    if error is None or isinstance(error, HTTPException):
        code = response.status_code
        if code == 503 and call.may_have_written and call.is_view:
            return broken(call)
        return _by_code(call, code, words_of(response), response) if code >= 400 else None
    # A handler for all exceptions, or one that reports a fault, cannot know that nothing changed.
    if call.may_have_written and not (response.status_code < 500 and _has_own_handler(error)):
        return broken(call)
    words = _handlers_words(call, error, response) if _has_own_handler(error) else None
    return signed_out(response) or _by_code(call, response.status_code, words, response)


def turned_away(call: Call, response: Response) -> Json | None:
    """The failure for a guard's redirect, if the reply is one."""
    if not (location := redirect_of(response)):
        return None
    words = "The site sends this person to another page first. Tell them."
    return signed_out(response) or {**broken(call, words), "location": location}


def overruled(call: Call, response: Response) -> Json:
    """The failure for a success whose status code an ``after_request`` function has changed."""
    if call.may_have_written:
        return broken(call)
    return signed_out(response) or _by_code(call, response.status_code, None, response)


def signed_out(response: Response) -> Json | None:
    """``unauthenticated``, if the reply is a redirect to the login view."""
    if (location := redirect_of(response)) and (url := _login.as_login_url(location)):
        return failure("unauthenticated", login_url=url)
    return None


def words_of(response: Response) -> str | None:
    """What an app's JSON or plain-text refusal says."""
    if response.direct_passthrough or response.is_streamed:
        return None
    if response.is_json:
        body = response.get_json(silent=True)
        for _ in range(2):
            if isinstance(body, dict):
                said = [body.get(key) for key in ("message", "detail", "description", "error")]
                body = next(filter(None, [*said, body.get("msg"), body.get("errors")]), None)
        if isinstance(body, list) and all(isinstance(item, str) for item in body):
            body = " ".join(body)
        return body[:_MAX_WORDS] if isinstance(body, str) else None
    # Flask labels a returned string as HTML, whatever it holds.
    text = response.get_data().decode(errors="replace").strip()
    return text if response.status_code < 500 and len(text) <= 200 and "<" not in text else None


def _by_code(call: Call, code: int, words: str | None, response: Response) -> Json:
    status = _BY_CODE.get(code)
    if status is None:
        # What an app says about a fault is often an exception's text.
        return broken(call, words if code < 500 else None)
    if status == "unauthenticated":
        bounce = signed_out(response)
        return failure(
            status, words, login_url=bounce["login_url"] if bounce else _login.login_url()
        )
    if status == "rate_limited":
        words = words and f"Too many calls: {words.rstrip('.')}. Wait before the next one."
    if status in ("rate_limited", "unavailable"):
        return failure(status, words, retry_after=_retry_after(call, status, response))
    return failure(status, words or ("The input is too large. Send less." if code == 413 else None))


def _description(error: HTTPException) -> str | None:
    """The description that the app gave. Werkzeug's own are written for a person's browser."""
    standard = default_exceptions.get(error.code or 0, HTTPException).description
    description: object = error.description
    if isinstance(error, KeyError):
        return f"The view needs a value for {error.args[0]!r}." if error.args else None
    if isinstance(description, dict | list) or description in (None, standard):
        return None
    return str(description)[:_MAX_WORDS]


def _handlers_words(call: Call, error: Exception, response: Response) -> str | None:
    if not (call.is_view and response.is_json and 400 <= response.status_code < 500):
        return None
    words = words_of(response)
    return None if words == getattr(type(error), "description", None) else words


def _has_own_handler(error: Exception) -> bool:
    handlers = current_app.error_handler_spec
    return any(
        kind is not Exception and isinstance(error, kind)
        for scope in (*request.blueprints, None)
        for kind in handlers.get(scope, {}).get(None, ())
    )


def _retry_after(call: Call, status: str, response: Response) -> int | None:
    given = getattr(call.error, "retry_after", None)
    if isinstance(given, int | float):
        return math.ceil(given)
    moment = given or response.retry_after
    if moment is not None:
        header = response.headers.get("Retry-After", "")
        return int(header) if header.isdigit() else _seconds_until(moment.timestamp())
    # Flask-Limiter writes its header later, if at all.
    for limiter in current_app.extensions.get("limiter", ()) if status == "rate_limited" else ():
        if (limit := limiter.current_limit) is not None:
            return _seconds_until(limit.reset_at)
    return None


def _seconds_until(timestamp: float) -> int:
    return max(0, math.ceil(timestamp - time.time()))
