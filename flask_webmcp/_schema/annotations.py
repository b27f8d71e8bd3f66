"""Read a function's annotations in a form that pydantic accepts."""

from __future__ import annotations

import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Union, get_args, get_origin

import typing_extensions


def type_hints(function: Callable[..., Any], tool_name: str) -> dict[str, Any]:
    try:
        hints = typing.get_type_hints(function, include_extras=True)
        return {name: _portable(hint) for name, hint in hints.items()}
    except NameError as error:
        raise TypeError(
            f"The annotations of the tool {tool_name!r} cannot be read: {error}. Define or import"
            " that name at module level, above the tool, or remove"
            " 'from __future__ import annotations'."
        ) from error


def is_union(hint: Any) -> bool:
    return get_origin(hint) in (Union, types.UnionType)


def union_of(hints: list[Any]) -> Any:
    return Union[tuple(hints)]  # noqa: UP007


def typed_dict(name: str, fields: dict[str, Any]) -> Any:
    make: Any = typing_extensions.TypedDict
    return make(name, fields)


def _portable(hint: Any, within: tuple[Any, ...] = ()) -> Any:
    """Rebuild ``typing.TypedDict`` classes, which pydantic refuses before Python 3.12."""
    if sys.version_info >= (3, 12) or hint in within:
        return hint
    if typing.is_typeddict(hint):
        fields = {}
        for name, field in typing.get_type_hints(hint, include_extras=True).items():
            field = _portable(field, (*within, hint))
            marked = get_origin(field) in (typing.Required, typing.NotRequired)
            required = name in hint.__required_keys__
            fields[name] = field if marked or required else typing.NotRequired[field]
        return typed_dict(hint.__name__, fields)

    arguments = get_args(hint)
    rebuilt = [_portable(argument, within) for argument in arguments]
    if all(new is old for new, old in zip(rebuilt, arguments, strict=True)):
        return hint
    if is_union(hint):
        return union_of(rebuilt)
    origin: Any = get_origin(hint)
    return origin[tuple(rebuilt) if len(rebuilt) > 1 or origin is Annotated else rebuilt[0]]
