"""Have the person approve a consequential call.

An approval is a random token. The store holds a fingerprint of what it was issued for.
"""

from __future__ import annotations

import hmac
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from .._envelope import Json, failure
from .._store import Store, StoreError
from .._store.digest import fingerprint, key_for
from .call import Answered, Call

#: Longer than the dialog waits for the person.
SECONDS_VALID = 300


def text_for(call: Call, arguments: Json, run: Any) -> str:
    """What the person reads. ``run`` makes a function synchronous."""
    if call.tool.confirm is not None:
        return str(run(call.tool.confirm)(**arguments))
    lines = [
        # As JSON, a value cannot start a line that looks like another parameter.
        f"{name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in call.to_confirm().items()
        if value is not None
    ]
    return "\n".join([call.tool.label, *lines])


def ask(call: Call, store: Store, text: str, facts: Callable[[], object]) -> NoReturn:
    """Answer with the question. To a client that cannot put it, the call was declined."""
    approval = secrets.token_urlsafe()
    key, issued_for = key_for("approval", approval), fingerprint(approval, facts(), text)
    store.put(key, issued_for.encode(), SECONDS_VALID)

    def follow_session(envelope: Json) -> None:
        """The next request arrives with the session as ``after_request`` functions leave it."""
        if (now := fingerprint(approval, facts(), text)) != issued_for:
            with suppress(StoreError):
                store.put(key, now.encode(), SECONDS_VALID)

    call.endings += (follow_session,)
    raise Answered(failure("declined", _page={"confirm": {"text": text, "approval": approval}}))


def redeem(store: Store, approval: str, text: str, facts: object) -> bool:
    """Use an approval up, and say whether it was issued for this text, user, tool and input."""
    issued_for = store.take(key_for("approval", approval)) or b""
    return hmac.compare_digest(issued_for, fingerprint(approval, facts, text).encode())


def decline(store: Store, approval: str) -> NoReturn:
    store.take(key_for("approval", approval))
    raise Answered(failure("declined"))
