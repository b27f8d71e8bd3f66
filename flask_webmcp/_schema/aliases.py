"""Give each field one name, under which it is shown, read, echoed and sent on to a view.

That name is the one that the model reads. Pydantic would write a field under its serialization
alias, and would show a field that has an ``AliasPath`` under a name that it does not read.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable
from typing import Any

from .._protocol import Json
from .json_schema import DECLARED, walk
from .messages import Path
from .pydantic_core import Node, fields_of


class Aliases:
    """The names of the fields of one input.

    Pydantic can only write flat names. A field at a nested path is therefore renamed to a random
    placeholder, and is moved to its path in the finished schema or value.
    """

    def __init__(self) -> None:
        self._paths: dict[str, Path] = {}

    def rename(self, node: Node, config: Node) -> None:
        """Set both aliases of each field in a node of a core schema."""
        for name, field in fields_of(node).items():
            path = _path_read_from(name, field.get("validation_alias"), config)
            if any(isinstance(part, int) and part < 0 for part in path):
                raise TypeError(
                    f"The field {name!r} has an AliasPath with a negative index, which a schema"
                    " cannot describe. Give its model 'validate_by_name=True'."
                )
            alias = path[0]
            if len(path) > 1:
                alias = secrets.token_hex(16)
                self._paths[alias] = path
            field["validation_alias"] = field["serialization_alias"] = alias

    def nest_properties(self, schema: Json) -> None:
        """Move the placeholders in a JSON Schema to their paths."""
        for _, inner in walk(schema) if self._paths else ():
            properties, required = inner.get("properties", {}), inner.get("required", ())
            if any(name in self._paths for name in properties):
                members = {name: (member, name in required) for name, member in properties.items()}
                inner.update(self._nest(members, _schema_around)[0])

    def nest_values(self, value: Any) -> Any:
        """Move the placeholders in serialized input to their paths."""
        if not self._paths or not isinstance(value, dict | list) or not value:
            return value
        if isinstance(value, list):
            return [self.nest_values(item) for item in value]
        members = {name: self.nest_values(item) for name, item in value.items()}
        return self._nest(members, _value_around)

    def _nest(self, members: Json, around: Callable[[dict[Any, Any]], Any]) -> Any:
        by_path = {self._paths.get(name, (name,)): member for name, member in members.items()}
        return _tree(by_path, around)


def _path_read_from(name: str, alias: Any, config: Node) -> Path:
    """Return where the model looks for a field. A flat name is preferred, if it reads one."""
    if alias is None or not config.get("validate_by_alias", True):
        return (name,)
    if isinstance(alias, str):
        return (alias,)
    choices = alias if isinstance(alias[0], list) else []
    for choice in choices:
        if len(choice) == 1:
            return tuple(choice)
    if config.get("validate_by_name"):
        return (name,)
    return tuple(choices[0] if choices else alias)


def _tree(by_path: dict[Path, Any], around: Callable[[dict[Any, Any]], Any]) -> Any:
    """Group members by the first step of their paths. ``around`` joins the groups of one level."""
    if () in by_path:
        # Any other path here leads into this member, which therefore holds those values already.
        return by_path[()]
    groups: dict[str | int, dict[Path, Any]] = {}
    for path, member in by_path.items():
        groups.setdefault(path[0], {})[path[1:]] = member
    return around({step: _tree(group, around) for step, group in groups.items()})


def _value_around(members: dict[Any, Any]) -> Any:
    if all(isinstance(step, int) for step in members):
        return [members.get(index) for index in range(max(members) + 1)]
    return members


def _schema_around(members: dict[Any, tuple[Json, bool]]) -> tuple[Json, bool]:
    """Join pairs of a schema and whether its value is required into one such pair."""
    schemas = {step: schema for step, (schema, _) in members.items()}
    required = [step for step, (_, is_required) in members.items() if is_required]
    schema: Json
    if all(isinstance(step, int) for step in members):
        items = [schemas.get(index, {}) for index in range(max(members) + 1)]
        lengths = {"minItems": max(required, default=-1) + 1, "maxItems": len(items)}
        schema = {"type": "array", "prefixItems": items, **lengths, DECLARED: True}
    else:
        schema = {"type": "object", "properties": schemas}
        schema |= {"required": required} if required else {}
    return schema, bool(required)
