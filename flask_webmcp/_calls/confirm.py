"""Have the person approve a consequential call.

An approval is a random token. The store holds a fingerprint of what it was issued for.
"""

from __future__ import annotations

import hmac
import json
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NoReturn

from .._envelope import failure
from .._protocol import Json, Question, Row
from .._store import Store, StoreError
from .._store.base import fingerprint, key_for
from .call import Answered, Call
from .user import visitor

#: This is longer than the dialog waits for the person.
SECONDS_VALID = 300
_END_OF_SENTENCE = re.compile(r"(?<=\w{2})\.(?: (?=[A-Z]).*)?$", re.DOTALL)


def question_for(call: Call, arguments: Json, values: Json, labels: Mapping[str, str]) -> Question:
    """What the dialog shows: the tool's own text, or else its description and a row for each value.

    :param arguments: What the tool's ``confirm`` function takes.
    """
    tool = call.tool
    if tool.confirm is not None:
        return {"text": str(call.app.ensure_sync(tool.confirm)(**arguments))}
    values = {name: value for name, value in values.items() if value is not None}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
    rows = [Row(label=labels.get(name) or name, value=value) for name, value in values.items()]
    question = Question(text="\n".join([tool.label, *lines]), title=tool.heading, rows=rows)
    return question if tool.title is None else {**question, "description": str(tool.description)}


def labels_in(schema: Json) -> dict[str, str]:
    """What to call each property: its title, or the first sentence of its description."""
    return {
        name: str(field.get("title") or _END_OF_SENTENCE.sub("", str(field.get("description", ""))))
        for name, field in schema.get("properties", {}).items()
    }


def issue(call: Call, store: Store, text: str | None, facts: Callable[[], object]) -> str:
    approval = secrets.token_urlsafe()
    key, issued_for = key_for("approval", approval), _bind(approval, text, facts())
    store.put(key, issued_for, SECONDS_VALID, visitor())

    def follow_session() -> None:
        """An ``after_request`` function may have changed the session, and with it the user."""
        if (current := _bind(approval, text, facts())) != issued_for:
            with suppress(StoreError):
                store.put(key, current, SECONDS_VALID)

    call.when_answered(follow_session)
    return approval


def redeem(store: Store, approval: str, text: str | None, facts: object) -> bool:
    """Use an approval up, and say whether it was issued for this text, user, tool and input."""
    issued_for = store.take(key_for("approval", approval)) or b""
    return hmac.compare_digest(issued_for, _bind(approval, text, facts))


def withdraw(store: Store, approval: str) -> NoReturn:
    """End the request by which the runtime reports that the person declined."""
    with suppress(StoreError):
        store.take(key_for("approval", approval))
    raise Answered(failure("declined"))


def _bind(approval: str, text: str | None, facts: object) -> bytes:
    return fingerprint(approval, facts, text).encode()
