"""Write strings and calls as ruff and Black would."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Sequence

from .tools import Code

INDENT = "    "
_WIDTH = 88

#: What comes before a value, such as ``name=``, and the value.
Argument = tuple[str, object]


def string(text: str) -> Code:
    quote = "'" if text.count('"') > text.count("'") else '"'
    body = "".join(repr(c)[1:-1] if c == "\\" or not c.isprintable() else c for c in text)
    return Code(quote + body.replace(quote, "\\" + quote) + quote)


def call(head: str, arguments: Sequence[Argument], depth: int) -> str:
    """A call as one line, as three, or with a line for each argument."""
    outer, inner = INDENT * depth, INDENT * (depth + 1)
    together = ", ".join(before + _value(value) for before, value in arguments)
    if fits(line := f"{outer}{head}({together})"):
        return line
    if fits(inner + together):
        return f"{outer}{head}(\n{inner}{together}\n{outer})"
    lines = (_argument(before, value, depth + 1) for before, value in arguments)
    return "\n".join([f"{outer}{head}(", *lines, f"{outer})"])


def _argument(before: str, value: object, depth: int) -> str:
    indent = INDENT * depth
    if fits(line := f"{indent}{before}{_value(value)},"):
        return line
    if isinstance(value, dict):
        items = (_argument(f"{string(key)}: ", item, depth + 1) for key, item in value.items())
        return "\n".join([f"{indent}{before}{{", *items, f"{indent}}},"])
    if type(value) is not str:
        return line
    room = _WIDTH - len(indent + INDENT) - _width(string(value)) + len(value)
    pieces = textwrap.wrap(value, max(room, _WIDTH // 3), drop_whitespace=False)
    lines = (indent + INDENT + string(piece) for piece in pieces)
    return "\n".join([f"{indent}{before}(", *lines, f"{indent}),"])


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{string(key)}: {_value(v)}" for key, v in value.items()) + "}"
    if isinstance(value, Code):
        return value
    return string(value) if isinstance(value, str) else repr(value)


def fits(line: str) -> bool:
    return _width(line) <= _WIDTH


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
