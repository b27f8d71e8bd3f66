"""Describe a WTForms form as plain data, from which a schema and a request can be made.

Anyone may read the description, and a form's object may hold records. So the object says only which
fields there are. All else is read from a second field, made afresh from what the form's class has.

Each field's description is a dict with these keys, of which only ``type`` is always there.

``type``, ``choices``, ``item``, ``members``
    What the field holds. A ``list`` has an ``item``, and a ``group`` has ``members`` by key.
``required``, ``default``, ``secret``, ``label``, ``description``
    As a schema states them.
``limits``, ``stated``
    Bounds, by pydantic's names. The stated ones are left for the form to enforce, in its own words.
``name``, ``slot``, ``format``, ``clears``, ``labels``, ``hidden``
    How a browser sends it, as ``Slot`` has it. ``hidden`` pairs go with each entry of a list.
"""

from __future__ import annotations

import datetime
import json
import math
from collections.abc import Collection
from typing import Any

from .._hosts import MAX_CHOICES_IN_A_SCHEMA, UNLISTED_NOTE
from .._protocol import FileField, Json
from .._text import plain_text, sentences
from . import flask_admin
from .flask_wtf import allowed_extensions
from .wtforms import is_a, meaning, validator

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
_PRESENCE = ("Optional", "DataRequired", "InputRequired")


def declarations(form_class: type) -> dict[str, Any]:
    """The unbound fields of a form's class, by their names in the HTML."""
    members = {k: v for base in reversed(form_class.__mro__) for k, v in vars(base).items()}
    return {v.name or key: v for key, v in members.items() if is_a(type(v), "UnboundField")}


def declared_buttons(form_class: type) -> list[str]:
    unbound = declarations(form_class).items()
    return [name for name, u in unbound if _submits(u.field_class, u.kwargs.get("render_kw"))]


class FormDescription:
    """What an agent may set in a form, and what a browser would send besides.

    :param made_at_run_time: The fields that a function has put into the form's class.
    :param has_page: Whether a page's options are there to match a choice that is not listed.
    """

    def __init__(self, form: Any, made_at_run_time: Collection[str], has_page: bool) -> None:
        self._has_page = has_page
        #: The CSRF token, and the hidden and read-only fields that have a default.
        self.hidden: Pairs = []
        #: The value of each submit button, by name.
        self.buttons: dict[str, str] = {}
        self.files: list[FileField] = []
        #: The fields by their names in the HTML. A list has one entry.
        self.by_name: dict[str, Any] = {}
        self.fields = self._group(form, "", self.hidden, made_at_run_time)

    def _group(self, form: Any, prefix: str, hidden: Pairs, undeclared: Collection[str]) -> Json:
        """:param hidden: Collects the hidden pairs. Each list has its own, for every entry."""
        members, is_in_list = {}, hidden is not self.hidden
        declared = {k: v for k, v in declarations(type(form)).items() if k not in undeclared}
        for field in form:
            attributes = vars(field.flags) | (field.render_kw or {})
            if attributes.get("disabled"):
                continue
            if is_a(field, "CSRFTokenField"):
                hidden.append((field.name, field.current_token))
                continue
            unbound = declared.get(field.short_name)
            public = _public_twin(field, form, unbound)
            if is_a(field, "SubmitField", "ButtonField"):
                # A button in a list's entry acts on that entry, and does not submit the form.
                if _submits(field, attributes) and not is_in_list:
                    self.buttons[field.name] = _button_value(public)
            elif _is_upload(field) and is_in_list:
                _refuse_required_upload(field)
            elif _is_upload(field):
                self.files.append(_file(public, attributes))
            elif _is_fixed(public, attributes):
                hidden += [(field.name, public._value())] if public.default is not None else []
            else:
                members[field.short_name] = self._field(field, public, unbound, prefix, hidden)
        return {"type": "group", "slot": "group", "members": members}

    def _field(self, field: Any, public: Any, unbound: Any, prefix: str, hidden: Pairs) -> Json:
        self.by_name[field.name] = field
        notes = list(meaning(public))
        if is_a(field, "FormField"):
            undeclared = () if unbound else declarations(type(field.form))
            spec = self._group(field.form, field.name, hidden, undeclared)
            spec["required"] = any(member["required"] for member in spec["members"].values())
        elif is_a(field, "FieldList"):
            spec = self._list(public, unbound and public.unbound_field)
        elif is_a(field, "SelectFieldBase"):
            spec = _choice(public, _has_written_choices(field, unbound), self._has_page, notes)
        else:
            spec = _single(public, notes)
        if callable(field.default):
            spec["required"] = False  # The page has its value.
        # In a list, a hidden field says which row an entry is.
        if is_a(field, "HiddenField") and hidden is self.hidden:
            spec["slot"] = "hidden"
        return spec | {
            "name": field.name.removeprefix(prefix),
            "label": plain_text(public.label.text).strip().rstrip(":*").strip(),
            "description": sentences(*notes),
        }

    def _list(self, field: Any, unbound: Any) -> Json:
        while field.entries:
            field.pop_entry()
        first = field.append_entry()
        if _is_upload(first):
            _refuse_required_upload(first)
        hidden: Pairs = []
        public = _without_values(first if unbound else _anonymous(first), unbound)
        item = self._field(first, public, unbound, first.name, hidden)
        item["hidden"] = [(name.removeprefix(first.name), text) for name, text in hidden]
        return {
            "type": "list",
            "slot": "list",
            "format": first.name[len(field.name) : -1],
            "item": item,
            "limits": {"min_length": field.min_entries or None, "max_length": field.max_entries},
            "required": bool(field.flags.required or (field.min_entries and item["required"])),
        }


def _public_twin(field: Any, form: Any, unbound: Any) -> Any:
    """The field as its class declares it, without what a function, a query or a record gives."""
    if unbound is None:
        return _without_values(_anonymous(field), None)
    options = {
        "name": field.short_name,
        "prefix": field.name.removesuffix(field.short_name),
        "translations": form.meta.get_translations(form),
    }
    return _without_values(form.meta.bind_field(form, unbound, options), unbound)


def _anonymous(field: Any) -> Any:
    """A copy of a field that was made at run time, without its texts and rules."""
    twin = _copy(field)
    twin.label, twin.description = type(field.label)(field.id, ""), ""
    twin.validators = [rule for rule in field.validators if is_a(rule, *_PRESENCE)]
    return twin


def _without_values(field: Any, unbound: Any) -> Any:
    twin, default = _copy(field), unbound and unbound.kwargs.get("default")
    if not is_a(twin, "FormField"):
        twin.default = () if is_a(twin, "FieldList") else None if callable(default) else default
        twin.process(None)
    return twin


def _copy(field: Any) -> Any:
    """``copy.copy`` would call the class's ``__new__``, which gives an unbound field."""
    twin = object.__new__(type(field))
    vars(twin).update(vars(field))
    return twin


def _has_written_choices(field: Any, unbound: Any) -> bool:
    """Whether the class lists the field's choices, and nothing has changed them since."""
    if not (unbound and is_a(field, "SelectField")):
        return False
    written = unbound.kwargs.get("choices", unbound.args[3] if len(unbound.args) > 3 else None)
    return isinstance(written, Collection) and list(field.choices or ()) == list(written)


def _submits(field: Any, attributes: Json | None) -> bool:
    is_button = is_a(field, "SubmitField", "ButtonField")
    return is_button and (attributes or {}).get("type", "submit") == "submit"


def _button_value(button: Any) -> str:
    if is_a(button, "SubmitField"):
        return plain_text(button.label.text) or "Submit"
    return str((button.render_kw or {}).get("value", button._value()))


def _file(field: Any, attributes: Json) -> FileField:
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


def _is_fixed(field: Any, attributes: Json) -> bool:
    if is_a(field, "HiddenField") and field.default:
        return True
    is_text = not is_a(field, "BooleanField", "FormField") and hasattr(field, "_value")
    return bool(attributes.get("readonly")) and is_text


def _choice(field: Any, is_written: bool, has_page: bool, notes: list[object]) -> Json:
    takes_numbers = getattr(field, "coerce", None) is int
    labels, chosen = {}, []
    for value, label, selected, *more in field.iter_choices() if is_written else ():
        if not (more and more[0] and more[0].get("disabled", False) is not False):
            is_number = type(value) is int or (takes_numbers and value != "")
            value = int(value) if is_number else str(value)
            labels[value] = plain_text(label)
            chosen += [value] if selected else []
    optional = validator(field, "Optional") or getattr(field, "allow_blank", False)
    has_blank = labels.pop("", None) is not None
    chosen = [value for value in chosen if value in labels]
    required = bool(field.flags.required) and not chosen
    may_be_blank = bool(optional or (has_blank and not required))
    # A browser would send the first option. For an agent that would be a guess.
    needs_choice = not (chosen or may_be_blank) if labels else required
    if has_page and len(labels) > MAX_CHOICES_IN_A_SCHEMA:
        labels, chosen = {}, []
    if not labels:
        notes.append(UNLISTED_NOTE)
    elif any(str(value).lower() != label.lower() for value, label in labels.items()):
        notes.append("Choices: " + "; ".join(f"{value} = {text}" for value, text in labels.items()))

    item: Json = {"type": "integer" if takes_numbers and labels else "string"}
    if labels and getattr(field, "validate_choice", True):
        item["choices"] = list(labels)
    spec = {"labels": {str(value): label for value, label in labels.items()}, "required": required}
    if is_a(field, "SelectMultipleField") or getattr(field.widget, "multiple", False):
        many = {"type": "list", "slot": "many", "item": item, "default": chosen or None}
        return spec | many | {"stated": {"min_length": 1} if required else {}}
    return (spec | item) | {
        "slot": "text" if has_blank else "value",
        "clears": may_be_blank,
        "required": needs_choice,
        "default": next(iter(chosen), None),
    }


def _single(field: Any, notes: list[object]) -> Json:
    kind = next((kind for base, kind in _TYPES if is_a(field, base)), "string")
    default = None if field.default is None else field.data
    if kind == "boolean":
        required = bool(field.flags.required)
        return {
            "type": kind,
            "slot": "check",
            "format": "y",
            "required": required,
            "default": default,
        }

    secret, refuses_blank = is_a(field, "PasswordField"), _refuses_blank(field, kind)
    if kind == "string" and default is not None and hasattr(field, "_value"):
        default = field._value()
    spec: Json = {"type": kind, "slot": "text", "secret": secret, **_bounds(field, kind)}
    spec["default"] = None if secret or (default == "" and refuses_blank) else default
    spec |= {"required": refuses_blank and spec["default"] is None, "clears": not refuses_blank}
    if allowed := validator(field, "AnyOf"):
        spec["choices"] = list(allowed.values)
    if is_a(field, "MonthField", "WeekField"):
        notes.append(f"Written like {datetime.date(2030, 4, 1).strftime(field.format[0])}")
    if kind == "datetime":
        notes.append("With no time zone")
    if default is not None and kind in ("date", "time", "datetime"):
        # A default is taken as the person sees it, since it may hold more than the field can.
        field.process_formdata([field._value()])
        spec["default"] = field.data.replace(tzinfo=None) if kind == "datetime" else field.data
    return spec


def _bounds(field: Any, kind: str) -> Json:
    bounds: Json = {}
    if (rule := validator(field, "Length")) and kind == "string":
        lengths = {"min_length": rule.min, "max_length": rule.max}
        bounds = {key: length for key, length in lengths.items() if length > 0}
    elif (rule := validator(field, "NumberRange")) and kind in ("integer", "float", "decimal"):
        for key, bound in (("ge", rule.min), ("le", rule.max)):
            if not (bound is None or callable(bound)) and math.isfinite(bound):
                bounds[key] = json.loads(str(bound))
    spec: Json = {"limits": {}, "stated": {}}
    spec["stated" if bounds and rule.message else "limits"] = bounds
    if kind == "string" and "min_length" not in bounds and _refuses_blank(field, kind):
        spec["stated"]["min_length"] = 1
    return spec


def _refuses_blank(field: Any, kind: str) -> bool:
    """Whether the form is invalid when the field is left blank."""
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
