"""A function's signature: its parameters are a tool's input, and its return type filters data."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple, NotRequired, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUserError, RootModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import PydanticSerializationError
from typing_extensions import is_typeddict
from werkzeug.wrappers import Response

from .._protocol import Json
from .._result import Result
from .annotations import is_literal, is_plain, is_union, type_hints, typed_dict, union_of
from .answer import answer_schema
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
        for name, parameter in parameters.items():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(
                    f"The tool {tool_name!r} takes '{parameter}', but an agent gives each value by"
                    " name. Write out named parameters. If this is a decorator's wrapper, give it"
                    " functools.wraps or move it to 'decorators=[...]'."
                )
            if name not in hints and name not in url_variables:
                raise TypeError(
                    f"The parameter {name!r} of the tool {tool_name!r} has no type. Annotate it,"
                    f" as in '{name}: str'."
                )
        self._descriptions = descriptions
        self._fields = {
            name: _Field(hints[name], parameter.default)
            for name, parameter in parameters.items()
            if name not in url_variables
        }
        self.from_agent = frozenset(self._fields)
        self._spread = _parameter_to_spread(self._fields)
        try:
            if not all(field.is_plain for field in self._fields.values()):
                _ = self.input  # Build it now, so that a mistake is raised at set-up.
        except (PydanticUserError, PydanticSerializationError) as error:
            raise TypeError(
                f"The parameters of the tool {tool_name!r} cannot be described as JSON. Use plain"
                f" types, enums, dataclasses or pydantic models. {str(error).splitlines()[0]}"
            ) from error

    @cached_property
    def input(self) -> Input:
        if self._spread:
            return Input(self._fields[self._spread].hint, self._descriptions)
        annotations = {name: field.annotation for name, field in self._fields.items()}
        return Input(typed_dict("Input", annotations), self._descriptions)

    def arguments(self, value: Any, url_values: Json) -> Json:
        """Return the function's keyword arguments, from validated input and the URL."""
        arguments: Json = {self._spread: value} if self._spread else value
        for name in self.from_url:
            if name in url_values:
                arguments[name] = url_values[name]
        return arguments


class _Field(NamedTuple):
    """A parameter that the agent gives."""

    hint: Any
    default: Any

    @property
    def is_plain(self) -> bool:
        is_required = self.default is inspect.Parameter.empty
        return is_plain(self.hint) and (is_required or is_literal(self.default))

    @property
    def annotation(self) -> Any:
        """The type and the default together, as a TypedDict takes them."""
        if self.default is inspect.Parameter.empty:
            return self.hint
        field = self.default if isinstance(self.default, FieldInfo) else Field(default=self.default)
        annotated: Any = Annotated[self.hint, field]
        return annotated if field.is_required() else NotRequired[annotated]


def _parameter_to_spread(fields: dict[str, _Field]) -> str | None:
    """Return the name of a lone model parameter, whose fields then become the tool's input."""
    if len(fields) != 1:
        return None
    ((name, field),) = fields.items()
    return name if is_model(field.hint) and not _has_own_values(field.default) else None


def _has_own_values(default: Any) -> bool:
    """Return whether a default differs from its model's defaults. Spreading would lose that."""
    if isinstance(default, BaseModel):
        return bool(default.model_dump(exclude_defaults=True))
    if dataclasses.is_dataclass(default):
        return any(getattr(default, f.name) != f.default for f in dataclasses.fields(default))
    return isinstance(default, dict) and bool(default)


def is_model(hint: Any) -> bool:
    """Return whether the type has named fields: a pydantic model, dataclass or TypedDict."""
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        return not issubclass(hint, RootModel)
    return dataclasses.is_dataclass(hint) or is_typeddict(hint)


class Output:
    """Turns what a tool returned into JSON data that holds only what ``annotation`` declares."""

    def __init__(self, annotation: Any = Any, tool_name: str = "") -> None:
        kinds = _data_types(annotation) or [Any]
        self.takes_tuples = any(
            isinstance(origin := get_origin(kind) or kind, type) and issubclass(origin, tuple)
            for kind in kinds
        )
        self._kinds = kinds
        try:
            if not all(is_plain(kind, or_model=True) for kind in kinds):
                _ = self.adapter  # Build it now, so that a mistake is raised at set-up.
        except PydanticUserError as error:
            raise TypeError(
                f"The tool {tool_name!r} returns {annotation!r}, which cannot be written as JSON."
                " Annotate it with a pydantic model that names the attributes to send."
            ) from error

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(union_of(self._kinds))

    @cached_property
    def schema(self) -> Json | None:
        """The schema of an answer that holds this data, if the annotation describes any."""
        return None if Any in self._kinds else answer_schema(self.adapter)

    def dump(self, data: Any) -> Any:
        """Validate the data and write it as JSON data. This raises if it does not fit."""
        validate = self.adapter.validator.validate_python
        try:
            checked = validate(data, from_attributes=True)
        except ValidationError:
            checked = validate(resolved(data), from_attributes=True)
        return self.adapter.serializer.to_python(
            checked, mode="json", by_alias=True, fallback=lazy_text
        )


def _data_types(annotation: Any) -> list[Any]:
    """Return the members of an annotation that describe data, without ``Result`` and responses."""
    if is_union(annotation) or get_origin(annotation) is Result:
        return [kind for member in get_args(annotation) for kind in _data_types(member)]
    if annotation is Result:
        return [Any]
    if isinstance(annotation, type) and issubclass(annotation, Response):
        return []
    return [annotation]


def resolved(data: Any) -> Any:
    """Turn lazy strings into the ``str`` that validation asks for."""
    if isinstance(data, dict):
        return {key: resolved(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [resolved(item) for item in data]
    if hasattr(data, "__next__"):
        raise TypeError("The items that the tool yields do not fit its return annotation.")
    return str(data) if hasattr(data, "__html__") else data


def lazy_text(value: Any) -> str:
    if hasattr(value, "__html__"):
        return str(value)
    raise TypeError(
        f"{type(value).__name__} cannot be written as JSON. Annotate the tool's return value with"
        " a pydantic model that names the attributes to send."
    )
