"""Put the envelope in place of whatever reply the app made to a call."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Any

from flask import Flask, Response, session
from werkzeug.exceptions import HTTPException

from .. import _wire
from .._envelope import SUCCESSES, Json, encode, http_code
from .._integrations.wtforms import plain_text
from . import errors as _failures
from .call import Call, current_call, tool_called
from .shorten import shorten

_NOT_KEPT = {
    "content-disposition",
    "content-encoding",
    "content-length",
    "content-range",
    "content-type",
    "etag",
    "last-modified",
    "location",
    "refresh",
    # A browser would hold the call until the person had answered its password prompt.
    "www-authenticate",
}
#: Keys of ``_page`` that mark a reply as one step of a call, and not its end.
_STEPS = {"confirm", "send"}


def note_crash(app: Flask, exception: Exception, **extra: Any) -> None:
    """Receives ``got_request_exception``."""
    if (call := current_call()) is not None:
        # Flask-RESTful and its kin send the signal for ordinary refusals too.
        if isinstance(exception, HTTPException):
            return call.note(exception)
        call.error, call.crashed = exception, True
        # An exception that propagates gets no reply, so this is the end of the call.
        propagate = app.config["PROPAGATE_EXCEPTIONS"]
        if app.testing or app.debug if propagate is None else propagate:
            _finish(app, call, _failures.broken(call))


def note_flash(app: Flask, message: object, category: str, **extra: Any) -> None:
    """Receives ``message_flashed``."""
    if (call := current_call()) is not None:
        call.flashes.append(plain_text(message))
        call.flashed_error |= category in ("error", "danger", "warning")


def answer(
    app: Flask, call: Call, response: Response, process: Callable[[Response], Response]
) -> Response:
    """``process`` runs the app's ``after_request`` functions. If one raises, this runs again."""
    envelope = _envelope_for(call, response)
    body = encode(envelope)
    if len(body) > (limit := app.config["WEBMCP_MAX_OUTPUT_CHARS"]):
        body = encode(envelope := shorten(envelope, limit))
    if call.endings:
        call.session_left = dict(session)

    response = _filled(app, call, response, envelope, body)
    code, content = response.status_code, response.response
    try:
        response = process(response)
    except Exception:
        if call.crashed:
            _finish(app, call, envelope)
        raise

    if response.status_code != code and envelope["status"] in SUCCESSES:
        # A commit has failed there, or a late guard has refused.
        envelope = _with_input(call, _failures.overruled(call, response))
        body, code, content = encode(envelope), http_code(envelope), ()
    if response.response is not content and not (response.content_encoding and content):
        # Functions that wrap all JSON, or that put a page in place of each error, do this.
        response = replace(app, response, body, envelope["status"])
        response.status_code = code
    _finish(app, call, envelope)
    return response


def _envelope_for(call: Call, response: Response) -> Json:
    envelope = _with_input(call, _judge(call, response))
    if call.flashes and (messages := _without_exception_text(call)):
        envelope["messages"] = messages
    envelope = call.deliver(response, envelope)
    if (call.flashes or call.rendered) and not call.shows_flashes:
        _withdraw_flashes(call)
    return envelope


def _with_input(call: Call, envelope: Json) -> Json:
    echo = {} if call.input is None else {"input": call.input}
    return {"status": envelope["status"], **echo, **envelope}


def _without_exception_text(call: Call) -> list[str]:
    text = "" if isinstance(call.error, HTTPException | None) else str(call.error)
    return [message for message in call.flashes if not (text and text in message)]


def _filled(app: Flask, call: Call, response: Response, envelope: Json, body: bytes) -> Response:
    code = response.status_code
    fresh = replace(app, response, body, envelope["status"])
    fresh.status_code = code if code >= 400 else http_code(envelope)
    return fresh


def replace(app: Flask, response: Response, body: bytes, status: str) -> Response:
    """A response with our body, and with the cookies and other headers of the app's."""
    kept = [(name, value) for name, value in response.headers if name.lower() not in _NOT_KEPT]
    fresh = app.response_class(body, response.status_code, kept, "application/json")
    fresh.headers[_wire.STATUS] = status
    fresh.headers["Cache-Control"] = "no-store"
    fresh.vary.update([_wire.TOOL, _wire.FORM])
    fresh.call_on_close(response.close)
    return fresh


def _judge(call: Call, response: Response) -> Json:
    if call.verdict is not None and not call.crashed:
        return call.verdict
    went_wrong = call.error is not None or response.status_code >= 400
    return call.interpret(response, _failures.classify(call, response) if went_wrong else None)


def _finish(app: Flask, call: Call, envelope: Json) -> None:
    for ending in call.endings:
        ending(envelope)
    if tool_called.receivers and _STEPS.isdisjoint(envelope.get("_page", ())):
        try:
            tool_called.send(
                app,
                _async_wrapper=app.ensure_sync,
                name=call.tool.name,
                effect=call.tool.effect,
                status=envelope["status"],
                input=call.input,
                duration=perf_counter() - call.started,
            )
        except Exception:
            # The call is over, and a broken log must not change what the agent is told of it.
            app.logger.exception("A receiver of 'tool_called' raised.")


def _withdraw_flashes(call: Call) -> None:
    """The agent has the call's flashes. The person keeps those that were waiting before it."""
    waiting = session.get("_flashes", [])
    if call.rendered and call.session is not None:
        earlier = call.session.get("_flashes", [])
    else:
        earlier = waiting[: -len(call.flashes)]
    if earlier != waiting:
        session["_flashes"] = earlier
        if not earlier:
            del session["_flashes"]
