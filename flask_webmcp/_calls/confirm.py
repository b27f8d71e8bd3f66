"""Have the person approve a consequential call.

An approval is a random token. The store holds a fingerprint of what it was issued for.
"""

from __future__ import annotations

import hmac
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from .._envelope import Json, failure
from .._integrations import flask_babel
from .._store import Store, StoreError
from .._store.digest import fingerprint, key_for
from .call import Answered, Call

#: This is longer than the dialog waits for the person.
SECONDS_VALID = 300


def question_for(call: Call, arguments: Json) -> Json:
    """What the dialog shows: the tool's own text, or else a row for each parameter."""
    if call.tool.confirm is not None:
        return {"text": str(call.app.ensure_sync(call.tool.confirm)(**arguments))}
    values = {name: value for name, value in call.input_to_confirm().items() if value is not None}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
    labels = call.labels()
    return {
        "text": "\n".join([call.tool.label, *lines]),
        "title": call.tool.label,
        "rows": [{"label": labels.get(name) or name, "value": values[name]} for name in values],
    }


def titles_in(schema: Json) -> dict[str, str]:
    """The titles that the app gave to an object's properties."""
    properties = schema.get("properties", {})
    return {name: str(field["title"]) for name, field in properties.items() if "title" in field}


def ask(call: Call, store: Store, question: Json, facts: Callable[[], object]) -> NoReturn:
    """Answer with the question. A client that cannot show it reads the answer as declined."""
    approval = secrets.token_urlsafe()
    key, issued_for = key_for("approval", approval), _bind(approval, question, facts())
    store.put(key, issued_for, SECONDS_VALID)

    def follow_session() -> None:
        """An ``after_request`` function may have changed the session, and with it the user."""
        if (current := _bind(approval, question, facts())) != issued_for:
            with suppress(StoreError):
                store.put(key, current, SECONDS_VALID)

    call.when_answered(follow_session)
    dialog = {**question, "approval": approval, "locale": flask_babel.locale()}
    raise Answered(failure("declined", _page={"confirm": dialog}))


def redeem(store: Store, approval: str, question: Json, facts: object) -> bool:
    """Use an approval up, and say whether it was issued for this text, user, tool and input."""
    issued_for = store.take(key_for("approval", approval)) or b""
    return hmac.compare_digest(issued_for, _bind(approval, question, facts))


def withdraw(store: Store, approval: str) -> NoReturn:
    """End the request by which the runtime reports that the person declined."""
    with suppress(StoreError):
        store.take(key_for("approval", approval))
    raise Answered(failure("declined"))


def _bind(approval: str, question: Json, facts: object) -> bytes:
    return fingerprint(approval, facts, question["text"]).encode()
