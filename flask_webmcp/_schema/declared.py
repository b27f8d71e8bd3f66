"""Enforce the rules that only the JSON Schema states, as those in a ``WithJsonSchema``.

Pydantic shows such rules and does not check them. The schemas that hold them are marked, and
``coercion`` asks here about each value that it reads against one.
"""

from __future__ import annotations

import operator
from functools import lru_cache
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from .._protocol import Json

#: The key that marks such a schema. Agents are not shown it.
DECLARED = "x-webmcp-declared"

_BOUNDS = {
    "minimum": (operator.ge, "Give a value greater than or equal to {}."),
    "maximum": (operator.le, "Give a value less than or equal to {}."),
    "exclusiveMinimum": (operator.gt, "Give a value greater than {}."),
    "exclusiveMaximum": (operator.lt, "Give a value less than {}."),
}
_LENGTHS: dict[type, tuple[str, str, str]] = {
    str: ("minLength", "maxLength", "characters"),
    list: ("minItems", "maxItems", "items"),
    dict: ("minProperties", "maxProperties", "items"),
}


def fault(value: Any, schema: Json) -> str | None:
    """Return a message if the value breaks a choice, a bound, a length or a pattern."""
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    if choices is not None and value not in choices:
        return f"Give {' or '.join(map(repr, choices))}."
    # A number may be declared as a string, and pydantic would then take true for 1.
    if isinstance(value, bool) and schema.get("type") == "string":
        return "Give a string."
    if type(value) in (int, float):
        for keyword, (is_within, message) in _BOUNDS.items():
            if keyword in schema and not is_within(value, schema[keyword]):
                return message.format(schema[keyword])
    if type(value) in _LENGTHS:
        shortest, longest, unit = _LENGTHS[type(value)]
        if len(value) < schema.get(shortest, 0):
            return f"Give at least {schema[shortest]} {unit}."
        if len(value) > schema.get(longest, len(value)):
            return f"Give at most {schema[longest]} {unit}."
    if isinstance(value, str) and "pattern" in schema:
        matcher = _matcher(schema["pattern"])
        if matcher is not None and not matcher.isinstance_python(value):
            return f"Give text that matches '{schema['pattern']}'."
    return None


@lru_cache(256)
def _matcher(pattern: str) -> SchemaValidator | None:
    """Compile with pydantic's engine, which takes linear time whatever the agent sends.

    It has no look-around, so such a pattern is left to the app's own validator.
    """
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern))
    except SchemaError:
        return None
