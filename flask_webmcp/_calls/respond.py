"""Send the envelope in place of whatever reply the app made to a call."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

from blinker import Namespace
from flask import Flask, Response

from .. import _wire
from .._envelope import SUCCESSES, Json, encode, http_code, is_step
from .._integrations import flask_login
from . import errors, once
from .call import Call
from .flashes import quotable_flashes, withdraw_flashes
from .shorten import shorten

tool_called = Namespace().signal(
    "webmcp-tool-called",
    doc="""Sent by the app at the end of each call.

    .. code-block:: python

        @tool_called.connect_via(app)
        def audit(app, name, status, **extra):
            app.logger.info("%s: %s", name, status)

    :param name: The tool's name.
    :param effect: The tool's effect.
    :param status: The envelope's status.
    :param input: The input with its secrets masked, or ``None`` if it was not valid.
    :param duration: The seconds spent on the call's last request.
    """,
)

#: The headers that describe the app's own body, or that would act on the browser.
_DROPPED_HEADERS = {
    "cache-control",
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
    _wire.STATUS.lower(),
}


def respond(call: Call, reply: Response, process: Callable[[Response], Response]) -> Response:
    """Build the envelope, and pass it through the app's ``after_request`` functions.

    :param process: Runs those functions. If one raises, Flask calls this again with a 500.
    """
    outcome = call.outcome
    envelope, body = _encoded(call, _envelope_for(call, reply))
    code = reply.status_code if reply.status_code >= 400 else http_code(envelope)
    response = with_envelope(call.app, reply, envelope, body, code)
    content = response.response
    try:
        response = process(response)
    except Exception:
        if call.crashed:
            finish(call, envelope)
        raise

    if (revised := _revision(call, envelope, outcome, response, code)) is not None:
        envelope, body = _encoded(call, revised)
        response = with_envelope(call.app, response, envelope, body, http_code(envelope))
    elif response.response is not content and not response.content_encoding:
        # Some apps wrap every JSON body, or replace every error with a page.
        response = with_envelope(call.app, response, envelope, body, code)
    if call.is_view:
        response.vary.update([_wire.TOOL, _wire.FORM])
    if once.is_final(call, envelope):
        response.headers[_wire.SETTLED] = "1"
    finish(call, envelope)
    return response


def with_envelope(app: Flask, reply: Response, envelope: Json, body: bytes, code: int) -> Response:
    """A response with our body, and with the cookies and other headers of the app's reply."""
    headers = [header for header in reply.headers if header[0].lower() not in _DROPPED_HEADERS]
    headers += [
        ("Content-Type", "application/json"),
        ("Content-Length", str(len(body))),
        ("Cache-Control", "no-store"),
        (_wire.STATUS, envelope["status"]),
    ]
    response = app.response_class([body], code, headers)
    response.call_on_close(reply.close)
    return response


def finish(call: Call, envelope: Json) -> None:
    call.close(envelope)
    if not tool_called.receivers or is_step(envelope):
        return
    try:
        tool_called.send(
            call.app,
            _async_wrapper=call.app.ensure_sync,
            name=call.tool.name,
            effect=call.tool.effect,
            status=envelope["status"],
            input=call.input,
            duration=perf_counter() - call.started,
        )
    except Exception:
        # The call is over, and a broken log must not change what the agent is told.
        call.app.logger.exception("A receiver of 'tool_called' raised.")


def _envelope_for(call: Call, reply: Response) -> Json:
    if call.early_answer is not None and not call.crashed:
        envelope = dict(call.early_answer)
    else:
        went_wrong = call.error is not None or reply.status_code >= 400
        envelope = dict(call.interpret(reply, errors.classify(call, reply) if went_wrong else None))
    if flashes := quotable_flashes(call, reply):
        envelope["messages"] = [flash.text for flash in flashes]

    page, shows_flashes = call.page_change(reply, envelope)
    if not shows_flashes:
        withdraw_flashes(call)
    if call.writes and flask_login.has_user_changed(call.session_before):
        page = {**page, "user": flask_login.user_tag()}
    envelope.pop("_page", None)
    return {**envelope, "_page": page} if page else envelope


def _revision(
    call: Call, envelope: Json, outcome: Json | None, response: Response, code: int
) -> Json | None:
    """Another envelope, if an ``after_request`` function has changed the answer."""
    if envelope["status"] not in SUCCESSES and not is_step(envelope):
        return None
    if response.status_code != code:
        # A commit has failed there, or a late guard has refused.
        return errors.overruled(call, response)
    if call.outcome is not None and call.outcome is not outcome and call.early_answer is None:
        # It has called set_result.
        return {
            key: envelope[key] for key in ("messages", "_page") if key in envelope
        } | call.outcome
    return None


def _encoded(call: Call, envelope: Json) -> tuple[Json, bytes]:
    """The envelope with the call's input, within the output limit, and its JSON."""
    if call.input is not None:
        envelope = {"status": envelope["status"], "input": call.input, **envelope}
    body = encode(envelope)
    if len(body) > (limit := call.app.config["WEBMCP_MAX_OUTPUT_CHARS"]):
        envelope = shorten(envelope, limit)
        body = encode(envelope)
    return envelope, body
