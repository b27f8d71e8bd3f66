"""Make a function's parameters into a tool's input."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, NotRequired, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUserError, RootModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticSerializationError
from typing_extensions import is_typeddict

from .._envelope import Json
from .annotations import type_hints, typed_dict
from .reader import Input


class Signature:
    """The input of ``function`` without the parameters that the URL fills."""

    def __init__(
        self,
        function: Callable[..., Any],
        tool_name: str,
        descriptions: Mapping[str, str],
        url_variables: Collection[str],
    ) -> None:
        hints = type_hints(function, tool_name)
        parameters = inspect.signature(function).parameters
        self.from_url = [name for name in parameters if name in url_variables]
        fields = {}
        for name, parameter in parameters.items():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(
                    f"The tool {tool_name!r} takes '{parameter}', but an agent gives each value by"
                    " name. Write out named parameters. If this is a decorator's wrapper, give it"
                    " functools.wraps or move it to 'decorators=[...]'."
                )
            if name in url_variables:
                continue
            if name not in hints:
                raise TypeError(
                    f"The parameter {name!r} of the tool {tool_name!r} has no type. Annotate it,"
                    f" as in '{name}: str'."
                )
            fields[name] = _with_default(hints[name], parameter.default)

        self.from_agent = frozenset(fields)
        lone = next(iter(fields)) if len(fields) == 1 else None
        spreads = lone and is_model(hints[lone]) and not _has_own_values(parameters[lone].default)
        self._spread = lone if spreads else None
        kind = hints[self._spread] if self._spread else typed_dict("Input", fields)
        try:
            self.input = Input(kind, descriptions)
        except (PydanticUserError, PydanticSerializationError) as error:
            raise TypeError(
                f"The parameters of the tool {tool_name!r} cannot be described as JSON. Use plain"
                f" types, enums, dataclasses or pydantic models. {str(error).splitlines()[0]}"
            ) from error

    def arguments(self, value: Any, url_values: Json) -> Json:
        """The function's keyword arguments, from validated input."""
        arguments: Json = {self._spread: value} if self._spread else value
        for name in self.from_url:
            if name in url_values:
                arguments[name] = url_values[name]
        return arguments


def _with_default(hint: Any, default: Any) -> Any:
    if default is inspect.Parameter.empty:
        return hint
    field = default if isinstance(default, FieldInfo) else Field(default=default)
    return Annotated[hint, field] if field.is_required() else NotRequired[Annotated[hint, field]]


def _has_own_values(default: Any) -> bool:
    """Whether a default holds values that its model's fields do not, which spreading would lose."""
    if isinstance(default, BaseModel):
        return bool(default.model_dump(exclude_defaults=True))
    if dataclasses.is_dataclass(default):
        return any(getattr(default, f.name) != f.default for f in dataclasses.fields(default))
    return isinstance(default, dict) and bool(default)


def is_model(hint: Any) -> bool:
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        return not issubclass(hint, RootModel)
    return dataclasses.is_dataclass(hint) or is_typeddict(hint)
