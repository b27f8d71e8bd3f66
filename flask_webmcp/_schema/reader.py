"""Validate what an agent sent against a type."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaSerializer, SchemaValidator, from_json, to_json

from .._protocol import Json
from . import messages
from .aliases import Aliases
from .coercion import MAX_DEPTH, Coercion
from .generator import Generator
from .json_schema import Definitions
from .masking import masked, password_names
from .portable import portable
from .pydantic_core import (
    echo_serializer,
    fail_fast_validator,
    rewrite,
    round_trip_serializer,
    top_level_fields,
    without_defaults,
)

#: Pydantic keeps about a kilobyte for each fault that it finds. In input of more bytes than this,
#: it therefore stops at the first faulty item of each list or dict.
_LARGE_INPUT = 10_000


class Rejected(Exception):
    """Input that cannot be used. ``fields`` has a message for each dotted path at fault."""

    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


class Reading(NamedTuple):
    """Valid input, in the three forms that a call needs."""

    #: The input as an instance of its type.
    value: Any
    #: The input as sent, with "2" read as 2 and so on. Stored fingerprints are made from this, so
    #: it must stay the same from one release to the next.
    given: Json
    #: The input as the agent is told it, with defaults filled in and secrets masked.
    echo: Json


class Input:
    """The schema of a model, dataclass or TypedDict, and the reading of input against it.

    :param kind: The type.
    :param descriptions: Text for the fields that have none of their own, by name or by alias.
    :param uses_defaults: If false, a field that has a default must be given all the same.
    """

    def __init__(
        self,
        kind: Any,
        descriptions: Mapping[str, str] | None = None,
        *,
        uses_defaults: bool = True,
    ) -> None:
        self._adapter: TypeAdapter[Any] = TypeAdapter(kind)
        self._aliases = Aliases()
        self._renamed = rewrite(dict(self._adapter.core_schema), self._aliases.rename)
        described = self._renamed if uses_defaults else without_defaults(self._renamed)
        self._full_schema = Generator().generate(described)
        self._aliases.nest_properties(self._full_schema)
        self._definitions = Definitions(self._full_schema)
        #: The JSON Schema that agents are shown.
        self.schema = portable(self._full_schema)
        self._add_descriptions(descriptions or {})
        lazy_strings: list[object] = []
        json.dumps(self.schema, default=lazy_strings.append)
        #: Whether the schema holds lazy strings, and so may differ from one request to the next.
        self.is_lazy = bool(lazy_strings)

    def _add_descriptions(self, descriptions: Mapping[str, str]) -> None:
        """A field's own description beats the docstring's, which beats that of the field's type."""
        shown = self.schema.get("properties", {})
        declared = self._full_schema.get("properties") or shown
        for name, field in top_level_fields(self._renamed).items():
            alias = field["validation_alias"]
            description = descriptions.get(name, descriptions.get(alias))
            if description and alias in shown and "description" not in declared[alias]:
                shown[alias]["description"] = description

    def read(self, sent: Json) -> Reading:
        """Validate the input, or raise :exc:`Rejected` with every fault that was found."""
        coercion = Coercion(self._definitions)
        given, problems = coercion.read(sent, self._full_schema, ()), coercion.problems
        value = None if coercion.has_stopped else self._validate(given, problems)
        if problems:
            raise Rejected(messages.by_dotted_path(problems))
        echo = self._serialize(self._echo_serializer, value, round_trip=False)
        return Reading(value, given, masked(echo, self._passwords))

    def _validate(self, given: Json, problems: dict[messages.Path, str]) -> Any:
        """Return the validated value, or add pydantic's faults to ``problems``."""
        # Only from JSON does a strict model take a date or an enum as text.
        text = to_json(given)
        is_large = len(text) > _LARGE_INPUT
        validator = self._fail_fast_validator if is_large else self._adapter.validator
        try:
            return validator.validate_json(text)
        except ValidationError as error:
            for path, message in messages.explain(error, given).items():
                problems.setdefault(path, message)
            if is_large and any(len(path) > 1 for path in problems):
                problems.setdefault((), messages.NOT_ALL_CHECKED)
        except Exception:
            # The app's own validator may trip over the gap that a refused value has left.
            if not problems:
                raise
        return None

    @property
    def fills_in_values(self) -> bool:
        """Whether a field that is left out gets any value other than ``None``."""
        fields = (field["schema"] for field in top_level_fields(self._renamed).values())
        return any("default_factory" in own or own.get("default") is not None for own in fields)

    def takes_null(self, name: str) -> bool:
        field = self._full_schema.get("properties", {}).get(name, {})
        return {"type": "null"} in field.get("anyOf", ())

    def repeatable(self, reading: Reading) -> Json:
        """Return the echo without what default factories made, which differs at each reading."""
        repeatable: Json = _repeatable(reading.echo, reading.given, self.schema)
        return repeatable

    def dump(self, value: Any) -> Any:
        """Write a validated value as JSON data that :meth:`read`, or the type itself, can read.

        A ``SecretStr`` is the exception, as it is written as ``MASK``.
        """
        return self._serialize(self._round_trip_serializer, value, round_trip=True)

    def _serialize(self, serializer: SchemaSerializer, value: Any, *, round_trip: bool) -> Any:
        data = serializer.to_python(
            value, mode="json", by_alias=True, round_trip=round_trip, warnings=False, fallback=str
        )
        return self._aliases.nest_values(data)

    # Most workers never call most tools, so what only a call needs is built on first use.

    @cached_property
    def _passwords(self) -> frozenset[str]:
        return password_names(self.schema)

    @cached_property
    def _echo_serializer(self) -> SchemaSerializer:
        return echo_serializer(self._renamed)

    @cached_property
    def _round_trip_serializer(self) -> SchemaSerializer:
        return round_trip_serializer(self._renamed)

    @cached_property
    def _fail_fast_validator(self) -> SchemaValidator:
        return fail_fast_validator(dict(self._adapter.core_schema))


def _repeatable(echo: Any, given: Any, schema: Json) -> Any:
    if isinstance(echo, list) and isinstance(given, list) and len(echo) == len(given):
        pairs = zip(echo, given, strict=True)
        return [_repeatable(item, sent, schema.get("items", {})) for item, sent in pairs]
    if not (isinstance(echo, dict) and isinstance(given, dict) and "properties" in schema):
        return echo
    fields = schema["properties"]
    return {
        name: _repeatable(item, given.get(name), fields.get(name, {}))
        for name, item in echo.items()
        if name in given or name not in fields or "default" in fields[name]
    }


def parse(body: bytes, name: str | None = None) -> Json:
    """Return the JSON object in a request's body, or one that has the body under ``name``."""
    try:
        sent = from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        if "recursion" in str(error):
            raise Rejected({"": f"Give input nested at most {MAX_DEPTH} deep."}) from None
        raise Rejected({"": f"The input is not valid JSON: {error}."}) from None
    if name is not None:
        return {name: sent}
    if not isinstance(sent, dict):
        raise Rejected({"": "Give the input as a JSON object of named parameters."})
    return sent


def refuse_unknown(sent: Json, known: list[str]) -> dict[str, str]:
    """Return a message for each name in the input that is not a known one."""
    unknown = [name for name in sent if name not in known][: messages.MAX_PROBLEMS + 1]
    return messages.by_dotted_path({(name,): messages.unknown(name, known) for name in unknown})
