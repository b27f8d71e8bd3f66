"""Read the model of ``returns`` from a view's JSON, or from its template's variables."""

from __future__ import annotations

import inspect
import sqlite3
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from pydantic import ValidationError
from pydantic_core import SchemaValidator

from .._integrations.jinja import VARIABLES
from .._integrations.jinja_reads import Use
from .._protocol import Json
from .._schema import Output, is_model
from .._schema.pydantic_core import wrapped_validator
from .._schema.signature import lazy_text, resolved
from .declared import declared_by
from .reads import Reads
from .shown import Origin, Shown, Unfit
from .wording import Wording

#: The reads of the render that is being validated, and the origin of each record made so far.
_validation: ContextVar[tuple[Reads, dict[int, Origin]]] = ContextVar("flask_webmcp.validation")


class Returns:
    def __init__(self, model: Any, tool_name: str) -> None:
        self._model = model
        self.output = Output(model, tool_name)

    @cached_property
    def names(self) -> frozenset[str]:
        """The template variables that the model reads."""
        return frozenset(name for names in self._variables.values() for name in names)

    def variables_in(self, data: Json) -> set[str]:
        """The template variables from which this data was read."""
        return {name for key in data for name in self._variables.get(key, ())}

    def of_json(self, body: Any) -> Any:
        if isinstance(body, dict) and self.names:
            body = {name: body[name] for name in self.names & body.keys()}
        return self.output.dump(body)

    def of_template(self, variables: Json, reads: Reads, page: Wording) -> Shown:
        """Validate all that the model declares, and then keep what the page shows."""
        # The variables also hold ``config``, ``request`` and ``session``, which a model that
        # allows extra fields would pass on.
        given = _Variables({name: variables[name] for name in self.names & variables.keys()})
        origins: dict[int, Origin] = {}
        token = _validation.set((reads, origins))
        try:
            whole = self._validator.validate_python(given, from_attributes=True)
        finally:
            _validation.reset(token)
        written = self.output.adapter.serializer.to_python(
            whole, mode="json", by_alias=True, fallback=_as_json, warnings=False
        )
        return Shown(whole, written, variables, origins, reads, page)

    @cached_property
    def _variables(self) -> dict[str, list[str]]:
        kind = getattr(self._model, "__origin__", self._model)
        fields = declared_by(kind) if is_model(kind) else {}
        return {key: [str(path[0]) for path in field.paths] for key, field in fields.items()}

    @cached_property
    def _validator(self) -> SchemaValidator:
        schema: Any = self.output.adapter.core_schema
        return wrapped_validator(schema, _validate_record, _validate_field)


class _Variables(dict[str, Any]):
    """A template's variables, as the record at the top."""


class _AsRead:
    """A record whose attributes give what they gave the template.

    A method stands for its result, and a property that makes new objects gives the ones that the
    template went on to read.
    """

    def __init__(self, record: Any, values: Json) -> None:
        vars(self).update(values)
        self.__record = record

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__record, name)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """A model's own validator may ask what kind of record it has."""
        return self.__record.__class__


def _validate_record(model: Any, record: Any, validate: Callable[[Any], Any]) -> Any:
    reads, origins = _validation.get()
    is_top = type(record) is _Variables
    try:
        made = validate(_as_read(model, record, reads))
    except ValidationError as error:
        # A draft, or the stand-in for a visitor, need not have what a shown record has.
        is_tested = reads.has_field_used(record, Use.TESTED, Use.COMPARED)
        is_passed_on = reads.was_passed_on(record) and record is not None and not is_tested
        if is_top or is_passed_on or reads.has_field_used(record, Use.PRINTED):
            raise
        return Unfit(error if record is not None else None)
    origins[id(made)] = Origin(VARIABLES if is_top else record, model, made)
    return made


def _as_read(model: Any, record: Any, reads: Reads) -> Any:
    if type(record) is sqlite3.Row:
        return dict(record)  # It has no attributes and is no mapping, so pydantic cannot read it.
    if (
        isinstance(record, Mapping)
        or not hasattr(model, "model_fields")
        or isinstance(record, model)
    ):
        return record
    values = {
        name: value
        for name, (value, *_) in reads.fields_of(record).items()
        if isinstance(name, str) and not hasattr(type(value), "__next__")
    }
    for field in declared_by(model).values():
        if field.is_unshown and field.name not in values:
            method = inspect.getattr_static(record, field.name, None)
            values |= (
                {field.name: getattr(record, field.name)()} if inspect.isfunction(method) else {}
            )
    return _AsRead(record, values) if values else record


def _validate_field(value: Any, validate: Callable[[Any], Any]) -> Any:
    if inspect.ismethod(value):
        return Unfit(TypeError(f"No template called {value.__name__!r}. Make it a property."))
    if hasattr(type(value), "__next__") and _validation.get()[0].was_used(value, Use.LOOPED):
        return Unfit(TypeError("The template has used up an iterator. Give it a list."))
    try:
        return validate(value)
    except ValidationError:
        return Unfit(None) if value is None else validate(resolved(value))


def _as_json(value: Any) -> Any:
    if isinstance(value, Unfit):
        return None
    return dict(value) if isinstance(value, sqlite3.Row) else lazy_text(value)
