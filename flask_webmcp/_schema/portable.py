"""Turn the full JSON Schema into the one that agents are shown.

Model APIs accept only a part of JSON Schema, and Gemini's accepts the least. Each rule is restated
in keywords that all of them know, where that allows no input that would then be refused. A rule
that cannot be restated is kept, and ``flask webmcp check`` reports it.
"""

from __future__ import annotations

import math
import re
from copy import deepcopy
from typing import Any

from .._protocol import Json
from .generator import OFFSET
from .json_schema import DECLARED, JSON_TYPES, definition_name

_NOT_SHOWN = {DECLARED, "discriminator", "deprecated", "readOnly", "writeOnly"}
#: Pydantic writes a bound on a union under its own name.
_BOUND_NAMES = {
    "ge": "minimum",
    "le": "maximum",
    "gt": "exclusiveMinimum",
    "lt": "exclusiveMaximum",
}
#: The keywords that describe a union as a whole. Any other is a rule, and goes into each branch.
_NOTES = {"title", "description", "default", "examples"}

# Every schema needs a type and every array needs items, so "anything" has to be spelt out.
_NO_ARRAY = [{"type": kind} for kind in ("string", "number", "boolean", "object")]
_ANYTHING = {"anyOf": [*_NO_ARRAY, {"type": "array", "items": {"anyOf": _NO_ARRAY}}]}

_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?"
_OFFSET = "(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])?"

#: An escape, a character class or a single character.
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)
#: Inline flags and back-references, whose meaning would change inside another group.
_FIXED_IN_PLACE = re.compile(r"\(\?[a-zA-Z-]+\)|\\[1-9]")


def portable(schema: Json) -> Json:
    """Return a copy with references inlined, no ``null``, and no room for unknown properties."""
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
    """In each method, ``within`` names the definitions that are being inlined around the schema."""

    def __init__(self, definitions: Json) -> None:
        self.definitions = definitions
        #: The definitions that contain themselves, and so cannot be inlined everywhere.
        self.recursive: set[str] = set()

    def simplify(self, original: Any, within: tuple[str, ...]) -> Json:
        schema = _shown_keywords(original) if isinstance(original, dict) else {}
        if "$ref" in schema:
            return self._inline(schema, within)
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        if branches := _take_branches(schema):
            return self._union(schema, branches, within)

        if "type" not in schema:
            return deepcopy(_ANYTHING) | schema
        if schema["type"] in ("integer", "number"):
            _simplify_number(schema)
        elif schema["type"] == "string":
            _simplify_string(schema)
        elif schema["type"] == "array":
            self._simplify_array(schema, within)
        elif schema["type"] == "object":
            self._simplify_object(schema, within)
        return schema

    def _inline(self, schema: Json, within: tuple[str, ...]) -> Json:
        name = definition_name(schema)
        if name in within:
            self.recursive.add(name)
            return schema
        del schema["$ref"]
        target = {key: value for key, value in self.definitions[name].items() if key != "title"}
        return self.simplify(target | schema, (*within, name))

    def _union(self, schema: Json, branches: list[Json], within: tuple[str, ...]) -> Json:
        branches = [branch for branch in branches if branch.get("type") != "null"] or branches
        if len(branches) == 1:
            return self.simplify(branches[0] | schema, within)
        notes = {key: value for key, value in schema.items() if key in _NOTES}
        rules = {key: value for key, value in schema.items() if key not in _NOTES}
        return _any_of([self.simplify(branch | rules, within) for branch in branches]) | notes

    def _simplify_array(self, schema: Json, within: tuple[str, ...]) -> None:
        # A set takes repeated items, which matters only if it would end up too short.
        if schema.get("minItems", 0) <= 1:
            schema.pop("uniqueItems", None)
        first = [self.simplify(item, within) for item in schema.pop("prefixItems", ())]
        if first and "items" not in schema:
            schema["items"] = deepcopy(_any_of(first))
        else:
            schema["items"] = self.simplify(schema.get("items"), within)
        if any(item != schema["items"] for item in first):
            schema["prefixItems"] = first

    def _simplify_object(self, schema: Json, within: tuple[str, ...]) -> None:
        for pattern, values in schema.pop("patternProperties", {}).items():
            schema["additionalProperties"] = values
            schema["propertyNames"] = {**schema.get("propertyNames", {}), "pattern": pattern}
        if "propertyNames" in schema:
            self._simplify_keys(schema, within)
        if "properties" in schema:
            schema["properties"] = {
                name: self.simplify(member, within) for name, member in schema["properties"].items()
            }
            schema.setdefault("additionalProperties", False)
        if isinstance(values := schema.get("additionalProperties"), dict):
            schema["additionalProperties"] = self.simplify(values, within)

    def _simplify_keys(self, schema: Json, within: tuple[str, ...]) -> None:
        """Show a dict whose keys are an enum as an object with one optional property for each."""
        keys = schema.pop("propertyNames")
        if "$ref" in keys:
            keys = self.definitions[definition_name(keys)]
        if names := [keys["const"]] if "const" in keys else keys.get("enum"):
            values = schema.pop("additionalProperties", True)
            schema["properties"] = dict.fromkeys(map(str, names), values)
        else:
            schema["propertyNames"] = self.simplify(keys | {"type": "string"}, within)


def _shown_keywords(schema: Json) -> Json:
    shown = {}
    for key, value in schema.items():
        # JSON cannot say that a default or a bound is infinite.
        is_infinite = type(value) is float and not math.isfinite(value)
        if not (key in _NOT_SHOWN or is_infinite or (key == "default" and value is None)):
            shown[_BOUND_NAMES.get(key, key)] = value
    return shown


def _take_branches(schema: Json) -> list[Json]:
    """Remove and return the alternatives of a schema that allows several types."""
    if branches := schema.pop("anyOf", None) or schema.pop("oneOf", None):
        return list(branches)
    if "enum" in schema:
        by_type: dict[str, list[Any]] = {}
        for value in schema["enum"]:
            by_type.setdefault(JSON_TYPES[type(value)], []).append(value)
        schema.pop("type", None)
        if len(by_type) > 1:
            del schema["enum"]
            return [{"type": kind, "enum": values} for kind, values in by_type.items()]
        schema["type"] = next(iter(by_type), "string")
    if isinstance(schema.get("type"), list):
        return [{"type": kind} for kind in schema.pop("type")]
    return []


def _any_of(branches: list[Json]) -> Json:
    """Join simplified schemas into one flat union with no repeats."""
    distinct: list[Json] = []
    for branch in branches:
        for option in branch["anyOf"] if branch.keys() == {"anyOf"} else [branch]:
            if option not in distinct:
                distinct.append(option)
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _simplify_number(schema: Json) -> None:
    is_integer = schema["type"] == "integer"
    if schema.get("format") == "decimal":
        del schema["format"]
        if isinstance(schema.get("default"), str):
            schema["default"] = float(schema["default"])
    # Gemini has no exclusive bounds. The nearest number inside the bound says the same.
    if (bound := schema.pop("exclusiveMinimum", None)) is not None:
        nearest = math.floor(bound) + 1 if is_integer else math.nextafter(bound, math.inf)
        schema["minimum"] = max(nearest, schema.get("minimum", nearest))
    if (bound := schema.pop("exclusiveMaximum", None)) is not None:
        nearest = math.ceil(bound) - 1 if is_integer else math.nextafter(bound, -math.inf)
        schema["maximum"] = min(nearest, schema.get("maximum", nearest))
    # Its enums hold only strings. Integers with no gaps between them are a range.
    choices = set(schema.get("enum", ()))
    if is_integer and choices and len(choices) == max(choices) - min(choices) + 1:
        del schema["enum"]
        schema.update(minimum=min(choices), maximum=max(choices))


def _simplify_string(schema: Json) -> None:
    # The formats "time" and "date-time" demand an offset, so they fit only a type that does too.
    if offset := schema.pop(OFFSET, None):
        with_date = schema.pop("format", None) == "date-time"
        pattern = time_pattern(with_date=with_date, with_offset=offset == "optional")
        schema.setdefault("pattern", pattern)
    if "pattern" in schema:
        schema["pattern"] = anchored(schema["pattern"])


def time_pattern(*, with_date: bool, with_offset: bool) -> str:
    """Return a pattern for an ISO 8601 time, in which an offset is optional or is not allowed."""
    return f"^{_DATE + 'T' if with_date else ''}{_TIME}{_OFFSET if with_offset else ''}$"


def anchored(pattern: str) -> str:
    """Return a pattern from ``^`` to ``$`` that matches the same single lines as this one."""
    if _FIXED_IN_PLACE.search(pattern):
        return pattern
    whole = [_whole_line(tokens) for tokens in _alternatives(pattern)]
    return f"^{whole[0]}$" if len(whole) == 1 else f"^({'|'.join(whole)})$"


def _alternatives(pattern: str) -> list[list[str]]:
    """Split the pattern's tokens at each ``|`` that is outside all groups."""
    alternatives: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(pattern):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token == "|" and depth == 0:
            alternatives.append([])
        else:
            alternatives[-1].append(token)
    return alternatives


def _whole_line(tokens: list[str]) -> str:
    """Drop the anchor at each end, or put ``.*`` there if there is none."""
    tokens = tokens[1:] if tokens[:1] in (["^"], [r"\A"]) else [".*", *tokens]
    tokens = tokens[:-1] if tokens[-1:] in (["$"], [r"\z"], [r"\Z"]) else [*tokens, ".*"]
    return "".join(tokens)
