"""Describe a WTForms form as plain data, from which a schema and a request can be made.

Each field's description is a dict with these keys, of which only ``type`` is always there.

``type``, ``choices``, ``has_blank``, ``item``, ``members``
    What the field holds. A ``list`` has an ``item``, and a ``group`` has ``members`` by key.
``required``, ``default``, ``secret``, ``label``, ``description``
    As a schema states them.
``limits``, ``stated``
    Bounds, by pydantic's names. The stated ones are left for the form to enforce, in its own words.
``name``, ``slot``, ``format``, ``hidden``
    How a browser sends it, as ``Slot`` has it. ``hidden`` pairs go with each entry of a list.
"""

from __future__ import annotations

import datetime
import json
import math
from typing import Any

from ..._envelope import Json
from ..._text import plain_text, sentences
from .. import flask_admin
from ..flask_wtf import allowed_extensions
from . import is_a, meaning, validator

Pairs = list[tuple[str, str]]

#: Subclasses come before their bases.
_TYPES = [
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


class FormDescription:
    """What an agent may set in a form, and what a browser would send besides.

    :param hide_values: Leave out the defaults that the form's class does not declare, as they may
        be a record's values.
    """

    def __init__(self, form: Any, *, hide_values: bool = False) -> None:
        self._hide_values = hide_values
        #: The CSRF token and the hidden and read-only fields.
        self.hidden: Pairs = []
        self.buttons: list[Any] = []
        self.files: list[Json] = []
        self.fields = self._group(form, "", self.hidden)

    @property
    def pressed(self) -> Pairs:
        """The button to send: the only one, or else the first if all are ``SubmitField``."""
        is_clear = len(self.buttons) == 1 or all(is_a(b, "SubmitField") for b in self.buttons)
        return [(button.name, _button_value(button)) for button in self.buttons[:1] if is_clear]

    def _group(self, form: Any, prefix: str, hidden: Pairs) -> Json:
        """:param hidden: Collects the hidden pairs. Each list has its own, for every entry."""
        members, is_in_list = {}, hidden is not self.hidden
        for field in form:
            attributes = vars(field.flags) | (field.render_kw or {})
            if attributes.get("disabled"):
                continue
            if is_a(field, "CSRFTokenField"):
                hidden.append((field.name, field.current_token))
            elif is_a(field, "SubmitField", "ButtonField"):
                # A button in a list's entry acts on that entry, and does not submit the form.
                if attributes.get("type", "submit") == "submit" and not is_in_list:
                    self.buttons.append(field)
            elif _is_upload(field) and is_in_list:
                _refuse_required_upload(field)
            elif _is_upload(field):
                self.files.append(_file(field, attributes))
            elif _is_fixed(field, attributes, is_in_list):
                hidden.append((field.name, field._value()))
            else:
                members[field.short_name] = self._field(field, prefix, hidden)
        return {"type": "group", "slot": "group", "members": members}

    def _field(self, field: Any, prefix: str, hidden: Pairs) -> Json:
        notes = list(meaning(field))
        if is_a(field, "FormField"):
            spec = self._group(field.form, field.name, hidden)
            spec["required"] = any(member["required"] for member in spec["members"].values())
        elif is_a(field, "FieldList"):
            spec = self._list(field)
        else:
            spec = (_choice if is_a(field, "SelectFieldBase") else _single)(field, notes)
            if self._hide_values and not _has_declared_value(field):
                spec["default"] = None
        return spec | {
            "name": field.name.removeprefix(prefix),
            "label": plain_text(field.label.text).strip().rstrip(":*").strip(),
            "description": sentences(*notes),
        }

    def _list(self, field: Any) -> Json:
        # A blank entry is described, since one that a record has filled holds that row's id.
        while field.entries:
            field.pop_entry()
        first = field.append_entry()
        if _is_upload(first):
            _refuse_required_upload(first)
        hidden: Pairs = []
        item = self._field(first, first.name, hidden)
        item["hidden"] = [(name.removeprefix(first.name), text) for name, text in hidden]
        return {
            "type": "list",
            "slot": "list",
            "format": first.name[len(field.name) : -1],
            "item": item,
            "limits": {"min_length": field.min_entries or None, "max_length": field.max_entries},
            "required": bool(field.flags.required or (field.min_entries and item["required"])),
        }


def _button_value(button: Any) -> str:
    if is_a(button, "SubmitField"):
        return plain_text(button.label.text)
    return str((button.render_kw or {}).get("value", button._value()))


def _file(field: Any, attributes: Json) -> Json:
    extensions = ",".join(f".{name}" for name in allowed_extensions(field.validators))
    return {
        "name": field.name,
        "label": plain_text(field.label.text),
        "accept": attributes.get("accept") or extensions,
        "multiple": bool(getattr(field.widget, "multiple", False)),
        "required": bool(field.flags.required),
    }


def _is_upload(field: Any) -> bool:
    return is_a(field, "FileField") or flask_admin.is_upload(field)


def _refuse_required_upload(field: Any) -> None:
    if field.flags.required:
        raise TypeError(
            f"The field {field.name!r} is a required file in a FieldList, which the dialog cannot"
            " ask for. Use a MultipleFileField, or make the field optional."
        )


def _is_fixed(field: Any, attributes: Json, is_in_list: bool) -> bool:
    # A blank hidden field is input if it is required, or if it says which row an entry is.
    if is_a(field, "HiddenField") and (field.data or not (field.flags.required or is_in_list)):
        return True
    is_text = hasattr(field, "_value") and not is_a(field, "BooleanField")
    return bool(attributes.get("readonly")) and is_text


def _has_declared_value(field: Any) -> bool:
    declared = field.default() if callable(field.default) else field.default
    return bool(field.data == declared or (declared is None and field.data is False))


def _choice(field: Any, notes: list[object]) -> Json:
    takes_numbers = getattr(field, "coerce", None) is int
    labels, chosen = {}, []
    try:
        choices = list(field.iter_choices())
    except NotImplementedError:
        # The page looks the choices up as the person types, so the agent gives an id.
        return {"type": "string", "slot": "value", "required": bool(field.flags.required)}
    for value, label, selected, *more in choices:
        if not (more and more[0] and "disabled" in more[0]):
            is_number = type(value) is int or (takes_numbers and value != "")
            value = int(value) if is_number else str(value)
            labels[value] = plain_text(label)
            chosen += [value] if selected else []
    optional = validator(field, "Optional") or getattr(field, "allow_blank", False)
    has_blank = labels.pop("", None) is not None
    chosen = [value for value in chosen if value in labels]
    if any(str(value).lower() != label.lower() for value, label in labels.items()):
        notes.append("Choices: " + "; ".join(f"{value} = {text}" for value, text in labels.items()))

    item: Json = {"type": "integer" if takes_numbers else "string"}
    if labels and getattr(field, "validate_choice", True):
        item["choices"] = list(labels)
    required = bool(field.flags.required) and not chosen
    if is_a(field, "SelectMultipleField") or getattr(field.widget, "multiple", False):
        many = {"type": "list", "slot": "many", "item": item, "default": chosen or None}
        return many | {"required": required, "stated": {"min_length": 1} if required else {}}
    may_be_blank = optional or (has_blank and not required)
    return item | {
        "slot": "text" if has_blank else "value",
        "has_blank": has_blank and all(isinstance(value, str) for value in labels),
        # A browser would send the first option. For an agent that would be a guess.
        "required": not (chosen or may_be_blank),
        "default": next(iter(chosen), None),
    }


def _single(field: Any, notes: list[object]) -> Json:
    kind = next((kind for base, kind in _TYPES if is_a(field, base)), "string")
    if kind == "boolean":
        required = bool(field.flags.required)
        return {"type": kind, "slot": "check", "format": "y", "required": required} | {
            "default": field.data
        }

    is_moment, secret = kind in ("date", "time", "datetime"), is_a(field, "PasswordField")
    # A date or time is taken as the person sees it, since datetime.now gives more than it holds.
    as_text = (kind == "string" or is_moment) and hasattr(field, "_value")
    default = field._value() if as_text else field.data
    spec: Json = {"type": kind, "slot": "text", "secret": secret, **_bounds(field, kind)}
    spec["default"] = None if default == "" or secret else default
    spec["required"] = _refuses_blank(field, kind) and spec["default"] is None
    if allowed := validator(field, "AnyOf"):
        spec["choices"] = list(allowed.values)
    if is_a(field, "MonthField", "WeekField"):
        notes.append(f"Written like {datetime.date(2030, 4, 1).strftime(field.format[0])}")
    if is_moment:
        notes.append("With no time zone" if kind == "datetime" else "")
        spec |= {"slot": kind, "format": field.format[0]}
    return spec


def _bounds(field: Any, kind: str) -> Json:
    bounds: Json = {}
    if (rule := validator(field, "Length")) and kind == "string":
        lengths = {"min_length": rule.min, "max_length": rule.max}
        bounds = {key: length for key, length in lengths.items() if length > 0}
    elif (rule := validator(field, "NumberRange")) and kind in ("integer", "float", "decimal"):
        for key, bound in (("ge", rule.min), ("le", rule.max)):
            bound = bound() if callable(bound) else bound
            if bound is not None and math.isfinite(bound):
                bounds[key] = json.loads(str(bound))
    spec: Json = {"limits": {}, "stated": {}}
    spec["stated" if bounds and rule.message else "limits"] = bounds
    if kind == "string" and "min_length" not in bounds and _refuses_blank(field, kind):
        spec["stated"]["min_length"] = 1
    return spec


def _refuses_blank(field: Any, kind: str) -> bool:
    """Whether the form is invalid when the field is left blank, as an omitted one is sent."""
    if field.flags.required:
        return True
    if validator(field, "Optional"):
        return False
    length, pattern = validator(field, "Length"), validator(field, "Regexp")
    allowed, barred = validator(field, "AnyOf"), validator(field, "NoneOf")
    return bool(
        kind != "string"
        or is_a(field, "MonthField", "WeekField")
        or validator(field, "Email", "URL", "UUID", "IPAddress")
        or (length and length.min > 0)
        or (pattern and not pattern.regex.match(""))
        or (allowed and "" not in allowed.values)
        or (barred and "" in barred.values)
    )
