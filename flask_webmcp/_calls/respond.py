"""Send the envelope in place of whatever reply the app made to a call."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import cast

from blinker import Namespace
from flask import Flask, Response

from .. import _protocol
from .._envelope import (
    APPS_KEYS,
    SUCCESSES,
    encode,
    has_next_request,
    http_code,
    shorten,
    with_brief_input,
)
from .._integrations.flask_internals import current_request
from .._protocol import Envelope, Instructions
from . import errors, once, user
from .call import Call, quotable_flashes, withdraw_flashes

tool_called = Namespace().signal(
    "webmcp-tool-called",
    doc="""Sent by the app at the end of each call that reaches the server, even a declined one.

    A resent write sends it again, although the function does not run again. A receiver that raises
    is logged, and does not change the answer.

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

_READER_KEY = "flask_webmcp.reader"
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
    _protocol.STATUS.lower(),
}


def respond(call: Call, reply: Response, process: Callable[[Response], Response]) -> Response:
    """Run the app's ``after_request`` functions, and give the response that holds the envelope.

    :param process: Runs those functions. If one raises, Flask calls this again with a 500.
    """
    is_views_reply = call.is_view and call.early_answer is None
    try:
        answer = _read_afterwards if is_views_reply else _answer_first
        envelope, response = answer(call, reply, process)
    except Exception:
        if call.crashed:
            finish(call, _encoded(call, errors.broken(call))[0], 500)
        raise
    if call.is_view:
        # People request the same URL, and an after_request function may have allowed caching.
        response.headers["Cache-Control"] = "no-store"
        response.vary.update([_protocol.TOOL, _protocol.FORM])
    if once.is_final(call, envelope):
        response.headers[_protocol.SETTLED] = "1"
    finish(call, envelope, response.status_code)
    return response


def _answer_first(
    call: Call, reply: Response, process: Callable[[Response], Response]
) -> tuple[Envelope, Response]:
    """No person would get this reply, so the ``after_request`` functions see the envelope."""
    envelope, body = _encoded(call, _envelope_for(call, reply, _read(call, reply)))
    response = with_envelope(call.app, reply, envelope, body, _code_for(reply, envelope))
    outcome, code, given_body = call.outcome, response.status_code, response.response
    response = process(response)

    revised = None
    if response.status_code != code and _is_going_well(envelope):
        # A commit has failed there, or a late guard has refused.
        revised = errors.overruled(call, response)
        code = http_code(revised)
    elif (
        call.outcome
        and call.outcome is not outcome
        and _is_going_well(envelope)
        and call.early_answer is None
    ):
        # One of the functions has called set_result.
        revised = _with_page(_read(call, reply), envelope.get("_page", {})) | call.outcome
    elif response.response is not given_body and not response.content_encoding:
        revised = _as_rewritten(envelope, response)
    if revised is not None:
        envelope, body = _encoded(call, revised)
        response = with_envelope(call.app, response, envelope, body, code)
    return envelope, response


def _as_rewritten(envelope: Envelope, response: Response) -> Envelope:
    """The envelope with the app's content as its functions have left it, which may be redacted.

    Some apps wrap every JSON body, or replace every error with a page. That is undone.
    """
    body = response.get_json(silent=True) if response.is_sequence else None
    for found in (body, *body.values()) if isinstance(body, dict) else ():
        if isinstance(found, dict) and found.keys() >= envelope.keys() & {"status", "input"}:
            ours = {key: value for key, value in envelope.items() if key not in APPS_KEYS}
            theirs = {key: found[key] for key in APPS_KEYS if key in found and key in envelope}
            return cast(Envelope, ours | theirs)
    return envelope


def _read_afterwards(
    call: Call, reply: Response, process: Callable[[Response], Response]
) -> tuple[Envelope, Response]:
    """Read a view's reply as a person gets it, since ``after_request`` functions may redact it."""
    code, was_redirect = reply.status_code, errors.redirect_of(reply) is not None
    call.note_reply(reply)
    envelope = errors.broken(call)

    def read(response: Response) -> Response:
        nonlocal envelope
        is_sent_away = errors.redirect_of(response) is not None and not was_redirect
        if code < 400 and (response.status_code >= 400 or is_sent_away):
            # A commit has failed there, or a late guard has refused.
            found = errors.overruled(call, response)
        else:
            call.finish_reply(response)
            found = call.one_part(call.redacted(_read(call, response), response), response)
        envelope, body = _encoded(call, _envelope_for(call, response, found))
        return with_envelope(call.app, response, envelope, body, _code_for(response, envelope))

    call.request.environ[_READER_KEY] = read
    response = process(reply)
    return envelope, response


def read_finished_reply(response: Response) -> Response:
    """The last ``after_request`` function. Reading a reply may change the session's flashes."""
    read: Callable[[Response], Response] | None = current_request().environ.pop(_READER_KEY, None)
    return response if read is None else read(response)


def with_envelope(
    app: Flask, reply: Response, envelope: Envelope, body: bytes, code: int
) -> Response:
    """A response with our body, and with the cookies and other headers of the app's reply."""
    headers = [header for header in reply.headers if header[0].lower() not in _DROPPED_HEADERS]
    headers += [
        ("Content-Type", "application/json"),
        ("Content-Length", str(len(body))),
        ("Cache-Control", "no-store"),
        (_protocol.STATUS, envelope["status"]),
    ]
    response = app.response_class([body], code, headers)
    response.call_on_close(reply.close)
    return response


def finish(call: Call, envelope: Envelope, code: int) -> None:
    call.close(envelope, code)
    if not tool_called.receivers or has_next_request(envelope):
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


def _code_for(reply: Response, envelope: Envelope) -> int:
    return reply.status_code if reply.status_code >= 400 else http_code(envelope)


def _envelope_for(call: Call, reply: Response, envelope: Envelope) -> Envelope:
    """Add what the page is to do, and leave the person the flashes that they will see."""
    page, shows_flashes = call.page_change(reply, envelope)
    if not shows_flashes:
        withdraw_flashes(call)
    if call.user is not None and call.user != (tag := user.user_tag()):
        page = {**page, "user": tag}
    return _with_page(envelope, page)


def _read(call: Call, reply: Response) -> Envelope:
    if call.early_answer is not None and not call.crashed:
        envelope = call.early_answer.copy()
    else:
        went_wrong = call.error is not None or reply.status_code >= 400
        failed = errors.classify(call, reply) if went_wrong else None
        envelope = call.interpret(reply, failed).copy()
    if flashes := quotable_flashes(call, reply):
        envelope["messages"] = [flash.text for flash in flashes]
    return envelope


def _with_page(envelope: Envelope, page: Instructions) -> Envelope:
    envelope.pop("_page", None)
    return {**envelope, "_page": page} if page else envelope


def _is_going_well(envelope: Envelope) -> bool:
    return envelope["status"] in SUCCESSES or has_next_request(envelope)


def _encoded(call: Call, envelope: Envelope) -> tuple[Envelope, bytes]:
    """The envelope with the call's input, within the output limit, and its JSON."""
    if call.input is not None:
        envelope = Envelope(status=envelope["status"], input=call.input) | envelope
        envelope = with_brief_input(envelope) if call.writes else envelope
    body = encode(envelope)
    # A part has been cut to fit. Cutting it again would lose what no other part has.
    if len(body) > (limit := call.app.config["WEBMCP_MAX_OUTPUT_CHARS"]) and "next" not in envelope:
        envelope = shorten(envelope, limit)
        body = encode(envelope)
    return envelope, body
