"""The gate: our steps before the app's function or view may run.

Each kind of call runs ``check_offered``, validates its input, and then runs ``admit``.
"""

from __future__ import annotations

import secrets

from flask import Flask, Request, session
from werkzeug.wsgi import get_content_length

from .. import _protocol
from .._definition import Definition
from .._envelope import failure, invalid
from .._integrations import flask_babel
from .._protocol import Envelope, Json
from .._registry import registry_of
from .._schema import Rejected, parse
from .._store import AllowanceSpent, StoreError
from . import confirm, login, user
from .call import Answered, Call, Stage
from .once import Claim

HIDDEN = "This tool is not available to this person now. List the tools again."
_OUTDATED = "This tool has changed since the page was loaded, so nothing was done. List the tools."
_OTHER_USER = (
    "The person who is signed in has changed since the page was loaded, so nothing was done."
    " The page reloads. Check whose it is before calling again."
)
_STORED_TOO_MUCH = "This visitor has made too many calls, so nothing was done. Try again tomorrow."
_STORE_DOWN = "The site cannot take this call now. Try again later with the same input."


def is_offered(app: Flask, tool: Definition) -> bool:
    return tool.when is None or bool(app.ensure_sync(tool.when)())


def is_surely_offered(call: Call) -> bool:
    """For a request that has not passed the view's guards, on which ``when`` may count."""
    try:
        return is_offered(call.app, call.tool)
    except Exception:
        return False


def needs_store(tool: Definition) -> bool:
    return tool.effect == "consequential" or (tool.effect == "write" and not tool.idempotent)


def check_offered(call: Call) -> None:
    """Refuse a tool that ``when`` hides, and a call from a page that is out of date."""
    if not is_offered(call.app, call.tool):
        raise Answered(failure("forbidden", HIDDEN))
    effect = call.tool.effect
    if call.request.environ.get(_protocol.EFFECT_KEY, effect) != effect:
        raise Answered(failure("conflict", _OUTDATED, _page={"effect": effect}))
    if not call.writes:
        return
    call.note_user(tag := user.user_tag())
    if not user.is_pages_user(call.request.headers.get(_protocol.USER, ""), tag):
        if call.is_view and not (tag or user.token_tag()):
            # The view's own guard would say so, but it may stand after the gate.
            raise Answered(failure("unauthenticated", login_url=login.login_url()))
        raise Answered(failure("conflict", _OTHER_USER, _page={"reload": True}))


def admit(call: Call, given: object) -> None:
    """Return only if the app's code may run now: approved if need be, and claimed if a write.

    :param given: The input as it was sent. It tells this call from others with the same id.
    """
    if needs_store(call.tool):
        with Write(call, given) as write:
            if call.tool.effect != "consequential":
                write.claim.take()
            elif _protocol.APPROVAL in call.request.headers:
                # The claim comes first, so that a resent request finds its result, and not a spent
                # approval.
                write.claim.take()
                write.require_approval()
            else:
                write.withdraw_if_declined()
                write.claim.replay_if_taken()
                write.require_approval()
    call.advance(Stage.RUNNING)


class Write:
    """A call's entries in the store. Within ``with``, a store that refuses ends the call."""

    def __init__(self, call: Call, given: object) -> None:
        self._call = call
        self._store = registry_of(call.app).store
        self._subject = [call.path, call.tool.name, given]
        self._facts = [user.approver(call.session_before), self._subject]
        # A client that sends no id cannot repeat one.
        call_id = call.request.headers.get(_protocol.CALL) or secrets.token_urlsafe()
        self.claim = Claim(call, self._store, call_id, self._subject)

    def __enter__(self) -> Write:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, StoreError):
            raise store_refused(self._call, error) from None

    def withdraw_if_declined(self) -> None:
        if declined := self._call.request.headers.get(_protocol.DECLINED):
            confirm.withdraw(self._store, declined)

    def require_approval(self) -> None:
        """Use up the request's approval, or answer with the question."""
        question = self._call.question()
        text = None if question is None else question["text"]
        approval = self._call.request.headers.get(_protocol.APPROVAL)
        if approval and confirm.redeem(self._store, approval, text, self._facts):
            return
        if question is None:
            raise Answered(failure("declined"))
        # A client that cannot show the question reads this answer as it stands.
        question |= {"approval": self.issue_approval(text), "locale": flask_babel.locale()}
        raise Answered({**failure("declined"), "_page": {"confirm": question}})

    def issue_approval(self, text: str | None = None) -> str:
        """An approval of this text. With none, it tells the real request of one that is spent."""
        return confirm.issue(self._call, self._store, text, self._next_facts)

    def _next_facts(self) -> object:
        """The facts as a later request will find them, once this one has changed the session."""
        return [user.approver(dict(session)), self._subject]


def store_refused(call: Call, error: StoreError) -> Answered:
    name = call.tool.name
    if isinstance(error, AllowanceSpent):
        call.app.logger.warning("A visitor's share of the store is full, so %r did not run.", name)
        return Answered(failure("rate_limited", _STORED_TOO_MUCH))
    call.app.logger.error("The call store is down, so %r did not run.", name, exc_info=error)
    return Answered(failure("unavailable", _STORE_DOWN))


def refuse_size(call: Call) -> Envelope | None:
    request, limit = call.request, call.app.config["WEBMCP_MAX_INPUT_BYTES"]
    size = get_content_length(request.environ)
    if (size is not None and size <= limit) or not call.is_body_input:
        return None
    request.max_content_length = min(limit + 1, request.max_content_length or limit + 1)
    if size is None and len(request.get_data()) <= limit:
        return None
    return invalid({"": f"The input is larger than {limit} bytes. Send less."})


def read_json(request: Request, name: str | None = None) -> Json:
    """:param name: The parameter that the whole body is the value of, if there is one."""
    body = request.get_data()
    if not body and request.content_length:
        # Taking this for an empty input would run the function with its defaults.
        if not request.is_json:
            raise Rejected({"": "Send the input as application/json."})
        raise RuntimeError("The call's body is gone. Read it only with request.get_data().")
    return parse(body, name)
