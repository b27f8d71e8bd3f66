"""The gate: our steps before the app's function or view may run.

Each kind of call runs ``check_offered``, validates its input, and then runs ``admit``.
"""

from __future__ import annotations

import secrets

from flask import Flask, session

from .. import _wire
from .._definition import Definition
from .._envelope import Json, failure
from .._integrations import flask_login
from .._registry import registry_of
from .._store import StoreError
from . import confirm, login
from .call import Answered, Call, Stage
from .once import Claim

_HIDDEN = "This tool is not available to this person now. List the tools again."
_OUTDATED = "This tool has changed since the page was loaded, so nothing was done. List the tools."
_OTHER_USER = (
    "The person who is signed in has changed since the page was loaded, so nothing was done."
    " The page reloads. Check whose it is before calling again."
)
_STORE_DOWN = "The site cannot take this call now. Try again later with the same input."


def is_offered(app: Flask, tool: Definition) -> bool:
    return tool.when is None or bool(app.ensure_sync(tool.when)())


def needs_store(tool: Definition) -> bool:
    return tool.effect == "consequential" or (tool.effect == "write" and not tool.idempotent)


def check_offered(call: Call) -> None:
    """Refuse a tool that ``when`` hides, and a call from a page that is out of date."""
    if not is_offered(call.app, call.tool):
        raise Answered(failure("forbidden", _HIDDEN))
    headers, effect = call.request.headers, call.tool.effect
    if call.request.environ.get(_wire.EFFECT_KEY, effect) != effect:
        raise Answered(failure("conflict", _OUTDATED, _page={"effect": effect}))
    if call.writes and (user := headers.get(_wire.USER)) and user != flask_login.user_tag():
        raise Answered(failure("conflict", _OTHER_USER, _page={"reload": True}))


def admit(call: Call, given: object, arguments: Json) -> None:
    """Return only if the app's code may run now: approved if need be, and claimed if a write.

    :param given: The input as it was sent. It tells this call from others with the same id.
    :param arguments: What the tool's ``confirm`` function takes.
    """
    tool = call.tool
    if needs_store(tool):
        try:
            _admit_write(call, given, arguments)
        except StoreError:
            call.app.logger.exception("The call store is down, so %r did not run.", tool.name)
            raise Answered(failure("unavailable", _STORE_DOWN)) from None
    call.advance(Stage.RUNNING)


def _admit_write(call: Call, given: object, arguments: Json) -> None:
    request, store = call.request, registry_of(call.app).store
    subject = [request.script_root + request.path, call.tool.name, given]
    facts = [login.identity(call.session_before), subject]

    def next_facts() -> object:
        """The facts as a later request will find them, once this one has changed the session."""
        return [login.identity(dict(session)), subject]

    # A client that sends no id cannot repeat one.
    call_id = request.headers.get(_wire.CALL) or secrets.token_urlsafe()
    claim = Claim(call, store, call_id, facts, next_facts)
    if call.tool.effect != "consequential":
        return claim.take()

    if declined := request.headers.get(_wire.DECLINED):
        confirm.withdraw(store, declined)
    # The claim comes first, so that a resent request finds its result and not a spent approval.
    if approval := request.headers.get(_wire.APPROVAL):
        claim.take()
    else:
        claim.replay_if_taken()
    question = confirm.question_for(call, arguments)
    if not (approval and confirm.redeem(store, approval, question, facts)):
        confirm.ask(call, store, question, next_facts)
