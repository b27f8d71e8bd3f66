"""Read values as agents really send them, and refuse what pydantic would have to guess at.

Pydantic's lax mode takes ``true`` for 1 and a number for a date, ignores unknown keys, and refuses
``"2"`` for ``Literal[2]``. This pass walks the input beside its schema and settles those first.
"""

from __future__ import annotations

import math
import re
from typing import Any

from pydantic_core import from_json

from .._envelope import Json
from . import messages
from .json_schema import JSON_TYPES, definition_name
from .messages import Path

MAX_DEPTH = 32

_NUMBER = re.compile(r"[+-]?(\d{1,300}(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_FORMATS = {
    "date": re.compile(r"\d{4}-\d\d-\d\d"),
    "date-time": re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d"),
    "time": re.compile(r"\d\d:\d\d"),
    "duration": re.compile(r"[+-]?P"),
}


class Coercion:
    """One pass over one input. What it refuses is in ``problems`` afterwards."""

    __slots__ = ("definitions", "problems")

    def __init__(self, definitions: Json) -> None:
        self.definitions = definitions
        self.problems: dict[Path, str] = {}

    def read(self, value: Any, schema: Any, path: Path) -> Any:
        if len(path) > MAX_DEPTH:
            return self._refuse(path[:1], f"Give a value nested at most {MAX_DEPTH} deep.")
        if isinstance(value, float) and not math.isfinite(value):
            return self._refuse(path, "Give a finite number.")
        schema = self._resolve(schema)
        kind = schema.get("type")
        if kind == "string":
            return self._text(value, schema, path) if "format" in schema else value
        if kind in ("integer", "number"):
            return self._number(value, schema, path)
        if kind == "boolean":
            text = value.strip().lower() if isinstance(value, str) else None
            return text == "true" if text in ("true", "false") else value
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            return self._either(value, branches, path)

        if kind in ("object", "array") and isinstance(value, str):
            value = _unpacked(value)
        if isinstance(value, dict):
            return self._object(value, schema, path)
        if isinstance(value, list):
            first, rest = schema.get("prefixItems", ()), schema.get("items", {})
            return [
                self.read(item, first[index] if index < len(first) else rest, (*path, index))
                for index, item in enumerate(value)
            ]
        return value

    def _refuse(self, path: Path, message: str) -> None:
        self.problems.setdefault(path, message)

    def _resolve(self, schema: Any) -> Json:
        if not isinstance(schema, dict):
            return {}
        return (
            self._resolve(self.definitions[definition_name(schema)]) if "$ref" in schema else schema
        )

    def _text(self, value: Any, schema: Json, path: Path) -> Any:
        start = _FORMATS.get(schema["format"])
        if start is None:
            return value
        if isinstance(value, str) and start.match(value := value.strip()):
            return value
        return self._refuse(path, messages.FORMATS[schema["format"]])

    def _number(self, value: Any, schema: Json, path: Path) -> Any:
        if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip()):
            if schema.get("format") == "decimal":
                return text
            whole, _, fraction = text.partition(".")
            exact = whole.lstrip("+-").isdigit() and not fraction.strip("0")
            value = int(whole) if exact else float(text)
        if type(value) is int:
            return value
        if type(value) is not float or not math.isfinite(value):
            return self._refuse(path, messages.FORMATS[schema["type"]])
        return int(value) if schema["type"] == "integer" and value.is_integer() else value

    def _object(self, value: Json, schema: Json, path: Path) -> Json:
        known = schema.get("properties", {})
        others = schema.get("additionalProperties", "properties" not in schema)
        for patterned in schema.get("patternProperties", {}).values():
            others = patterned
        read = {}
        for name, item in value.items():
            if name in known:
                if item is not None or not self._means_default(name, schema):
                    read[name] = self.read(item, known[name], (*path, name))
            elif others is not False:
                read[name] = self.read(item, others, (*path, name))
            elif len(self.problems) <= messages.MAX_PROBLEMS:
                self._refuse((*path, name), messages.unknown(name, list(known)))
        return read

    def _means_default(self, name: str, schema: Json) -> bool:
        """Whether ``null`` stands for "not given". Where it is the default, it is kept as given."""
        field = schema["properties"][name]
        nullable = {"type": "null"} in field.get("anyOf", ())
        if nullable and field.get("default", ...) is None:
            return False
        return name not in schema.get("required", ())

    def _either(self, value: Any, branches: list[Json], path: Path) -> Any:
        branches = self._flatten(branches)
        if value is None and any(branch.get("type", "null") == "null" for branch in branches):
            return None
        branches = [branch for branch in branches if branch.get("type") != "null"]
        if len(branches) == 1:
            return self.read(value, branches[0], path)
        if isinstance(value, str) and not _of_kind(value, branches):
            value = _unpacked(value)
        fitting = _of_kind(value, branches)
        if isinstance(value, dict) and fitting:
            misfit = [self._misfit(value, branch) for branch in fitting]
            return self.read(value, fitting[misfit.index(min(misfit))], path)
        if isinstance(value, list):
            items = {"anyOf": [branch.get("items", {}) for branch in fitting]}
            return self.read(value, fitting[0] if len(fitting) == 1 else {"items": items}, path)

        refusals: list[str] = []
        for branch in [*fitting, *branches]:
            attempt = Coercion(self.definitions)
            read = attempt.read(value, branch, path)
            if not attempt.problems and _of_kind(read, [branch]) and _is_choice(read, branch):
                return read
            refusals.extend(attempt.problems.values())
        return self._refuse(path, messages.either(refusals)) if refusals else value

    def _flatten(self, branches: list[Any]) -> list[Json]:
        flat = []
        for branch in map(self._resolve, branches):
            nested = branch.get("anyOf") or branch.get("oneOf")
            flat.extend(self._flatten(nested) if nested else [branch])
        return flat

    def _misfit(self, value: Json, branch: Json) -> tuple[int, int, int]:
        """How badly an object fits a branch, judged one level deep so that time stays linear."""
        known = branch.get("properties", dict.fromkeys(value, branch.get("additionalProperties")))
        given = [(value[name], self._flatten([known[name]])) for name in value if name in known]
        return (
            sum(not any(_is_choice(item, kind) for kind in kinds) for item, kinds in given),
            len(value) - len(given) + sum(name not in value for name in branch.get("required", ())),
            sum(not _of_kind(item, kinds) for item, kinds in given),
        )


def _of_kind(value: Any, branches: list[Json]) -> list[Json]:
    kind = JSON_TYPES[type(value)]
    kinds = (kind, "number") if kind == "integer" else (kind,)
    return [branch for branch in branches if branch.get("type", kind) in kinds]


def _is_choice(value: Any, schema: Json) -> bool:
    return bool(value == schema.get("const", value) and value in schema.get("enum", [value]))


def _unpacked(text: str) -> Any:
    """The object or list that ``text`` holds as JSON, or else the text."""
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError:
        return text
    return value if isinstance(value, dict | list) else text
