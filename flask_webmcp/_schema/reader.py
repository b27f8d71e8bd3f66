"""Validate what an agent sent against a type."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from .._envelope import Json
from . import messages
from .coercion import MAX_DEPTH, Coercion
from .json_schema import Generator, plain
from .masking import masked, password_names


class Rejected(Exception):
    """Input that cannot be used, with a message for each dotted path at fault."""

    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


class Reading(NamedTuple):
    value: Any
    #: The input as sent, in its plain form. It tells one call's input from another's.
    given: Json
    #: The input as the agent is told it: defaults filled, secrets masked.
    echo: Json


class Input:
    """The schema of an object type, and the reading of input against it."""

    def __init__(self, kind: Any, descriptions: Mapping[str, str] | None = None) -> None:
        self._adapter: TypeAdapter[Any] = TypeAdapter(kind)
        self._full = self._adapter.json_schema(schema_generator=Generator)
        self._definitions = self._full.get("$defs", {})
        self.schema = plain(self._full)
        self._passwords = frozenset(password_names(self.schema))
        for name, field in self.schema.get("properties", {}).items():
            if descriptions and name in descriptions and not self._is_described(name):
                field["description"] = descriptions[name]
        lazy_strings: list[object] = []
        json.dumps(self.schema, default=lazy_strings.append)
        self.is_lazy = bool(lazy_strings)

    def _is_described(self, name: str) -> bool:
        """A field's own description beats the docstring, which beats that of the field's type."""
        fields = self._full if "properties" in self._full else self.schema
        return "description" in fields["properties"][name]

    def read(self, sent: Json) -> Reading:
        coercion = Coercion(self._definitions)
        given, problems = coercion.read(sent, self._full, ()), coercion.problems
        try:
            # JSON mode, so that strict models take dates and enums as they arrive.
            value = self._adapter.validator.validate_json(to_json(given))
        except ValidationError as error:
            errors = error.errors(include_url=False, include_context=False, include_input=False)
            for path, message in messages.explain(errors, given).items():
                problems.setdefault(path, message)
        except Exception:
            # The app's own validator may trip over the gap that a refused value has left.
            if not problems:
                raise
        if problems:
            raise Rejected(messages.by_dotted_path(problems))
        return Reading(value, given, masked(self.dump(value), self._passwords))

    def repeatable(self, reading: Reading) -> Json:
        """The echo without what default factories made, which may differ at each reading."""
        repeatable: Json = _repeatable(reading.echo, reading.given, self.schema)
        return repeatable

    def dump(self, value: Any) -> Any:
        return self._adapter.serializer.to_python(
            value, mode="json", by_alias=True, warnings=False, fallback=str
        )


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
        if name in given or "default" in fields.get(name, ("default",))
    }


def parse(body: bytes) -> Json:
    try:
        sent = from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        if "recursion" in str(error):
            raise Rejected({"": f"Give input nested at most {MAX_DEPTH} deep."}) from None
        raise Rejected({"": f"The input is not valid JSON: {error}."}) from None
    if not isinstance(sent, dict):
        raise Rejected({"": "Give the input as a JSON object of named parameters."})
    return sent


def refuse_unknown(sent: Json, known: list[str]) -> dict[str, str]:
    unknown = [name for name in sent if name not in known][: messages.MAX_PROBLEMS + 1]
    return messages.by_dotted_path({(name,): messages.unknown(name, known) for name in unknown})
