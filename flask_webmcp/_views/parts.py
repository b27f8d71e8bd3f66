"""The parts of a request that an agent's input fills: the query string and the body."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NotRequired, Protocol, Required, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUserError
from typing_extensions import get_type_hints
from werkzeug.datastructures import MultiDict

from .._calls.confirm import titles_in
from .._definition import Definition
from .._envelope import Json
from .._integrations import marshmallow
from .._schema import MASK, Input, Reading, Rejected, is_model, refuse_unknown
from .._schema.annotations import typed_dict
from .slots import Pairs, Slot, decode, encode, only


@dataclass(frozen=True)
class Shape:
    """A part as it is for one request."""

    input: Input
    #: Where each value goes. It is ``None`` for a JSON body.
    slots: tuple[Slot, ...] | None
    labels: Mapping[str, str]
    #: What a browser sends besides the input: the token and hidden fields, and the submit button.
    hidden: Pairs = field(default_factory=list)
    button: Pairs = field(default_factory=list)
    #: The file fields, which only the person can fill.
    files: list[Json] = field(default_factory=list)
    #: Whether the view applies this very model, and so fills in defaults and runs validators.
    is_views_own: bool = False

    def values(self, reading: Reading) -> Json:
        if self.is_views_own:
            return reading.given
        values: Json = _sendable(self.input.dump(reading.value), reading.given)
        return values

    def encode(self, reading: Reading) -> Pairs:
        return encode(self.slots or (), self.values(reading)) + self.hidden + self.button

    def decode(self, sent: MultiDict[str, str]) -> Json:
        values: Json = _without_blanks(decode(self.slots or (), sent), self.input.schema)
        return values

    def only(self, changes: Json) -> Shape:
        """The shape of an edit that changes these fields. The page has the rest."""
        return replace(self, slots=only(self.slots or (), changes), hidden=[])


class Part(Protocol):
    is_json: bool

    def shape(self, *, sending: bool) -> Shape:
        """:param sending: The shape is for a call, and not for a list of tools."""


class ModelPart:
    """A part that a pydantic model describes, or one or more marshmallow schemas."""

    def __init__(
        self,
        models: list[Any],
        tool: Definition,
        option: str,
        *,
        edit: bool = False,
        declared: bool = False,
    ) -> None:
        """:param declared: The models come from the view's own decorators."""
        is_marshmallow = all(map(marshmallow.is_schema, models))
        if not is_marshmallow and (len(models) > 1 or not is_model(models[0])):
            raise TypeError(
                f"The tool {tool.name!r} needs a pydantic model for {option!r}, or a marshmallow"
                " schema."
            )
        kind = marshmallow.input_type(*models) if is_marshmallow else models[0]
        try:
            input = Input(_all_optional(kind) if edit else kind, tool.parameters)
        except PydanticUserError as error:
            raise TypeError(
                f"The {option!r} of the tool {tool.name!r} cannot be described as JSON, so it"
                " cannot be exposed. For a file upload, use a WTForms form."
            ) from error
        fields = input.schema["properties"]
        for schema in fields.values() if edit else ():
            schema.pop("default", None)

        self.is_json = option == "json"
        # A schema that the view loads refuses the blank that a browser sends for an omitted field.
        is_views_own = declared or is_marshmallow
        as_browser = option == "form" and (edit or not is_views_own)
        slots = (_slot(key, schema, as_browser, tool, option) for key, schema in fields.items())
        self._shape = Shape(
            input,
            None if self.is_json else tuple(slots),
            labels={},
            files=marshmallow.file_fields(*models) if is_marshmallow else [],
            is_views_own=is_views_own,
        )

    def shape(self, *, sending: bool) -> Shape:
        # A title may be a lazy string.
        return replace(self._shape, labels=titles_in(self._shape.input.schema))


def read_parts(
    sent: Json, inputs: list[Input], also_known: Iterable[str] = (), shares_names: bool = True
) -> list[Reading]:
    """Read each part's share of the input, and name the faults of all of them together.

    :param also_known: The names that are read elsewhere, and so are not unknown.
    :param shares_names: Whether a name that several parts have goes to each, or to the first only.
        In an edit, a name in the URL says which record is meant, and must not change it.
    """
    readings, known = [], list(also_known)
    problems: dict[str, str] = {}
    for input in inputs:
        names = [name for name in input.schema["properties"] if shares_names or name not in known]
        known += names
        try:
            readings.append(input.read({name: sent[name] for name in names if name in sent}))
        except Rejected as rejected:
            problems |= rejected.fields
    if problems := problems | refuse_unknown(sent, known):
        raise Rejected(problems)
    return readings


def given_only(values: Json, given: Json) -> Json:
    """In a PATCH or an edit, a default would overwrite what the agent meant to leave alone."""
    kept = {key: value for key, value in values.items() if key in given}
    for key, value in kept.items():
        if isinstance(value, dict) and isinstance(given[key], dict):
            kept[key] = given_only(value, given[key])
    return kept


def is_described(model: Any) -> bool:
    return is_model(model) or marshmallow.is_schema(model)


def _all_optional(model: Any) -> Any:
    """A type with the model's fields, none of them required. The view applies the model's rules."""
    fields = {}
    if isinstance(model, type) and issubclass(model, BaseModel):
        for name, info in model.model_fields.items():
            about = Field(
                title=info.title,
                description=info.description,
                validation_alias=info.validation_alias,
                json_schema_extra=info.json_schema_extra,
            )
            fields[name] = Annotated[(info.annotation, *info.metadata, about)]
    else:
        for name, hint in get_type_hints(model, include_extras=True).items():
            origin: Any = get_origin(hint)
            fields[name] = get_args(hint)[0] if origin in (Required, NotRequired) else hint
    return typed_dict("Changes", {name: NotRequired[hint] for name, hint in fields.items()})


def _slot(key: str, schema: Json, as_browser: bool, tool: Definition, option: str) -> Slot:
    kind = schema.get("type")
    kinds = [schema, schema.get("items", {}), *schema.get("anyOf", ())]
    if any(inner.get("type") == "object" or "$ref" in inner for inner in kinds):
        raise TypeError(
            f"The field {key!r} of the tool {tool.name!r} is nested, which {option!r} cannot"
            " carry. Flatten it, or use 'json'."
        )
    if kind == "array":
        return Slot(key, key, "many")
    if kind == "boolean" and as_browser:
        return Slot(key, key, "check", "on")
    if kind == "boolean" and schema.get("default") is False:
        # Many views take any value of a flag for true, so false is sent by leaving it out.
        return Slot(key, key, "check", "true")
    return Slot(key, key, "text" if as_browser else "value")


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
