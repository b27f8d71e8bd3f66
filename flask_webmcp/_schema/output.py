"""Pass a tool's data through its return annotation."""

from __future__ import annotations

from functools import cached_property
from typing import Any, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from werkzeug.wrappers import Response

from .._result import Result
from .annotations import is_plain, is_union, union_of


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
                _ = self._adapter  # Build it now, so that a mistake is raised at set-up.
        except PydanticUserError as error:
            raise TypeError(
                f"The tool {tool_name!r} returns {annotation!r}, which cannot be written as JSON."
                " Annotate it with a pydantic model that names the attributes to send."
            ) from error

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(union_of(self._kinds))

    def dump(self, data: Any) -> Any:
        """Validate the data and write it as JSON data. This raises if it does not fit."""
        validate = self._adapter.validator.validate_python
        try:
            checked = validate(data, from_attributes=True)
        except ValidationError:
            checked = validate(_resolved(data), from_attributes=True)
        return self._adapter.serializer.to_python(
            checked, mode="json", by_alias=True, fallback=_lazy_text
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


def _resolved(data: Any) -> Any:
    """Turn lazy strings into the ``str`` that validation asks for."""
    if isinstance(data, dict):
        return {key: _resolved(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_resolved(item) for item in data]
    if hasattr(data, "__next__"):
        raise TypeError("The items that the tool yields do not fit its return annotation.")
    return str(data) if hasattr(data, "__html__") else data


def _lazy_text(value: Any) -> str:
    if hasattr(value, "__html__"):
        return str(value)
    raise TypeError(
        f"{type(value).__name__} cannot be written as JSON. Annotate the tool's return value with"
        " a pydantic model that names the attributes to send."
    )
