"""Derive a tool's input from a WTForms form."""

from __future__ import annotations

import datetime
import decimal
import inspect
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Literal, NotRequired

from flask import current_app, g, request
from pydantic import Field, NaiveDatetime
from pydantic_core import to_json

from .._envelope import Json
from .._integrations.wtforms import is_a, meaning, plain_text, sentences, validator
from .._schema import Input
from .._schema.annotations import typed_dict
from .parts import Shape
from .slots import Pairs, Slot, parse_moment

_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "float": float,
    "decimal": decimal.Decimal,
    "boolean": bool,
    "date": datetime.date,
    "time": datetime.time,
    "datetime": NaiveDatetime,
}
#: Subclasses come before their bases.
_KINDS = [
    ("BooleanField", "boolean"),
    ("IntegerField", "integer"),
    ("FloatField", "float"),
    ("DecimalField", "decimal"),
    ("MonthField", "string"),
    ("WeekField", "string"),
    ("DateField", "date"),
    ("TimeField", "time"),
    ("DateTimeField", "datetime"),
]
_KEYWORDS = {"min_length": "minLength", "max_length": "maxLength", "ge": "minimum", "le": "maximum"}


@dataclass(frozen=True)
class FormPart:
    """The form is made anew for each request, since its labels and choices may depend on that."""

    make: Callable[[], Any]
    tool_name: str

    def __post_init__(self) -> None:
        if isinstance(self.make, type) and is_a(self.make, "BaseForm"):
            _refuse_uploads(self.make, self.tool_name)
        try:
            inspect.signature(self.make).bind()
        except TypeError:
            raise TypeError(
                f"The 'form' of the tool {self.tool_name!r} must be a pydantic model, a WTForms"
                " class, or a function that makes a WTForms form and takes no arguments."
            ) from None

    def __call__(self, sending: bool) -> Shape:
        with _as_for_a_visit(with_token=sending):
            form = self.make()
            form = form() if isinstance(form, type) else form
            if type(form) is not self.make:  # A class was checked at set-up.
                _refuse_uploads(type(form), self.tool_name)
            fixed: Pairs = []
            spec, slots = _members(form, "", fixed)
        return Shape(_input(to_json(spec, fallback=str)), slots, fixed)


def _refuse_uploads(form_class: type, tool_name: str) -> None:
    for name, unbound in inspect.getmembers(form_class, lambda value: is_a(value, "UnboundField")):
        while is_a(unbound.field_class, "FieldList"):
            unbound = unbound.args[0] if unbound.args else unbound.kwargs["unbound_field"]
        if is_a(unbound.field_class, "FormField"):
            _refuse_uploads((*unbound.args, unbound.kwargs.get("form_class"))[0], tool_name)
        given = unbound.kwargs.get("validators") or (*unbound.args, (), ())[1] or ()
        if is_a(unbound.field_class, "FileField") and any(
            "required" in getattr(rule, "field_flags", ()) for rule in given
        ):
            raise TypeError(
                f"The tool {tool_name!r} cannot be exposed: its field {name!r} is a required file"
                " upload, and an agent cannot send a file. Make the field optional."
            )


@contextmanager
def _as_for_a_visit(*, with_token: bool) -> Iterator[None]:
    """Keep a ``FlaskForm`` from reading this request's body, and from making a CSRF cookie."""
    method, request.method = request.method, "GET"
    name = current_app.config.get("WTF_CSRF_FIELD_NAME", "csrf_token")
    stand_in = not with_token and name not in g
    if stand_in:
        setattr(g, name, "")
    try:
        yield
    finally:
        request.method = method
        if stand_in:
            g.pop(name)


def _members(form: Any, prefix: str, fixed: Pairs) -> tuple[Json, tuple[Slot, ...]]:
    specs, slots = {}, []
    pressed = False
    for field in form:
        locked = {"readonly", "disabled"} & {
            name for name, value in (vars(field.flags) | (field.render_kw or {})).items() if value
        }
        if is_a(field, "CSRFTokenField"):
            fixed.append((field.name, field.current_token))
        elif is_a(field, "SubmitField"):
            if not pressed:
                fixed.append((field.name, plain_text(field.label.text)))
            pressed = True
        elif is_a(field, "FileField") or "disabled" in locked:
            continue
        elif (is_a(field, "HiddenField") and (field.data or not field.flags.required)) or (
            locked and hasattr(field, "_value") and not is_a(field, "BooleanField")
        ):
            fixed.append((field.name, field._value()))
        else:
            spec, slot = _describe(field, field.name.removeprefix(prefix), fixed)
            specs[slot.key] = spec
            slots.append(slot)
    return {"type": "group", "members": specs}, tuple(slots)


def _describe(field: Any, name: str, fixed: Pairs) -> tuple[Json, Slot]:
    """A field as plain data, which keys the cache of validators, and its place in the request."""
    key, notes = field.short_name, list(meaning(field))
    spec: Json
    if is_a(field, "FormField"):
        spec, members = _members(field.form, field.name, fixed)
        needed = any(member["required"] for member in spec["members"].values())
        spec |= {"required": needed}
        slot = Slot(key, name, "group", children=members)
    elif is_a(field, "FieldList"):
        first = field.entries[0] if field.entries else field.append_entry()
        in_each: Pairs = []
        item, entry = _describe(first, "", in_each)
        unasked = (Slot("", full.removeprefix(first.name), "fixed", text) for full, text in in_each)
        entry = replace(entry, children=(*entry.children, *unasked))
        spec = {"type": "list", "item": item | {"description": None}, "default": None}
        spec["limits"] = {"min_length": field.min_entries or None, "max_length": field.max_entries}
        spec["required"] = bool(field.flags.required or (field.min_entries and item["required"]))
        slot = Slot(key, name, "list", first.name[len(field.name) : -1], (entry,))
    elif is_a(field, "SelectFieldBase"):
        spec, slot = _choice(field, name, notes)
    else:
        spec, slot = _single(field, name, notes)
    return spec | {"description": sentences(*notes)}, slot


def _choice(field: Any, name: str, notes: list[object]) -> tuple[Json, Slot]:
    labels, chosen = {}, []
    for value, label, selected, *more in field.iter_choices():
        if not (more and more[0] and "disabled" in more[0]):
            is_number = type(value) is int or (
                getattr(field, "coerce", None) is int and value != ""
            )
            value = int(value) if is_number else str(value)
            labels[value] = plain_text(label)
            chosen += [value] if selected else []
    optional = validator(field, "Optional") or getattr(field, "allow_blank", False)
    has_blank = labels.pop("", None) is not None
    chosen = [value for value in chosen if value in labels]
    if any(str(value).lower() != label.lower() for value, label in labels.items()):
        notes.append("Choices: " + "; ".join(f"{value} = {text}" for value, text in labels.items()))

    item: Json = {"type": "integer" if getattr(field, "coerce", None) is int else "string"}
    if labels and getattr(field, "validate_choice", True):
        item["choices"] = list(labels)
    required = bool(field.flags.required) and not chosen
    if is_a(field, "SelectMultipleField") or getattr(field.widget, "multiple", False):
        spec = {"type": "list", "item": item, "required": required, "default": chosen or None}
        return spec, Slot(field.short_name, name, "many")
    may_be_blank = optional or (has_blank and not required)
    # A browser would send the first option. For an agent that would be a guess.
    spec = item | {"required": not (chosen or may_be_blank), "default": next(iter(chosen), None)}
    return spec, Slot(field.short_name, name, "text" if has_blank else "value")


def _single(field: Any, name: str, notes: list[object]) -> tuple[Json, Slot]:
    kind = next((kind for base, kind in _KINDS if is_a(field, base)), "string")
    spec: Json = {"type": kind, "limits": {}, "stated": {}}
    secret = is_a(field, "PasswordField")
    default = field._value() if kind == "string" and hasattr(field, "_value") else field.data
    spec["default"] = None if default == "" or secret else default
    spec["secret"] = secret

    length, span = validator(field, "Length"), validator(field, "NumberRange")
    if length and kind == "string":
        bounds = {"min_length": length.min, "max_length": length.max}
        limits = {key: bound for key, bound in bounds.items() if bound > 0}
        # With a message of the app's own, the form is left to refuse the value in those words.
        spec["stated" if length.message else "limits"] = limits
    if span and kind in ("integer", "float", "decimal"):
        bounds = {"ge": span.min, "le": span.max}
        bounds = {key: bound for key, bound in bounds.items() if bound is not None}
        limits = {key: json.loads(str(at)) for key, at in bounds.items() if math.isfinite(at)}
        spec["stated" if span.message else "limits"] = limits
    if allowed := validator(field, "AnyOf"):
        spec["choices"] = list(allowed.values)
    refuses_blank = span or (length and length.min > 0) or validator(field, "Email", "URL")
    needed = field.flags.required or (refuses_blank and not validator(field, "Optional"))
    spec["required"] = bool(needed) and spec["default"] is None

    if kind == "boolean":
        spec["required"] = bool(field.flags.required)
        return spec, Slot(field.short_name, name, "check", "y")
    if is_a(field, "MonthField", "WeekField"):
        notes.append(f"Written like {datetime.date(2030, 4, 1).strftime(field.format[0])}")
    if kind in ("date", "time", "datetime"):
        notes.append("With no time zone" if kind == "datetime" else "")
        moment: Any = kind
        slot = Slot(field.short_name, name, moment, field.format[0])
        if default is not None:
            # As the person sees it: datetime.now gives more than the field holds.
            spec["default"] = parse_moment(slot, field._value())
        return spec, slot
    return spec, Slot(field.short_name, name, "text")


@lru_cache(128)
def _input(spec: bytes) -> Input:
    return Input(_type(json.loads(spec)))


def _type(spec: Json) -> Any:
    if spec["type"] == "group":
        return typed_dict("Form", {key: _member(item) for key, item in spec["members"].items()})
    kind = _TYPES.get(spec["type"]) or list[_type(spec["item"])]  # type: ignore[misc]
    if spec.get("choices"):
        return Literal[tuple(spec["choices"])]
    stated = {_KEYWORDS[key]: bound for key, bound in spec.get("stated", {}).items()}
    if spec.get("secret"):
        stated["format"] = "password"
    return Annotated[kind, Field(**spec.get("limits", {}), json_schema_extra=stated or None)]


def _member(spec: Json) -> Any:
    kind, description = _type(spec), spec["description"] or None
    if spec["required"]:
        return Annotated[kind, Field(description=description)]
    if spec["type"] == "group":
        field = Field(default_factory=dict, validate_default=True, description=description)
    elif spec["default"] is None:
        field = Field(description=description)
    else:
        field = Field(spec["default"], description=description)
    return NotRequired[Annotated[kind, field]]
