"""Pass the messages that a call flashes to the agent."""

from __future__ import annotations

from typing import Any

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from .._integrations.flask_internals import set_waiting_flashes, waiting_flashes
from .._text import plain_text
from .call import Call, Flash, current_call


def note_flash(app: Flask, message: object, category: str, **extra: Any) -> None:
    """Receives ``message_flashed``."""
    if (call := current_call()) is not None:
        call.note_flash(Flash(category, plain_text(message)))


def quotable_flashes(call: Call, response: Response) -> list[Flash]:
    """The flashes that the agent may read. None that holds an exception's text is among them."""
    error_text = "" if isinstance(call.error, HTTPException | None) else str(call.error)
    return [
        flash
        for flash in call.flashes
        if not (error_text and error_text in flash.text) and call.may_quote(flash.text, response)
    ]


def withdraw_flashes(call: Call) -> None:
    """Leave the person only the flashes that were waiting for them before the call."""
    if call.rendered_page:
        set_waiting_flashes(waiting_flashes(call.session_before))
    elif call.flashes:
        set_waiting_flashes(waiting_flashes()[: -len(call.flashes)])
