"""Validators and serializers that are built from a changed copy of a type's core schema.

A core schema is the tree of dicts in which pydantic describes a type to its Rust core. Changing a
copy lets us alter how an app's models are read and written without touching the models.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic.json_schema import SkipJsonSchema, WithJsonSchema
from pydantic_core import SchemaSerializer, SchemaValidator
from pydantic_core.core_schema import no_info_wrap_validator_function

#: One dict of a core schema.
Node = dict[str, Any]

#: The keys of a node that hold the app's own values, which are not schemas whatever they look like.
_VALUE_KEYS = {"config", "custom_error_context", "default", "expected", "members", "metadata"}
_COLLECTIONS = {
    *("list", "tuple", "set", "frozenset", "deque"),
    *("dict", "frozendict", "ordered-dict", "counter"),
}
#: The types that pydantic, left to itself, writes in the form in which it reads them.
_SYMMETRIC = {
    *("str", "int", "float", "decimal", "bool", "enum", "literal", "uuid"),
    *("date", "time", "datetime", "timedelta", "model", "dataclass", "typed-dict"),
}


def rewrite(schema: Any, change: Callable[[Node, Node], None], config: Node | None = None) -> Any:
    """Copy a core schema, and call ``change`` with each new node and its model's config."""
    if isinstance(schema, list):
        return [rewrite(item, change, config) for item in schema]
    if type(schema) is tuple:
        return tuple(rewrite(item, change, config) for item in schema)
    if not isinstance(schema, dict):
        return schema
    if not isinstance(schema.get("type"), str):
        # This is no node, but a mapping from the names of fields or of choices to nodes.
        return {name: rewrite(node, change, config) for name, node in schema.items()}
    config = schema.get("config", config)
    node = {
        key: value if key in _VALUE_KEYS else rewrite(value, change, config)
        for key, value in schema.items()
    }
    change(node, config or {})
    return node


def fields_of(node: Node) -> dict[str, Node]:
    """Return the fields that this node lists, by their names in Python. Most nodes list none."""
    if node["type"] == "dataclass-args":
        return {field["name"]: field for field in node["fields"]}
    return node["fields"] if node["type"] in ("model-fields", "typed-dict") else {}


def top_level_fields(schema: Node) -> dict[str, Node]:
    """Return the fields of the model, dataclass or TypedDict that the whole schema describes."""
    definitions = {node["ref"]: node for node in schema.get("definitions", ())}
    node: Node | None = schema
    while node is not None and not fields_of(node):
        node = definitions[node["schema_ref"]] if "schema_ref" in node else node.get("schema")
    return fields_of(node) if node else {}


def json_schema_override(node: Node) -> Any:
    """Return the ``WithJsonSchema`` or ``SkipJsonSchema`` that applies to the node, if any."""
    for method in reversed(node.get("metadata", {}).get("pydantic_js_annotation_functions", ())):
        annotation: Any = getattr(method, "__self__", None)
        is_override = type(annotation) in (WithJsonSchema, SkipJsonSchema)
        if is_override and getattr(annotation, "mode", None) != "serialization":
            return annotation
    return None


def without_defaults(schema: Node) -> Any:
    """Copy the schema, with each field that has a default made a required one."""

    def change(node: Node, config: Node) -> None:
        for field in fields_of(node).values():
            if field["schema"]["type"] == "default":
                field.update(schema=field["schema"]["schema"], required=True)

    return rewrite(schema, change)


def fail_fast_validator(schema: Node) -> SchemaValidator:
    """Build a validator that leaves each list, set or dict at its first faulty item."""

    def change(node: Node, config: Node) -> None:
        if node["type"] in _COLLECTIONS:
            node["fail_fast"] = True

    # By default, a model's own validator would be used in place of the changed copy.
    return SchemaValidator(rewrite(schema, change), _use_prebuilt=False)


def wrapped_validator(
    schema: Node, around_record: Callable[..., Any], around_field: Callable[..., Any]
) -> SchemaValidator:
    """Build a validator that passes each record and each of its fields through a wrap validator.

    :param around_record: Takes the record's class first, which is ``None`` for a plain dict.
    """

    def wrap(node: Node, function: Callable[..., Any]) -> None:
        inner = node.copy()
        node.clear()
        node.update(no_info_wrap_validator_function(function, inner, ref=inner.pop("ref", None)))

    def change(node: Node, config: Node) -> None:
        for field in fields_of(node).values():
            own = field["schema"]
            wrap(own["schema"] if own["type"] == "default" else own, around_field)
        if node["type"] in ("model", "dataclass", "typed-dict", "dict"):
            wrap(node, partial(around_record, node.get("cls")))

    return SchemaValidator(rewrite(schema, change), _use_prebuilt=False)


def echo_serializer(schema: Node) -> SchemaSerializer:
    """Build a serializer for showing input. It heeds the app's serializers, which may hide data."""

    def change(node: Node, config: Node) -> None:
        node.pop("computed_fields", None)

    return SchemaSerializer(rewrite(schema, change), _use_prebuilt=False)


def round_trip_serializer(schema: Node) -> SchemaSerializer:
    """Build a serializer whose output is valid input, however the app writes its models."""

    def change(node: Node, config: Node) -> None:
        for field in fields_of(node).values():
            field["serialization_exclude"] = _is_hidden(field["schema"])
            field.pop("serialization_exclude_if", None)
        if "serialization" in node and _is_symmetric(node):
            del node["serialization"]
        if "config" in node:
            as_numbers = ("ser_json_timedelta", "ser_json_temporal")
            node["config"] = {key: config[key] for key in config if key not in as_numbers}

    return SchemaSerializer(rewrite(schema, change), _use_prebuilt=False)


def _is_hidden(node: Node) -> bool:
    """Return whether a field with this schema is left out of the JSON Schema."""
    override = json_schema_override(node["schema"] if node["type"] == "default" else node)
    return override is not None and getattr(override, "json_schema", None) is None


def _is_symmetric(node: Node) -> bool:
    if json_schema_override(node):
        return False
    if node["type"] in ("default", "nullable", "function-before"):
        return _is_symmetric(node["schema"])
    if node["type"] in ("list", "set", "frozenset") and "items_schema" in node:
        return _is_symmetric(node["items_schema"])
    return node["type"] in _SYMMETRIC
