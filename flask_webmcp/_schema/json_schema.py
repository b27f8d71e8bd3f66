"""Find one's way around a JSON Schema, and check a value against one."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import SchemaError, SchemaValidator, core_schema

from .._protocol import Json

JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}

_ANYTHING: Json = {}

#: Marks a schema whose rules pydantic shows and does not check, as those in a ``WithJsonSchema``.
#: ``coercion`` asks :func:`fault` about each value that it reads against one. Agents never see it.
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


def definition_name(schema: Json) -> str:
    """Return the name in ``$defs`` that the schema's ``$ref`` points at."""
    return str(schema["$ref"].rpartition("/")[2])


def walk(schema: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Yield the schema and each schema inside it, with the names of the properties that lead there.

    A schema is yielded before its contents are looked at, so the caller may change it.
    """
    yield path, schema
    for name, member in schema.get("properties", {}).items():
        if isinstance(member, dict):
            yield from walk(member, (*path, name))
    others = [schema.get("items"), schema.get("additionalProperties"), schema.get("propertyNames")]
    for keyword in ("anyOf", "oneOf", "prefixItems"):
        others += schema.get(keyword, ())
    for keyword in ("patternProperties", "$defs"):
        others += schema.get(keyword, {}).values()
    for other in others:
        if isinstance(other, dict):
            yield from walk(other, path)


class Union(NamedTuple):
    """What is known of a schema's alternatives. A schema that is no union has one."""

    schema: Json
    #: Every alternative but ``null``, with nested unions flattened and references resolved.
    branches: list[Json]
    #: For each Python type that JSON has, the branches that take it as it is.
    by_type: dict[type, list[Json]]


class Definitions:
    """The ``$defs`` of one full schema, and its unions, each of which is worked out once."""

    def __init__(self, schema: Json) -> None:
        self._by_name = schema.get("$defs", {})
        self._unions: dict[int, Union] = {}
        self._list_schemas: dict[int, Json] = {}

    def resolve(self, schema: Any) -> Json:
        """Follow references. In place of a missing schema, return one that allows anything."""
        while isinstance(schema, dict) and "$ref" in schema:
            schema = self._by_name[definition_name(schema)]
        return schema if isinstance(schema, dict) else _ANYTHING

    def union(self, schema: Any) -> Union:
        schema = self.resolve(schema)
        if id(schema) not in self._unions:
            flat = self._flatten(schema)
            branches = [branch for branch in flat if branch.get("type") != "null"]
            by_type = {
                kind: [branch for branch in flat if _takes(branch, kind)] for kind in JSON_TYPES
            }
            # The entry holds the schema, so that no other can come to have its id.
            self._unions[id(schema)] = Union(schema, branches, by_type)
        return self._unions[id(schema)]

    def _flatten(self, schema: Json) -> list[Json]:
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return [branch for option in options for branch in self._flatten(self.resolve(option))]
        return [schema]

    def list_schema(self, union: Union) -> Json:
        """Return one schema for all of the union's lists, so that a list is read only once."""
        if id(union.schema) not in self._list_schemas:
            lists = union.by_type[list]
            items = [branch.get("items", _ANYTHING) for branch in lists] or [_ANYTHING]
            merged = lists[0] if len(lists) == 1 else {"items": {"anyOf": items}}
            self._list_schemas[id(union.schema)] = merged
        return self._list_schemas[id(union.schema)]

    def misfit(self, value: Json, branch: Json) -> tuple[int, int, int]:
        """Rank a branch by wrong choices, then by unknown and missing keys, then by wrong types.

        Only one level of the object is compared, so that the time stays linear.
        """
        known = branch.get("properties")
        wrong_choices = wrong_types = 0
        wrong_keys = len(set(branch.get("required", ())).difference(value))
        for name, item in value.items():
            if known is not None and name not in known:
                wrong_keys += 1
                continue
            member = self.union(known[name] if known else branch.get("additionalProperties"))
            options = [*member.branches, *member.by_type[type(None)]]
            wrong_choices += not any(_is_choice(item, option) for option in options)
            wrong_types += not member.by_type[type(item)]
        return wrong_choices, wrong_keys, wrong_types


def fits(value: Any, branch: Json) -> bool:
    """Return whether the value has the branch's type, and is among its choices if it has any."""
    return _takes(branch, type(value)) and _is_choice(value, branch)


def _takes(branch: Json, kind: type) -> bool:
    name = branch.get("type")
    return name is None or name == JSON_TYPES[kind] or (kind is int and name == "number")


def _is_choice(value: Any, schema: Json) -> bool:
    return bool(value == schema.get("const", value) and value in schema.get("enum", [value]))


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
