"""A request's body as a WTForms form describes it."""

from __future__ import annotations

import datetime
import decimal
import inspect
import json
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, NaiveDatetime
from pydantic_core import to_json

from .._envelope import Json
from .._integrations import flask_wtf
from .._integrations.wtforms.describe import FormDescription
from .._schema import Input
from .._schema.annotations import NaiveTime, typed_dict
from .parts import Shape
from .slots import Slot, parse_moment

_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "float": float,
    "decimal": decimal.Decimal,
    "boolean": bool,
    "date": datetime.date,
    "time": NaiveTime,
    "datetime": NaiveDatetime,
}
_KEYWORDS = {"min_length": "minLength", "max_length": "maxLength", "ge": "minimum", "le": "maximum"}


class FormPart:
    """The form is made anew for each request, since its labels and choices may depend on that."""

    is_json = False

    def __init__(self, make: Callable[[], Any], tool_name: str, edit: bool) -> None:
        try:
            inspect.signature(make).bind()
        except TypeError:
            raise TypeError(
                f"The 'form' of the tool {tool_name!r} must be a pydantic model, a marshmallow"
                " schema, a WTForms class, or a function that makes a WTForms form and takes no"
                " arguments."
            ) from None
        self._make = make
        self._edit = edit

    def describe(self, *, sending: bool) -> FormDescription:
        with flask_wtf.blank_forms(with_token=sending):
            form = self._make()
            form = form() if isinstance(form, type) else form
            return FormDescription(form, hide_values=True)

    def shape(self, *, sending: bool) -> Shape:
        form = self.describe(sending=sending)
        members = form.fields["members"]
        return Shape(
            _input(to_json(form.fields, fallback=str), self._edit),
            _slot("", form.fields | {"name": ""}).children,
            {key: member["label"] for key, member in members.items()},
            form.hidden,
            form.pressed,
            form.files,
        )


def _slot(key: str, spec: Json) -> Slot:
    children = [_slot(*member) for member in spec.get("members", {}).items()]
    children += [Slot("", name, "fixed", text) for name, text in spec.get("hidden", ())]
    if spec["slot"] == "list":
        children = [_slot("", spec["item"])]
    return Slot(key, spec["name"], spec["slot"], spec.get("format", ""), tuple(children))


@lru_cache(128)
def _input(description: bytes, edit: bool) -> Input:
    """Building a validator is slow, and most requests describe a form in the same way."""
    return Input(_type(json.loads(description), edit))


def _type(spec: Json, edit: bool = False) -> Any:
    if spec["type"] == "group":
        members = {key: _member(member, edit) for key, member in spec["members"].items()}
        return typed_dict("Form", members)
    if spec.get("choices"):
        # Outside an edit, leaving a choice out is the way to leave it blank.
        blank = [""] if edit and spec.get("has_blank") else []
        return Literal[tuple(spec["choices"] + blank)]
    stated = {_KEYWORDS[key]: bound for key, bound in spec.get("stated", {}).items()}
    if spec["type"] == "list":
        kind: Any = list[_type(spec["item"])]  # type: ignore[misc]
        stated = {key.replace("Length", "Items"): bound for key, bound in stated.items()}
    else:
        kind = _TYPES[spec["type"]]
    if spec.get("secret"):
        stated["format"] = "password"
    return Annotated[kind, Field(**spec.get("limits", {}), json_schema_extra=stated or None)]


def _member(spec: Json, edit: bool) -> Any:
    kind, description = _type(spec, edit), spec["description"] or None
    if spec["required"] and not edit:
        return Annotated[kind, Field(description=description)]
    default = spec.get("default")
    if spec["type"] == "group" and not edit:
        field = Field(default_factory=dict, validate_default=True, description=description)
    elif default is None or edit:
        field = Field(description=description)
    else:
        is_moment = spec["type"] in ("date", "time", "datetime")
        default = parse_moment(_slot("", spec), default) if is_moment else default
        field = Field(default, description=description)
    return NotRequired[Annotated[kind, field]]
