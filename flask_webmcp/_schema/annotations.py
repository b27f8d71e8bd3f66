"""Read a function's annotations in a form that pydantic accepts."""

from __future__ import annotations

import datetime
import decimal
import sys
import types
import typing
import uuid
from collections.abc import Callable
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typing_extensions
from pydantic import BaseModel, GetPydanticSchema
from pydantic_core import core_schema

#: A time of day that must have no offset, as ``pydantic.NaiveDatetime`` is for a datetime.
NaiveTime = Annotated[
    datetime.time, GetPydanticSchema(lambda *_: core_schema.time_schema(tz_constraint="naive"))
]

_LITERAL_TYPES = (str, int, float, bool, type(None))
_PLAIN_TYPES = (
    *_LITERAL_TYPES,
    *(Any, list, dict, decimal.Decimal, uuid.UUID),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta),
)


def type_hints(function: Callable[..., Any], tool_name: str) -> dict[str, Any]:
    """Return the function's annotations, with those that are written as text evaluated."""
    try:
        hints = typing.get_type_hints(function, include_extras=True)
        return {name: _with_new_typed_dicts(hint) for name, hint in hints.items()}
    except NameError as error:
        raise TypeError(
            f"The annotations of the tool {tool_name!r} cannot be read: {error}. Define or import"
            " that name at module level, above the tool, or remove"
            " 'from __future__ import annotations'."
        ) from error


def is_plain(hint: Any, *, or_model: bool = False) -> bool:
    """Return whether the type is made only of built-in ones, which pydantic never refuses.

    Building a validator and a schema takes most of a tool's start-up time. For a plain type there
    is no mistake to find by doing so, and it can wait until the tool is used.

    :param or_model: Count pydantic models too. They have a validator, but may have no schema.
    """
    if get_origin(hint) is Literal:
        return all(map(is_literal, get_args(hint)))
    if is_union(hint) or get_origin(hint) in (list, dict):
        return all(is_plain(member, or_model=or_model) for member in get_args(hint))
    if hint in _PLAIN_TYPES:
        return True
    return or_model and isinstance(hint, type) and issubclass(hint, BaseModel)


def is_literal(value: Any) -> bool:
    """Return whether the value is a string, a number, a boolean or ``None``."""
    return type(value) in _LITERAL_TYPES


def is_union(hint: Any) -> bool:
    return get_origin(hint) in (Union, types.UnionType)


def union_of(hints: list[Any]) -> Any:
    return Union[tuple(hints)]  # noqa: UP007


def typed_dict(name: str, fields: dict[str, Any]) -> Any:
    """Return a new TypedDict class with these annotations."""
    make: Any = typing_extensions.TypedDict
    return make(name, fields)


def _with_new_typed_dicts(hint: Any, within: tuple[Any, ...] = ()) -> Any:
    """Rebuild ``typing.TypedDict`` classes, which pydantic refuses before Python 3.12."""
    if sys.version_info >= (3, 12) or hint in within:
        return hint
    if typing.is_typeddict(hint):
        fields = {}
        for name, field in typing.get_type_hints(hint, include_extras=True).items():
            field = _with_new_typed_dicts(field, (*within, hint))
            marked = get_origin(field) in (typing.Required, typing.NotRequired)
            required = name in hint.__required_keys__
            fields[name] = field if marked or required else typing.NotRequired[field]
        return typed_dict(hint.__name__, fields)

    arguments = get_args(hint)
    rebuilt = [_with_new_typed_dicts(argument, within) for argument in arguments]
    if all(new is old for new, old in zip(rebuilt, arguments, strict=True)):
        return hint
    if is_union(hint):
        return union_of(rebuilt)
    origin: Any = get_origin(hint)
    return origin[tuple(rebuilt) if len(rebuilt) > 1 or origin is Annotated else rebuilt[0]]
