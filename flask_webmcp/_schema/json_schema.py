"""Turn pydantic's JSON Schema into the plain kind that model APIs accept."""

from __future__ import annotations

import math
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, JsonSchemaWarningKind
from pydantic_core import core_schema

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
_ANY_TYPE = ["string", "number", "boolean", "object", "array"]


class Generator(GenerateJsonSchema):
    ignored_warning_kinds: set[JsonSchemaWarningKind] = {  # noqa: RUF012
        "skipped-choice",
        "non-serializable-default",
    }

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generator_schema(self, schema: core_schema.GeneratorSchema) -> JsonSchemaValue:
        """An iterator is validated only as it is used up, so it cannot be checked beforehand."""
        return self.handle_invalid_for_json_schema(schema, "an iterator. Annotate it as a list")

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        """A number. The format tells the reader to keep the digits of one sent as text."""
        either = super().decimal_schema(schema)
        return {**either["anyOf"][0], "format": "decimal"}


def definition_name(schema: Json) -> str:
    return str(schema["$ref"].rpartition("/")[2])


def plain(schema: Json) -> Json:
    """Inline references, drop ``null`` and generated titles, and close every object."""
    simplifier = _Simplifier(schema.get("$defs", {}))
    root = simplifier.simplify({key: value for key, value in schema.items() if key != "$defs"}, ())
    for key in ("title", "description"):
        root.pop(key, None)
    kept: Json = {}
    while pending := sorted(simplifier.recursive - kept.keys()):
        for name in pending:
            kept[name] = simplifier.simplify({"$ref": f"#/$defs/{name}"}, ())
    return {**root, "$defs": kept} if kept else root


class _Simplifier:
    def __init__(self, definitions: Json) -> None:
        self.definitions = definitions
        self.recursive: set[str] = set()

    def simplify(self, schema: Any, within: tuple[str, ...]) -> Json:
        if not isinstance(schema, dict):
            return {"type": _ANY_TYPE}
        return self._simplify(schema, within)

    def _simplify(self, schema: Json, within: tuple[str, ...]) -> Json:
        # JSON cannot say that a default or a bound is infinite.
        schema = {k: v for k, v in schema.items() if type(v) is not float or math.isfinite(v)}
        if schema.get("default", ...) is None:
            del schema["default"]
        if "$ref" in schema:
            return self._inline(schema, within)
        if "anyOf" in schema or "oneOf" in schema:
            return self._choose(schema, within)

        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        if "enum" in schema:
            schema["enum"] = [value for value in schema["enum"] if value is not None] or [None]
            kinds = sorted({JSON_TYPES[type(value)] for value in schema["enum"]})
            schema["type"] = kinds[0] if len(kinds) == 1 else kinds
        if schema.get("format") == "decimal":
            del schema["format"]
            if isinstance(schema.get("default"), str):
                schema["default"] = float(schema["default"])
        schema.setdefault("type", _ANY_TYPE)
        self._descend(schema, within)
        return schema

    def _inline(self, schema: Json, within: tuple[str, ...]) -> Json:
        name = definition_name(schema)
        target = {key: value for key, value in self.definitions[name].items() if key != "title"}
        if name in within:
            self.recursive.add(name)
            return {**schema, "type": target["type"]} if "type" in target else schema
        del schema["$ref"]
        return self.simplify({**target, **schema}, (*within, name))

    def _choose(self, schema: Json, within: tuple[str, ...]) -> Json:
        schema.pop("discriminator", None)
        branches = schema.pop("anyOf", None) or schema.pop("oneOf")
        branches = [branch for branch in branches if branch.get("type") != "null"]
        if len(branches) == 1:
            return self.simplify({**branches[0], **schema}, within)
        branches = [self.simplify(branch, within) for branch in branches]
        kinds: dict[str, None] = {}
        for branch in branches:
            kind = branch.get("type", _ANY_TYPE)
            kinds |= dict.fromkeys([kind] if isinstance(kind, str) else kind)
        kind = next(iter(kinds)) if len(kinds) == 1 else list(kinds)
        return {"type": kind, "anyOf": branches, **schema}

    def _descend(self, schema: Json, within: tuple[str, ...]) -> None:
        if "properties" in schema:
            schema["properties"] = {
                name: self.simplify(value, within) for name, value in schema["properties"].items()
            }
            schema.setdefault("additionalProperties", False)
        if "patternProperties" in schema:
            ((pattern, values),) = schema.pop("patternProperties").items()
            schema["additionalProperties"] = values
            schema["propertyNames"] = {**schema.get("propertyNames", {}), "pattern": pattern}
        if "propertyNames" in schema:
            schema["propertyNames"] = {"type": "string", **schema["propertyNames"]}
        if "prefixItems" in schema:
            schema.setdefault("items", {"anyOf": schema["prefixItems"]})
            schema["prefixItems"] = [self.simplify(item, within) for item in schema["prefixItems"]]
        for key in ("items", "additionalProperties", "propertyNames", "contentSchema"):
            if isinstance(schema.get(key), dict):
                schema[key] = self.simplify(schema[key], within)
