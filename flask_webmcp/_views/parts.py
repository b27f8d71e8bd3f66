"""The parts of a request that an agent's input fills: the query string and the body."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import PydanticUserError
from werkzeug.datastructures import MultiDict

from .._definition import Definition
from .._envelope import Json
from .._schema import MASK, Input, Reading, is_model
from .slots import Pairs, Slot, decode, encode


@dataclass(frozen=True)
class Shape:
    """A part as it is for one request."""

    input: Input
    #: ``None`` for a JSON body.
    slots: tuple[Slot, ...] | None
    #: What a browser sends besides the input: hidden fields, the token and the submit button.
    fixed: Pairs = field(default_factory=list)

    def values(self, reading: Reading) -> Json:
        values: Json = _sendable(self.input.dump(reading.value), reading.given)
        return values

    def encode(self, reading: Reading) -> Pairs:
        return encode(self.slots or (), self.values(reading)) + self.fixed

    def decode(self, sent: MultiDict[str, str]) -> Json:
        values: Json = _without_blanks(decode(self.slots or (), sent), self.input.schema)
        return values


#: Gives a part's shape. With ``True`` the shape is for sending, and may make a CSRF token.
Part = Callable[[bool], Shape]


@dataclass(frozen=True)
class ModelPart:
    shape: Shape

    def __call__(self, sending: bool) -> Shape:
        return self.shape


def model_part(model: Any, tool: Definition, option: str) -> ModelPart:
    if not is_model(model):
        raise TypeError(f"The tool {tool.name!r} needs a pydantic model for {option!r}.")
    try:
        input = Input(model, tool.parameters)
    except PydanticUserError as error:
        raise TypeError(
            f"The {option!r} of the tool {tool.name!r} cannot be described as JSON, so it cannot be"
            " exposed. An agent cannot upload a file."
        ) from error
    if option == "json":
        return ModelPart(Shape(input, None))
    fields = input.schema["properties"].items()
    return ModelPart(Shape(input, tuple(_slot(key, of, tool, option) for key, of in fields)))


def _slot(key: str, schema: Json, tool: Definition, option: str) -> Slot:
    kind = schema["type"]
    if "object" in (kind, schema.get("items", {}).get("type")):
        raise TypeError(
            f"The field {key!r} of the tool {tool.name!r} is nested, which {option!r} cannot"
            " carry. Flatten it, or use 'json'."
        )
    if kind == "array":
        return Slot(key, key, "many")
    if kind == "boolean" and option == "form":
        return Slot(key, key, "check", "on")
    if kind == "boolean" and schema.get("default") is False:
        # Many views take any value of a flag for true, so false is sent by leaving it out.
        return Slot(key, key, "check", "true")
    return Slot(key, key, "text" if option == "form" else "value")


def _sendable(dumped: Any, given: Any) -> Any:
    """Validated values, with secrets and decimals as they came, and with no unasked ``null``."""
    if isinstance(dumped, dict):
        given = given if isinstance(given, dict) else {}
        return {
            key: _sendable(value, given.get(key))
            for key, value in dumped.items()
            if value is not None or key in given
        }
    if isinstance(dumped, list) and isinstance(given, list) and len(dumped) == len(given):
        return [_sendable(*pair) for pair in zip(dumped, given, strict=True)]
    is_decimal = isinstance(dumped, str) and isinstance(given, int | float)
    return given if is_decimal or (dumped == MASK and given is not None) else dumped


def _without_blanks(value: Any, schema: Json) -> Any:
    """Drop what only shows that an optional field was left alone."""
    if isinstance(value, list):
        return [_without_blanks(item, schema.get("items", {})) for item in value]
    if not isinstance(value, dict):
        return value
    fields, required = schema["properties"], schema.get("required", ())
    return {
        key: _without_blanks(item, fields[key])
        for key, item in value.items()
        if item not in ("", []) or key in required or fields[key].get("default")
    }
