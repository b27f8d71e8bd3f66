"""The parts of a request that an agent's input fills: the query string and the body."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal, NotRequired, Protocol, Required, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUserError
from typing_extensions import get_type_hints
from werkzeug.datastructures import MultiDict

from .._calls.confirm import labels_in
from .._definition import Definition
from .._integrations import marshmallow
from .._protocol import FileField, Json
from .._schema import MASK, Input, Reading, Rejected, is_model, refuse_unknown
from .._schema.annotations import typed_dict
from .slots import Pairs, Path, Slot, decode, entries

#: What becomes of a form's field that the agent leaves out. It is sent blank or with its default,
#: the call is refused unless it has a default, or it keeps the value that the page has. In an edit
#: the last is so for the fields that the form requires, too. In the JSON of a PUT, a default would
#: replace what the record has, so the field is required.
Omitted = Literal["blank", "refused", "page", "edit", "put"]


@dataclass(frozen=True)
class Shape:
    """A part as it is for one request."""

    input: Input
    #: Where each value goes. It is ``None`` for a JSON body.
    slots: tuple[Slot, ...] | None
    labels: dict[str, str]
    #: What is sent besides the input if there is no page: the token, hidden fields and the button.
    fixed: Pairs = field(default_factory=list)
    #: The file fields, which only the person can fill.
    files: list[FileField] = field(default_factory=list)
    #: The names of the buttons that a WTForms form declares.
    buttons: Collection[str] = ()
    #: The WTForms fields, by their names in the HTML.
    fields: Mapping[str, Any] = field(default_factory=dict)
    #: The hidden fields, which the schema leaves out. One is taken only if the page has no value.
    unlisted: Collection[str] = ()
    #: Whether the view applies this very model, and so fills in defaults and runs validators.
    is_views_own: bool = False
    is_form: bool = True
    #: Whether the JSON body is the list in the input's one parameter.
    is_list: bool = False

    @property
    def schema(self) -> Json:
        return self.input.schema

    @property
    def public_schema(self) -> Json:
        fields = {k: v for k, v in self.schema["properties"].items() if k not in self.unlisted}
        return self.schema | {"properties": fields}

    def read(self, sent: Json) -> Reading:
        """Validate the input. A form takes a number as text, and "" for no value."""
        if not self.is_form:
            return self.input.read(sent)
        cleared: list[Path] = []
        whole = Slot("", "", "group", children=self.slots or ())
        reading = self.input.read(_as_typed(sent, whole, self.schema, (), cleared))
        for path in cleared:
            _blank(reading.given, path)
            _blank(reading.echo, path)
        return reading

    def values(self, reading: Reading) -> Json:
        if self.is_views_own:
            return reading.given
        values: Json = _sendable(self.input.dump(reading.value), reading.given)
        return values

    def encode(self, reading: Reading) -> Pairs:
        own = entries(self.slots or (), self.values(reading))
        return [(one.name, text) for one in own for text in one.texts(self.fields)] + self.fixed

    def decode(self, sent: MultiDict[str, str]) -> Json:
        """The input in these pairs, without the blanks of optional fields."""
        fields, required = self.schema["properties"], self.schema.get("required", ())
        return {
            key: value
            for key, value in decode(self.slots or (), sent).items()
            if value not in ("", []) or key in required or fields[key].get("default")
        }


class Part(Protocol):
    is_json: bool

    def shape(self, omitted: Omitted, *, with_token: bool = False) -> Shape: ...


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
        is_list = is_marshmallow and marshmallow.is_many(*models)
        if is_list and option != "json":
            raise TypeError(f"The tool {tool.name!r} has many=True, which only 'json' can carry.")
        kind = marshmallow.input_type(*models) if is_marshmallow else models[0]
        try:
            whole = Input(kind, tool.parameters)
            input = Input(_all_optional(kind), tool.parameters) if edit else whole
        except PydanticUserError as error:
            raise TypeError(
                f"The {option!r} of the tool {tool.name!r} cannot be described as JSON, so it"
                " cannot be exposed. For a file upload, use a WTForms form."
            ) from error
        fields = input.schema["properties"]
        for schema in fields.values() if edit else ():
            schema.pop("default", None)

        self._kind, self._descriptions = kind, tool.parameters
        self.is_json = option == "json"
        # A schema that the view loads refuses the blank that a browser sends for an omitted field.
        is_views_own = declared or is_marshmallow
        as_browser = option == "form" and (edit or not is_views_own)
        required = whole.schema.get("required", ())
        slots = (
            replace(
                _slot(key, schema, as_browser, tool, option),
                clears=key not in required or whole.takes_null(key),
            )
            for key, schema in fields.items()
        )
        self._shape = Shape(
            input,
            None if self.is_json else tuple(slots),
            labels={},
            files=marshmallow.file_fields(*models) if is_marshmallow else [],
            is_views_own=is_views_own,
            is_form=option == "form",
            is_list=is_list,
        )

    def shape(self, omitted: Omitted, *, with_token: bool = False) -> Shape:
        input = self._input_of_put if omitted == "put" else self._shape.input
        # A title may be a lazy string.
        return replace(self._shape, input=input, labels=labels_in(input.schema))

    @cached_property
    def _input_of_put(self) -> Input:
        """A model that asks for nothing and fills nothing in describes changes, as in a PATCH."""
        usual = self._shape.input
        if not (usual.schema.get("required") or usual.fills_in_values):
            return usual
        return Input(self._kind, self._descriptions, uses_defaults=False)


def read_parts(
    sent: Json,
    parts: Iterable[Input | Shape],
    also_known: Iterable[str] = (),
    shares_names: bool = True,
) -> list[Reading]:
    """Read each part's share of the input, and name the faults of all of them together.

    :param also_known: The names that are read elsewhere, and so are not unknown.
    :param shares_names: Whether a name that several parts have goes to each, or to the first only.
        In an edit, a name in the URL says which record is meant, and must not change it.
    """
    readings, known = [], list(also_known)
    problems: dict[str, str] = {}
    for part in parts:
        fields = part.schema["properties"]
        unshared = getattr(part, "unlisted", ()) if shares_names else fields
        names = [name for name in fields if not (name in known and name in unshared)]
        known += names
        try:
            readings.append(part.read({name: sent[name] for name in names if name in sent}))
        except Rejected as rejected:
            problems |= rejected.fields
    if problems := problems | refuse_unknown(sent, known):
        raise Rejected(problems)
    return readings


def given_only(values: Json, given: Json) -> Json:
    """In a PATCH or on a page, a default would overwrite what the agent meant to leave alone."""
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
    if given == "":
        return given
    if isinstance(dumped, dict):
        given = given if isinstance(given, dict) else {}
        return {
            key: _sendable(value, given.get(key))
            for key, value in ({key: "" for key in given if given[key] == ""} | dumped).items()
            if value is not None or key in given
        }
    if isinstance(dumped, list) and isinstance(given, list) and len(dumped) == len(given):
        return [_sendable(*pair) for pair in zip(dumped, given, strict=True)]
    is_decimal = isinstance(dumped, str) and isinstance(given, int | float)
    return given if is_decimal or (dumped == MASK and given is not None) else dumped


def _as_typed(value: Any, slot: Slot, schema: Json, path: Path, cleared: list[Path]) -> Any:
    """The value with numbers as text where text is wanted, and with ``None`` where "" clears."""
    if isinstance(value, list):
        inner, items = (*slot.children, slot)[0], schema.get("items", {})
        return [_as_typed(item, inner, items, (*path, n), cleared) for n, item in enumerate(value)]
    if not isinstance(value, dict):
        is_text = schema.get("type") == "string" and schema.get("format", "password") == "password"
        return str(value) if is_text and type(value) in (int, float) else value
    typed = dict(value)
    for child in slot.children:
        if child.key not in value:
            continue
        field = schema["properties"][child.key]
        is_blank = isinstance(value[child.key], str) and not value[child.key].strip()
        is_plain = field.get("type") == "string" and field.keys().isdisjoint(
            {"format", "enum", "pattern", "minLength"}
        )
        if is_blank and child.clears and child.kind in ("text", "value") and not is_plain:
            cleared.append((*path, child.key))
            typed[child.key] = None
        else:
            typed[child.key] = _as_typed(
                value[child.key], child, field, (*path, child.key), cleared
            )
    return typed


def _blank(values: Any, path: Path) -> None:
    for step in path[:-1]:
        values = values[step]
    values[path[-1]] = ""
