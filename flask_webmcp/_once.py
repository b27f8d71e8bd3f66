"""Run a write at most once, however often its request arrives.

A record is a JSON object: ``fingerprint`` and, once the call has an answer, ``envelope``.
"""

from __future__ import annotations

import hmac
import json
from functools import partial

from flask import current_app

from ._call import Answered, Call
from ._digest import fingerprint, key_for
from ._envelope import SUCCESSES, Json, encode, failure
from ._store import Store, StoreError

SECONDS_KEPT = 24 * 60 * 60


class Once:
    """The record of one call id. ``facts`` are the user, the tool and the input."""

    def __init__(self, store: Store, call_id: str, facts: object) -> None:
        self._store = store
        self._key = key_for("call", call_id)
        self._claim = {"fingerprint": fingerprint(call_id, facts)}

    def claim(self, call: Call) -> None:
        """Take the right to run, or answer with what became of the request that took it."""
        self._repeat(self._store.add(self._key, encode(self._claim), SECONDS_KEPT))
        call.settle = partial(self._settle, call)

    def recall(self) -> None:
        """Answer with what became of this call, if it was claimed before."""
        self._repeat(self._store.get(self._key))

    def _repeat(self, found: bytes | None) -> None:
        if found is None:
            return
        record = json.loads(found)
        same = hmac.compare_digest(record["fingerprint"], self._claim["fingerprint"])
        raise Answered((same and record.get("envelope")) or failure("unknown_outcome"))

    def _settle(self, call: Call, envelope: Json) -> None:
        try:
            if call.began and not _is_clean_refusal(call, envelope):
                # This also overwrites a result that was recorded before a late fault.
                record = {**self._claim, "envelope": envelope}
                self._store.put(self._key, encode(record), SECONDS_KEPT)
            else:
                self._store.take(self._key)
        except StoreError:
            # The answer is still true. The claim stays, so a repeat gets unknown_outcome.
            current_app.logger.exception("The call of %r could not be recorded.", call.tool.name)


def _is_clean_refusal(call: Call, envelope: Json) -> bool:
    if envelope["status"] in SUCCESSES or envelope["status"] == "unknown_outcome":
        return False
    return call.refuses_cleanly or bool(envelope["retryable"])
