"""Write the JSON Schema of a tool's answer from the type that it returns.

It says what an answer may hold, and demands only a status. A failure has no data, a long answer is
cut, and ``returns`` leaves out what a page withholds.
"""

from __future__ import annotations

from typing import Any

from pydantic import TypeAdapter

from .._protocol import Json
from .json_schema import definition_name

#: A schema with more parts than this would crowd the page's other tools out.
_MAX_PARTS = 300
_KEPT = ("type", "description", "enum", "const", "format")


def answer_schema(adapter: TypeAdapter[Any]) -> Json | None:
    """Return the schema of the envelope, or ``None`` if the type says nothing of use."""
    try:
        full = adapter.json_schema(mode="serialization")
        data = _Outliner(full.get("$defs", {})).outline(full, ())
    except Exception:
        # Some types can be written as JSON and not described, and the tool works without this.
        return None
    if not data or data.get("type") == "null":
        return None
    properties = {"status": {"type": "string"}, "data": data}
    return {"type": "object", "properties": properties, "required": ["status"]}


class _Outliner:
    """Keeps the names, types and descriptions of a schema, with its references inlined."""

    def __init__(self, definitions: Json) -> None:
        self._definitions = definitions
        self._parts = 0

    def outline(self, schema: Any, within: tuple[str, ...]) -> Json:
        """:param within: The definitions that are being inlined around the schema."""
        if not isinstance(schema, dict):
            return {}
        self._parts += 1
        if self._parts > _MAX_PARTS:
            raise ValueError("The schema is too large.")
        kept = {key: schema[key] for key in _KEPT if key in schema}
        if "$ref" in schema:
            name = definition_name(schema)
            inner = {} if name in within else self.outline(self._definitions[name], (*within, name))
            return inner | kept
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            outlines = [self.outline(branch, within) for branch in branches]
            return kept | ({"anyOf": outlines} if all(outlines) else {})
        if "properties" in schema:
            # A model's docstring is written for its developers.
            kept.pop("description", None)
            fields = schema["properties"].items()
            kept["properties"] = {name: self.outline(field, within) for name, field in fields}
        for key in ("items", "additionalProperties"):
            if "prefixItems" not in schema and (inner := self.outline(schema.get(key), within)):
                kept[key] = inner
        return kept
