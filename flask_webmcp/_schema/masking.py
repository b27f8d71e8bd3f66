"""Keep secrets out of answers, dialogs and logs. ``SecretStr`` hides itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

MASK = "**********"

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]")
_SECRET = re.compile(
    r"password|passwd|passphrase|passcode|^token$|(^|_)(pin|otp)(_(?!ids?$)|$)"
    r"|(^|_)(secret|pwd|cvv|cvc|card_?number"
    r"|(api|private)_?key|(access|api|auth|csrf|refresh|reset)_?token)(_|$)"
)


def masked(value: Any, names: Collection[str] = ()) -> Any:
    """Hide the values that have one of these names, or a name that says it is a secret."""
    if isinstance(value, list):
        return [masked(item, names) for item in value]
    if not isinstance(value, dict):
        return value
    shown = dict(value)
    for name, item in value.items():
        if item is not None and (name in names or _is_secret(name[:100])):
            shown[name] = MASK
        elif isinstance(item, (dict, list)):
            shown[name] = masked(item, names)
    return shown


def password_names(schema: Any) -> Iterator[str]:
    """The names of the properties that a plain schema marks as passwords, at any depth."""
    if isinstance(schema, dict):
        for name, field in schema.get("properties", {}).items():
            if field.get("format") == "password":
                yield name
            yield from password_names(field)
        yield from password_names(schema.get("items"))


@lru_cache(1024)
def _is_secret(name: str) -> bool:
    return _SECRET.search(_WORD_START.sub("_", name).lower()) is not None
