"""The steps between the app's guards and the app's function, in their order."""

from __future__ import annotations

import secrets

from flask import current_app, session

from .. import _wire
from .._envelope import Json, failure
from .._registry import registry_of
from .._store import StoreError
from . import confirm as _confirm
from . import login as _login
from .call import Answered, Call
from .once import Once

_HIDDEN = "This tool is not available to this person now. List the tools again."
_STORE_DOWN = "The site cannot take this call now. Try again later with the same input."


def check_offered(call: Call) -> None:
    when = call.tool.when
    if when is not None and not current_app.ensure_sync(when)():
        raise Answered(failure("forbidden", _HIDDEN))


def admit(call: Call, given: object, arguments: Json) -> None:
    """Return only if the function may run now: approved if need be, and claimed if a write."""
    tool = call.tool
    if tool.effect == "consequential" or (tool.effect == "write" and not tool.idempotent):
        try:
            _admit_write(call, given, arguments)
        except StoreError:
            current_app.logger.exception("The call store is down, so %r did not run.", tool.name)
            raise Answered(failure("unavailable", _STORE_DOWN)) from None
    call.began = True


def check_declined(call: Call) -> None:
    """End the request by which the runtime reports that the person said no."""
    if approval := call.request.headers.get(_wire.DECLINED):
        try:
            _confirm.decline(registry_of(current_app).store, approval)
        except StoreError:
            raise Answered(failure("declined")) from None


def _admit_write(call: Call, given: object, arguments: Json) -> None:
    request, store = call.request, registry_of(current_app).store
    subject = [request.script_root + request.path, call.tool.name, given]
    facts = [_login.identity(call.session or {}), subject]
    # A client that sends no id cannot repeat one.
    once = Once(store, request.headers.get(_wire.CALL) or secrets.token_urlsafe(), facts)
    if call.tool.effect != "consequential":
        return once.claim(call)

    check_declined(call)
    # The claim comes first, so that a resent request finds its result and not a spent approval.
    if approval := request.headers.get(_wire.APPROVAL):
        once.claim(call)
    else:
        once.recall(call)
    text = _confirm.text_for(call, arguments, current_app.ensure_sync)
    if not (approval and _confirm.redeem(store, approval, text, facts)):
        _confirm.ask(call, store, text, lambda: [_login.identity(dict(session)), subject])
