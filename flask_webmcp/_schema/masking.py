"""Keep secrets out of answers, dialogs and logs.

A value is a secret if its type says so, or if its name ends in one of a short list of words. A
wrong guess would hide from the person what they are approving, so nothing else is guessed.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from .._protocol import Json
from .json_schema import walk

MASK = "**********"

# docs/reference/results.md lists these words.
_SECRET_NAME = re.compile(
    r"""
    (   pass(word|wd|phrase|code)s?
    |   (^|_) (pwd|secret|pin|otp|cvv|cvc|card_?number)
    |   (^|_) (access|api|private|secret)_?key
    |   (^|_) (access|api|auth|csrf|otp|refresh|reset)_?token
    |   ^token
    )
    # The twin of a secret is one too, as in password2, password_confirm and pin_code.
    (_?(\d+|again|code|confirm|confirmation|new|old|repeat))?$
    """,
    re.VERBOSE,
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+")


def masked(value: Any, names: Collection[str] = ()) -> Any:
    """Return a copy with ``MASK`` for each secret, and for each value under one of these names.

    Booleans and ``None`` are never masked.
    """
    if isinstance(value, list):
        return [masked(item, names) for item in value]
    if not isinstance(value, dict):
        return value
    shown = dict(value)
    for name, item in value.items():
        if item is None or isinstance(item, bool):
            continue
        if name in names or _is_secret_name(name[-100:]):
            shown[name] = MASK
        elif isinstance(item, (dict, list)):
            shown[name] = masked(item, names)
    return shown


def password_names(schema: Json) -> frozenset[str]:
    """Return the names of the properties that the schema marks as passwords, at any depth."""
    return frozenset(
        name
        for _, inner in walk(schema)
        for name, member in inner.get("properties", {}).items()
        if any(kind.get("format") == "password" for kind in member.get("anyOf", [member]))
    )


@lru_cache(1024)
def _is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(_WORD_BREAK.sub("_", name).strip("_").lower()) is not None
