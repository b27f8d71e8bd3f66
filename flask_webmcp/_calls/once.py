"""Run a write at most once, however often its request arrives.

A record is a JSON object: ``fingerprint`` and, once the call has an answer, ``envelope``. If the
function changed the session, ``session`` has those keys, a fingerprint of their values before,
and their values after.
"""

from __future__ import annotations

import hmac
import json
from collections.abc import Mapping
from copy import deepcopy
from functools import partial

from flask import current_app, session
from flask.json.tag import TaggedJSONSerializer

from .._envelope import SUCCESSES, Json, encode, failure
from .._store import Store, StoreError
from .._store.digest import fingerprint, key_for
from .call import Answered, Call

SECONDS_KEPT = 24 * 60 * 60

_SESSION_FORMAT = TaggedJSONSerializer()


class Once:
    """The record of one call id. ``facts`` are the user, the tool and the input."""

    def __init__(self, store: Store, call_id: str, facts: object) -> None:
        self._store = store
        self._call_id = call_id
        self._key = key_for("call", call_id)
        self._claim = {"fingerprint": fingerprint(call_id, facts)}

    def claim(self, call: Call) -> None:
        """Take the right to run, or answer with what became of the request that took it."""
        self._repeat(call, self._store.add(self._key, encode(self._claim), SECONDS_KEPT))
        call.endings += (partial(self._settle, call, deepcopy(dict(session))),)

    def recall(self, call: Call) -> None:
        """Answer with what became of this call, if it was claimed before."""
        self._repeat(call, self._store.get(self._key))

    def _repeat(self, call: Call, found: bytes | None) -> None:
        if found is None:
            return
        call.repeated = True
        record = json.loads(found)
        same = hmac.compare_digest(record["fingerprint"], self._claim["fingerprint"])
        if not (same and "envelope" in record):
            raise Answered(failure("unknown_outcome"))
        change = record.get("session")
        if change and change["before"] == self._values(change["keys"], session):
            # A reply that was lost took its cookie with it, and so part of the call's effect.
            for key in change["keys"]:
                session.pop(key, None)
            session.update(_SESSION_FORMAT.loads(change["after"]))
        raise Answered(record["envelope"])

    def _settle(self, call: Call, session_found: Json, envelope: Json) -> None:
        try:
            if call.began and not _is_clean_refusal(call, envelope):
                record = {**self._claim, "envelope": envelope}
                if envelope["status"] in SUCCESSES:
                    record |= self._session_change(session_found, call.session_left or {})
                self._store.put(self._key, encode(record), SECONDS_KEPT)
            else:
                self._store.take(self._key)
        except StoreError:
            # The answer is still true. The claim stays, so a repeat gets unknown_outcome.
            current_app.logger.exception("The call of %r could not be recorded.", call.tool.name)

    def _session_change(self, before: Json, after: Json) -> Json:
        keys = [key for key in before | after if before.get(key) != after.get(key)]
        if not (keys := [key for key in keys if key != "_flashes"]):
            return {}
        try:
            values = _SESSION_FORMAT.dumps({key: after[key] for key in keys if key in after})
        except TypeError:
            return {}  # No cookie could hold these either, so the session is on the server.
        return {"session": {"keys": keys, "before": self._values(keys, before), "after": values}}

    def _values(self, keys: list[str], stored: Mapping[str, object]) -> str:
        return fingerprint(self._call_id, *map(stored.get, keys))


def _is_clean_refusal(call: Call, envelope: Json) -> bool:
    if envelope["status"] in SUCCESSES or envelope["status"] == "unknown_outcome":
        return False
    return not call.is_view or bool(envelope["retryable"])
