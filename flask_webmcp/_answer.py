"""Put the envelope in place of whatever reply the app made to a call."""

from __future__ import annotations

from functools import partial
from time import perf_counter
from typing import Any

from flask import Flask, Response, after_this_request, session
from werkzeug.datastructures import Headers

from . import _failures, _wire
from ._call import Call, current_call, tool_called
from ._envelope import Json, encode, http_code
from ._shorten import shorten
from ._wtforms import plain_text

_OF_THE_BODY = {
    "content-disposition",
    "content-encoding",
    "content-length",
    "content-range",
    "content-type",
    "etag",
    "last-modified",
    "location",
    "refresh",
}
#: Keys of ``_page`` that mark a reply as one step of a call, and not its end.
_STEPS = {"confirm", "send"}


def note_crash(app: Flask, exception: Exception, **extra: Any) -> None:
    """Receives ``got_request_exception``."""
    if (call := current_call()) is not None:
        call.error, call.crashed = exception, True
        answer_later(app, call)
        # An exception that propagates gets no reply, so this is the end of the call.
        propagate = app.config["PROPAGATE_EXCEPTIONS"]
        if app.testing or app.debug if propagate is None else propagate:
            _finish(app, call, _failures.broken(call))


def note_flash(app: Flask, message: object, category: str, **extra: Any) -> None:
    """Receives ``message_flashed``."""
    if (call := current_call()) is not None:
        call.flashes.append(plain_text(message))
        call.flashed_error |= category in ("error", "danger", "warning")


def blank_response(app: Flask) -> Response:
    """What a function's view returns through its decorators, for ``answer`` to fill."""
    # Adding a header is quicker than setting one, which first searches for it.
    headers = Headers()
    headers.add("Content-Type", "application/json")
    return app.response_class(headers=headers)


def answer_later(app: Flask, call: Call) -> None:
    """An exception is on its way to the app's error handlers. Answer once they have replied."""
    if not call.awaits_handler:
        call.awaits_handler = True
        after_this_request(partial(answer, app, call))


def answer(app: Flask, call: Call, response: Response) -> Response:
    """Runs before the app's ``after_request`` functions, and again if one of them raises."""
    envelope = _judge(call, response)
    if call.input is not None:
        envelope = {"status": envelope["status"], "input": call.input, **envelope}
    if call.flashes:
        envelope["messages"] = list(call.flashes)
    envelope = call.deliver(response, envelope)
    if (call.flashes or call.session) and not call.shows_flashes:
        _withdraw_flashes(call)

    body = encode(envelope)
    if len(body) > (limit := app.config["WEBMCP_MAX_OUTPUT_CHARS"]):
        body = encode(envelope := shorten(envelope, limit))
    _finish(app, call, envelope)

    if response is call.blank and not response.response:
        # The usual case, spared a second response.
        response.headers.add(_wire.STATUS, envelope["status"])
        response.headers.add("Content-Length", str(len(body)))
        response.response = [body]
        return response
    code = response.status_code
    fresh = replace(app, response, body, envelope["status"])
    fresh.status_code = code if code >= 400 else http_code(envelope)
    return fresh


def replace(app: Flask, response: Response, body: bytes, status: str) -> Response:
    """A response with our body, and with the cookies and other headers of the app's."""
    kept = [(name, value) for name, value in response.headers if name.lower() not in _OF_THE_BODY]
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
    if call.settle is not None:
        call.settle(envelope)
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
    earlier = waiting[: -len(call.flashes)] if call.session is None else call.session["_flashes"]
    if earlier != waiting:
        session["_flashes"] = earlier
        if not earlier:
            del session["_flashes"]
