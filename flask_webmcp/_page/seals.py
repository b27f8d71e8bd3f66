"""Let the server recognise the tools' definitions that it wrote into a page.

Which tools a page has is known only while it is rendered, and a page view must not write to the
store. So the assistant's page sends its manifests back, and a seal shows that they are unchanged.
A seal names no user, as a description is not permission.
"""

from __future__ import annotations

import hmac
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from flask import Flask
from pydantic_core import to_json

from .._store.base import fingerprint

#: The parts of a tool's entry that the assistant reads.
_SEALED = ("name", "description", "inputSchema", "annotations", "effect", "form")


def seal_for(app: Flask, tools: Sequence[Mapping[str, Any]]) -> str:
    definitions = [[tool.get(key) for key in _SEALED] for tool in tools]
    return _seal(repr(app.secret_key), to_json(definitions))


def is_sealed(app: Flask, tools: Sequence[Mapping[str, Any]], seal: str) -> bool:
    return hmac.compare_digest(seal_for(app, tools).encode(), seal.encode())


@lru_cache(32)
def _seal(secret: str, definitions: bytes) -> str:
    as_sent_back = json.loads(definitions, parse_int=_as_in_script, parse_float=_as_in_script)
    return fingerprint(secret, "webmcp tools", as_sent_back)


def _as_in_script(number: str) -> float:
    """JavaScript has one kind of number, and writes a negative zero as zero."""
    return float(number) or 0.0
