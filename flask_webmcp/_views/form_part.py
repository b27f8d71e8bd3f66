"""A request's body as a WTForms form describes it."""

from __future__ import annotations

import datetime
import decimal
import inspect
import json
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal, NotRequired
from weakref import WeakKeyDictionary

from pydantic import Field, NaiveDatetime
from pydantic_core import to_json

from .._integrations import flask_wtf
from .._integrations.wtforms_fields import FormDescription, declarations, declared_buttons
from .._protocol import Json
from .._schema import Input
from .._schema.annotations import NaiveTime, typed_dict
from .parts import Omitted, Shape
from .slots import Slot

_MOMENTS: dict[str, Any] = {
    "date": datetime.date,
    "time": datetime.time,
    "datetime": datetime.datetime,
}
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
    """The form is made anew for each request, since its labels and fields may differ."""

    is_json = False

    def __init__(self, make: Callable[[], Any], tool_name: str, button: str | None) -> None:
        try:
            inspect.signature(make).bind()
        except TypeError:
            raise TypeError(
                f"The 'form' of the tool {tool_name!r} must be a pydantic model, a marshmallow"
                " schema, a WTForms class, or a function that makes a WTForms form and takes no"
                " arguments."
            ) from None
        self._make, self._tool_name, self._button = make, tool_name, button
        #: It is ``None`` if a function makes the form.
        self.form_class = make if isinstance(make, type) else None
        self._made_at_run_time: WeakKeyDictionary[type, set[str]] = WeakKeyDictionary()
        if isinstance(make, type):
            self._made_at_run_time[make] = set()
            self._require_choice_of(declared_buttons(make))

    def shape(self, omitted: Omitted, *, with_token: bool = False) -> Shape:
        """:param with_token: Make the form's CSRF token, which may set a cookie."""
        has_page = omitted in ("page", "edit")
        with flask_wtf.blank_forms(with_token=with_token):
            made = self._form()
            form = FormDescription(made, self._fields_made_at_run_time(type(made)), has_page)
        self._require_choice_of(list(form.buttons))
        fields = _for_request(form.fields, omitted)
        members = fields["members"]
        return Shape(
            _input(to_json(fields, fallback=str), omitted == "edit"),
            _slot("", fields | {"name": ""}).children,
            labels={key: member["label"] for key, member in members.items()},
            fixed=form.hidden + ([] if has_page else self._pressed(form)),
            files=form.files,
            buttons=list(form.buttons),
            fields=form.by_name,
            unlisted={key for key, member in members.items() if member.get("unlisted")},
        )

    def _form(self) -> Any:
        form = self._make()
        return form() if isinstance(form, type) else form

    def _fields_made_at_run_time(self, form_class: type) -> set[str]:
        """A function may write records into a class. Then a second call of it writes them anew."""
        if form_class not in self._made_at_run_time:
            first, again = _written_objects(form_class), _written_objects(type(self._form()))
            self._made_at_run_time[form_class] = {
                name
                for name in first
                if list(map(id, first[name])) != list(map(id, again.get(name, ())))
            }
        return self._made_at_run_time[form_class]

    def _require_choice_of(self, buttons: list[str]) -> None:
        if len(buttons) > 1 and self._button is None:
            raise TypeError(
                f"The form of the tool {self._tool_name!r} has the buttons {buttons}. Say which to"
                " press with 'button='."
            )

    def _pressed(self, form: FormDescription) -> list[tuple[str, str]]:
        pressed = [pair for pair in form.buttons.items() if self._button in (None, *pair)]
        if self._button is not None and len(pressed) != 1:
            raise TypeError(
                f"The tool {self._tool_name!r} presses {self._button!r}, but its form has the"
                f" buttons {list(form.buttons)}."
            )
        return pressed


def _written_objects(form_class: type) -> dict[str, list[object]]:
    """Each field's declaration and the arguments in it."""
    unbound = declarations(form_class)
    return {name: [field, *field.kwargs.values()] for name, field in unbound.items()}


def _for_request(group: Json, omitted: Omitted) -> Json:
    """Settle which of a group's fields the agent may give, and which it must."""
    members = {}
    for key, spec in group["members"].items():
        if spec["type"] == "group":
            spec = _for_request(spec, omitted)
        elif spec["slot"] == "hidden" and omitted in ("page", "edit"):
            spec = spec | {"required": False, "unlisted": not spec["required"]}
        elif spec["slot"] == "hidden" and not spec["required"]:
            continue
        elif omitted == "refused" and spec.get("default") is None:
            spec = spec | {"required": True}
        if _is_cleared_by_blank(spec) and omitted in ("edit", "refused"):
            spec = spec | {"description": f'{spec["description"]} Give "" for none.'.lstrip()}
        members[key] = spec
    return group | {"members": members, "required": any(m["required"] for m in members.values())}


def _is_cleared_by_blank(spec: Json) -> bool:
    """Whether the field takes "", which its type does not."""
    is_plain = spec["type"] == "string" and not (spec.get("choices") or spec.get("secret"))
    has_minimum = "min_length" in spec.get("limits", {}) | spec.get("stated", {})
    return bool(spec.get("clears")) and (not is_plain or has_minimum)


def _slot(key: str, spec: Json) -> Slot:
    children = [_slot(*member) for member in spec.get("members", {}).items()]
    children += [Slot("", name, "fixed", text) for name, text in spec.get("hidden", ())]
    if spec["slot"] == "list":
        children = [_slot("", spec["item"])]
    about = {key: spec[key] for key in ("format", "clears", "labels") if key in spec}
    return Slot(key, spec["name"], spec["slot"], children=tuple(children), **about)


@lru_cache(128)
def _input(description: bytes, edit: bool) -> Input:
    """Building a validator is slow, and most requests describe a form in the same way."""
    return Input(_type(json.loads(description), edit))


def _type(spec: Json, edit: bool = False) -> Any:
    if spec["type"] == "group":
        members = {key: _member(member, edit) for key, member in spec["members"].items()}
        return typed_dict("Form", members)
    if spec.get("choices"):
        return Literal[tuple(spec["choices"])]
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
        return Annotated[
            kind | None if _is_cleared_by_blank(spec) else kind, Field(description=description)
        ]
    default = spec.get("default")
    if spec["type"] == "group" and not edit:
        field = Field(default_factory=dict, validate_default=True, description=description)
    elif default is None or edit:
        field = Field(description=description)
    else:
        moment = _MOMENTS.get(spec["type"])
        field = Field(moment.fromisoformat(default) if moment else default, description=description)
    return NotRequired[Annotated[kind, field]]
