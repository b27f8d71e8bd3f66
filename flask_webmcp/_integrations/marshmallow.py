"""Describe a marshmallow schema as a type that pydantic can validate.

The type catches what the schema's fields and usual validators would refuse. The view still loads
the request with its own schema, so custom validators apply there.
"""

from __future__ import annotations

import datetime
import decimal
import sys
import uuid
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field

from .._schema.annotations import typed_dict

#: Subclasses come before their bases.
_TYPES: dict[str, Any] = {
    "UUID": uuid.UUID,
    "String": str,
    "Boolean": bool,
    "Integer": int,
    "Decimal": decimal.Decimal,
    "Number": float,
    "TimeDelta": float,
    "Date": datetime.date,
    "Time": datetime.time,
    "DateTime": datetime.datetime,
    "IP": str,
    "IPInterface": str,
    "Mapping": dict[str, Any],
}


def is_schema(value: object) -> bool:
    """Whether this is a schema's class or an instance of one."""
    module = sys.modules.get("marshmallow")
    kind = value if isinstance(value, type) else type(value)
    return module is not None and issubclass(kind, module.Schema)


def input_type(*schemas: Any, within: tuple[type, ...] = ()) -> Any:
    """A ``TypedDict`` of the fields that these schemas load."""
    members = {}
    for schema in schemas:
        schema = schema() if isinstance(schema, type) else schema
        if schema.many and not within:
            raise TypeError("A tool's input is one object, so its schema cannot have many=True.")
        for name, field in schema.load_fields.items():
            partial = schema.partial is True or name in (schema.partial or ())
            members[field.data_key or name] = _member(field, partial, (*within, type(schema)))
    return typed_dict("Schema", members)


def _member(field: Any, partial: bool, within: tuple[type, ...]) -> Any:
    kind, about = _type(field, within), _about(field)
    if field.allow_none:
        kind = kind | None
    if field.required and not partial:
        return Annotated[kind, Field(**about)]
    if not partial and isinstance(field.load_default, str | int | float):
        about["default"] = field.load_default
    elif field.allow_none:
        about["default"] = None
    return NotRequired[Annotated[kind, Field(**about)]]


def _about(field: Any) -> dict[str, Any]:
    notes = [field.metadata.get("description")]
    if _is_a(field, "DelimitedFieldMixin"):
        notes.append(f"Separate the values with {field.delimiter!r}.")
    if _has_own_format(field):
        notes.append(f"In the format {field.format}.")
    notes = [note for note in notes if note]
    description = notes[0] if len(notes) == 1 else " ".join(map(str, notes)) or None
    return {"description": description, "title": field.metadata.get("title")}


def _type(field: Any, within: tuple[type, ...]) -> Any:
    limits: dict[str, Any] = {}
    kind = _base_type(field, within)
    for validator in field.validators:
        if _is_a(validator, "ContainsOnly"):
            continue
        if _is_a(validator, "OneOf") and all(type(c) in (str, int) for c in validator.choices):
            return Literal[tuple(validator.choices)]
        if _is_a(validator, "Length") and (_is_a(field, "String") or _is_list(field)):
            limits["min_length"] = validator.equal or validator.min
            limits["max_length"] = validator.equal or validator.max
        elif _is_a(validator, "Range") and _is_a(field, "Number"):
            limits["ge" if validator.min_inclusive else "gt"] = validator.min
            limits["le" if validator.max_inclusive else "lt"] = validator.max
    return Annotated[kind, Field(**limits)]


def _base_type(field: Any, within: tuple[type, ...]) -> Any:
    if _is_a(field, "DelimitedFieldMixin") or _has_own_format(field):
        return str
    if _is_list(field):
        return list[_type(field.inner, within)]  # type: ignore[misc]
    if _is_a(field, "Enum"):
        return Literal[tuple(item.value if field.by_value else item.name for item in field.enum)]
    if _is_a(field, "Nested"):
        if _is_a(field, "Pluck"):
            kind = _type(field.schema.fields[field.field_name], within)
        elif type(field.schema) in within:
            kind = dict[str, Any]
        else:
            kind = input_type(field.schema, within=within)
        return list[kind] if field.many or field.schema.many else kind  # type: ignore[valid-type]
    return next((kind for name, kind in _TYPES.items() if _is_a(field, name)), Any)


def _is_list(field: Any) -> bool:
    return _is_a(field, "List") and not _is_a(field, "DelimitedFieldMixin")


def _has_own_format(field: Any) -> bool:
    is_moment = any(_is_a(field, name) for name in ("Date", "Time", "DateTime"))
    return is_moment and field.format not in (None, "iso", "iso8601")


def _is_a(value: object, class_name: str) -> bool:
    return any(
        base.__name__ == class_name and base.__module__.startswith(("marshmallow.", "webargs."))
        for base in type(value).__mro__
    )
