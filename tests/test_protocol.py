"""The browser code is checked against the same types as the server.

After a change to ``_protocol``, write them again with ``python -m tests.test_protocol``.
"""

import json
import types
from pathlib import Path
from typing import (
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from flask_webmcp import _protocol

DECLARATIONS = Path(__file__).with_name("protocol.d.ts")
SIMPLE = {str: "string", bool: "boolean", int: "number", Any: "any", types.NoneType: "null"}
UNIONS = (types.UnionType, Union)


def typescript(hint):
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is _protocol.Problem:
        return "Problem"
    if origin is None:
        return SIMPLE.get(hint) or hint.__name__
    if origin is list and get_origin(arguments[0]) in UNIONS:
        return f"({typescript(arguments[0])})[]"
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    shapes = {list: "{}[]", tuple: "[{}, {}]", dict: "Record<{}, {}>"}
    shapes |= dict.fromkeys(UNIONS, "{} | {}")
    return shapes.get(origin, "{}").format(*map(typescript, arguments))


def declarations():
    lines = ["// Written from flask_webmcp/_protocol.py by `python -m tests.test_protocol`.", ""]
    lines.append(f"type Effect = {typescript(_protocol.Effect)};")
    lines.append(f"type Problem = {' | '.join(map(json.dumps, get_args(_protocol.Problem)))};")
    for kind in filter(is_typeddict, vars(_protocol).values()):
        lines += ["", f"interface {kind.__name__} {{"]
        for name, hint in get_type_hints(kind, include_extras=True).items():
            origin = get_origin(hint)
            is_required = origin is Required or (kind.__total__ and origin is not NotRequired)
            lines.append(f"  {name}{'' if is_required else '?'}: {typescript(hint)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def test_the_declarations_are_those_of_the_server():
    assert DECLARATIONS.read_text("utf-8") == declarations()


if __name__ == "__main__":
    DECLARATIONS.write_text(declarations(), "utf-8")
