"""Helpers for finding one's way around a JSON Schema."""

from __future__ import annotations

from collections.abc import Iterator

from .._envelope import Json

JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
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
