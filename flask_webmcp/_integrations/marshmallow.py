"""Describe a marshmallow schema as a type that pydantic can validate.

The type catches what the schema's fields and usual validators would refuse. The view still loads
the request with its own schema, so custom validators apply there.
"""

from __future__ import annotations

import datetime
import decimal
import enum
import sys
import uuid
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field

from .._protocol import FileField
from .._schema.annotations import typed_dict

#: The parameter that holds a body which is a list, since a tool's input is one object.
ITEMS = "items"

#: The keys under which webargs, and so flask-smorest and APIFlask, group a schema's errors.
ERROR_LOCATIONS = {
    "json",
    "query",
    "querystring",
    "form",
    "files",
    "form_and_files",
    "json_or_form",
}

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
_FILE_FIELDS = {"flask_marshmallow.fields.File", "flask_smorest.fields.Upload"}


def is_schema(value: object) -> bool:
    """Whether this is a schema's class or an instance of one."""
    module = sys.modules.get("marshmallow")
    kind = value if isinstance(value, type) else type(value)
    return module is not None and issubclass(kind, module.Schema)


def is_many(*schemas: Any) -> bool:
    return any(schema.many for schema in map(_instance, schemas))


def input_type(*schemas: Any) -> Any:
    """A ``TypedDict`` of the fields that these schemas load, apart from files."""
    members: dict[str, Any] = {}
    for schema in map(_instance, schemas):
        members |= _members(schema, schema.partial, ())
    if is_many(*schemas):
        item = typed_dict("Item", members)
        members = {ITEMS: Annotated[list[item], Field(description="The items to send.")]}  # type: ignore[valid-type]
    return typed_dict("Schema", members)


def file_fields(*schemas: Any) -> list[FileField]:
    """The uploads that flask-smorest's ``Upload`` and APIFlask's ``File`` declare."""
    return [
        {
            "name": field.data_key or name,
            "label": str(field.metadata.get("title") or name),
            "accept": "",
            "multiple": _is_list(field),
            "required": field.required,
        }
        for schema in map(_instance, schemas)
        for name, field in schema.load_fields.items()
        if _is_file(field)
    ]


def _instance(schema: Any) -> Any:
    return schema() if isinstance(schema, type) else schema


def _members(schema: Any, partial: Any, within: tuple[type, ...]) -> dict[str, Any]:
    """``partial`` is marshmallow's: true, or the dotted names of the fields that may be missing."""
    members = {}
    for name, field in schema.load_fields.items():
        if not _is_file(field):
            members[field.data_key or name] = _member(name, field, partial, (*within, type(schema)))
    return members


def _member(name: str, field: Any, partial: Any, within: tuple[type, ...]) -> Any:
    listed = () if partial is True else partial or ()
    inner = [path.removeprefix(f"{name}.") for path in listed if path.startswith(f"{name}.")]
    kind, about = _type(field, partial is True or inner, within), _about(field)
    is_partial = partial is True or name in listed
    if field.allow_none:
        kind = kind | None
    if field.required and not is_partial:
        return Annotated[kind, Field(**about)]
    if not is_partial and (default := _default(field)) is not None:
        about["default"] = default
    elif field.allow_none:
        about["default"] = None
    return NotRequired[Annotated[kind, Field(**about)]]


def _default(field: Any) -> object:
    """The field's default as an agent would give it, if it is a plain value that they may give."""
    default = field.load_default
    if _is_a(field, "Enum"):
        return _choice(field, default) if isinstance(default, field.enum) else None
    if isinstance(default, enum.Enum):
        default = default.value
    choices = [v.choices for v in field.validators if _is_a(v, "OneOf")]
    is_plain = isinstance(default, str | int | float)
    return default if is_plain and all(default in allowed for allowed in choices) else None


def _choice(field: Any, member: enum.Enum) -> object:
    return member.value if field.by_value else member.name


def _about(field: Any) -> dict[str, Any]:
    notes = [field.metadata.get("description")]
    if _is_a(field, "DelimitedFieldMixin"):
        notes.append(f"Separate the values with {field.delimiter!r}.")
    if _has_own_format(field):
        notes.append(f"In the format {field.format}.")
    notes = [note for note in notes if note]
    description = notes[0] if len(notes) == 1 else " ".join(map(str, notes)) or None
    return {"description": description, "title": field.metadata.get("title")}


def _type(field: Any, partial: Any, within: tuple[type, ...]) -> Any:
    limits: dict[str, Any] = {}
    kind = _base_type(field, partial, within)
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


def _base_type(field: Any, partial: Any, within: tuple[type, ...]) -> Any:
    if _is_a(field, "DelimitedFieldMixin") or _has_own_format(field):
        return str
    if _is_list(field):
        return list[_type(field.inner, partial, within)]  # type: ignore[misc]
    if _is_a(field, "Enum"):
        return Literal[tuple(_choice(field, member) for member in field.enum)]
    if _is_a(field, "Nested"):
        if _is_a(field, "Pluck"):
            kind = _type(field.schema.fields[field.field_name], partial, within)
        elif type(field.schema) in within:
            kind = dict[str, Any]
        else:
            kind = typed_dict(
                "Nested", _members(field.schema, partial or field.schema.partial, within)
            )
        return list[kind] if field.many or field.schema.many else kind  # type: ignore[valid-type]
    return next((kind for name, kind in _TYPES.items() if _is_a(field, name)), Any)


def _is_file(field: Any) -> bool:
    bases = type(field.inner if _is_list(field) else field).__mro__
    return any(f"{base.__module__}.{base.__name__}" in _FILE_FIELDS for base in bases)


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
