"""What a write changes in the session and the cookies. A lost reply takes that with it."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from flask import after_this_request, request, session
from flask.json.tag import TaggedJSONSerializer

from .._integrations.flask_internals import without_flashes
from .._protocol import Json
from .._store.base import cipher, fingerprint

_SESSION_FORMAT = TaggedJSONSerializer()


class BrowserChanges:
    def __init__(self, call_id: str) -> None:
        self._call_id = call_id
        #: The keys ``session`` and ``cookies`` of the call's record.
        self.recorded: Json = {}

    def watch(self) -> None:
        """What ``after_request`` functions change is left out, as they also run for a repeat."""
        before = deepcopy(dict(session))

        @after_this_request
        def note_changes(response: Any) -> Any:
            self._note_session(before)
            self._note_cookies(response.headers.getlist("Set-Cookie"))
            return response

    def restore(self, record: Json) -> None:
        """Make a record's changes again, where nothing has changed those keys since."""
        if self._is_missing(change := record.get("session", {}), session):
            for key in change["keys"]:
                session.pop(key, None)
            session.update(_SESSION_FORMAT.loads(change["after"]))
        if self._is_missing(change := record.get("cookies", {}), request.cookies):
            headers = json.loads(self._cipher(base64.b64decode(change["after"])))

            @after_this_request
            def set_cookies(response: Any) -> Any:
                response.headers.extend(("Set-Cookie", header) for header in headers)
                return response

    def _note_session(self, before: Json) -> None:
        names = without_flashes({**before, **session})
        if not (keys := [key for key in names if before.get(key) != session.get(key)]):
            return
        try:
            values = _SESSION_FORMAT.dumps({key: session[key] for key in keys if key in session})
        except TypeError:
            return  # No cookie could hold these either, so the session is on the server.
        self._note("session", keys, before, values)

    def _note_cookies(self, headers: list[str]) -> None:
        if headers:
            keys = [header.partition("=")[0] for header in headers]
            values = base64.b64encode(self._cipher(json.dumps(headers).encode())).decode()
            self._note("cookies", keys, request.cookies, values)

    def _note(self, kind: str, keys: list[str], before: Mapping[str, object], after: str) -> None:
        self.recorded[kind] = {"keys": keys, "before": self._sign(keys, before), "after": after}

    def _is_missing(self, change: Json, current: Mapping[str, object]) -> bool:
        return bool(change) and change["before"] == self._sign(change["keys"], current)

    def _sign(self, keys: list[str], stored: Mapping[str, object]) -> str:
        return fingerprint(self._call_id, *map(stored.get, keys))

    def _cipher(self, content: bytes) -> bytes:
        """A cookie may be a credential, so whoever reads the store must not get it."""
        return cipher(content, f"cookies {self._call_id}")
