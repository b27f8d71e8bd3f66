"""Run a write at most once, however often its request arrives.

The store holds one JSON object for each call id, with ``fingerprint`` and some of the other keys.

``fingerprint``
    Of the user, the tool and the input.
``attempt``
    While the call runs, a random token by which the store knows its own claim.
``envelope``, ``answered``
    The answer once there is one, without the call's input, and when it was given.
``next_fingerprint``
    The fingerprint with the session as the call left it. The session may stand for the user, and a
    session on the server keeps its changes even when the reply is lost.
``session``
    The keys that the call changed, a fingerprint of their values before, and their values after.
``cookies``
    The same for the cookies that its reply set. Their headers are enciphered with the call's id.
"""

from __future__ import annotations

import hmac
import json
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import chain
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import session
from werkzeug.wsgi import ClosingIterator

from .. import _protocol
from .._envelope import encode, failure
from .._protocol import Envelope, Json
from .._store import Store, StoreError
from .._store.base import fingerprint, key_for
from . import user
from .browser_changes import BrowserChanges
from .call import Answered, Call, Stage

SECONDS_KEPT = 24 * 60 * 60

_CLAIMS_KEY = "flask_webmcp.claims"


def is_final(call: Call, envelope: Envelope) -> bool:
    """Whether this is the known outcome of a write, so that a repeat must get it too.

    A refusal is one as well, since the app's code may have written before it refused.
    """
    return call.may_have_written and envelope["status"] != "unknown_outcome"


class Claim:
    """The right to run one call id. ``subject`` is the tool and the input."""

    def __init__(self, call: Call, store: Store, call_id: str, subject: object) -> None:
        self._call = call
        self._store = store
        self._call_id = call_id
        self._key = key_for("call", call_id)
        self._subject = subject
        self._visitor = user.visitor()
        self._record: Json = {"fingerprint": self._sign(user.owner(call.session_before))}
        self._changes = BrowserChanges(call_id)

    def take(self) -> None:
        """Take the claim, or answer with what became of the request that took it."""
        pending = encode({**self._record, "attempt": secrets.token_urlsafe()})
        self._replay(self._store.add(self._key, pending, SECONDS_KEPT, self._visitor))
        self._call.request.environ.get(_CLAIMS_KEY, []).append(self)
        self._call.when_answered(self._note_next_user)
        self._changes.watch()

    def replay_if_taken(self) -> None:
        self._replay(self._store.get(self._key))

    def settle(self, code: int | None) -> None:
        """Record the answer, or release the claim if nothing was written.

        If the outcome is not known, the claim stays, and a repeat gets ``unknown_outcome``.

        :param code: The HTTP status code that the request ended with. ``None`` if it raised.
        """
        call = self._call
        envelope = call.envelope if code == call.code else None
        try:
            if envelope is not None and is_final(call, envelope):
                record = encode(self._record_of(envelope))
                self._store.put(self._key, record, SECONDS_KEPT, self._visitor)
            elif not call.may_have_written:
                self._store.take(self._key)
        except StoreError:
            call.app.logger.exception("The call of %r could not be recorded.", call.tool.name)

    def _record_of(self, envelope: Envelope) -> Json:
        if len(encode(envelope.get("_page"))) > self._call.app.config["WEBMCP_MAX_OUTPUT_CHARS"]:
            # Large fragments are not stored. A repeat shows the write by reloading the page.
            envelope = {**envelope, "_page": {"follow": {"reload": True}}}
        answer = {key: value for key, value in envelope.items() if key != "input"}
        answered = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        return {**self._record, "envelope": answer, "answered": answered, **self._changes.recorded}

    def _replay(self, found: bytes | None) -> None:
        if found is None:
            return
        self._call.advance(Stage.RUNNING)
        record = json.loads(found)
        if "envelope" not in record or not self._is_own(record):
            raise Answered(failure("unknown_outcome"))
        self._changes.restore(record)
        envelope: Envelope = record["envelope"] | {"repeated": True}
        if "answered" in record:
            envelope["first_answered"] = record["answered"]
        raise Answered(envelope)

    def _is_own(self, record: Json) -> bool:
        own = self._record["fingerprint"]
        if "answered" not in record:
            # A record from before that key knows its user as an approval does.
            own = self._sign(user.approver(self._call.session_before))
        owners = (record["fingerprint"], record.get("next_fingerprint", ""))
        return any(hmac.compare_digest(own, one) for one in owners)

    def _note_next_user(self) -> None:
        self._record["next_fingerprint"] = self._sign(user.owner(dict(session)))

    def _sign(self, who: object) -> str:
        return fingerprint(self._call_id, [who, self._subject])


class RecordWrites:
    """WSGI middleware that settles a request's claim before its reply is sent.

    Many apps commit in a teardown function, so only after those is the outcome known.
    """

    def __init__(self, wsgi_app: WSGIApplication) -> None:
        self.wsgi_app = wsgi_app

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _protocol.CALL_KEY not in environ:
            return self.wsgi_app(environ, start_response)
        claims: list[Claim] = []
        environ[_CLAIMS_KEY] = claims
        code = None

        def note_code(status: str, *more: Any) -> Any:
            nonlocal code
            code = int(status[:3])
            return start_response(status, *more)

        try:
            body = ClosingIterator(self.wsgi_app(environ, note_code))
            # Middleware that is a generator runs the app only when asked for the first chunk.
            first = next(body, b"")
        except BaseException:
            code = None
            raise
        finally:
            for claim in claims:
                claim.settle(code)
        return ClosingIterator(chain([first], body), body.close)
