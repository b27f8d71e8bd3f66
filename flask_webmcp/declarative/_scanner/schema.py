"""Turn a form's controls into the JSON Schema that Chromium gives them."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from itertools import chain, zip_longest
from typing import Any

from bs4 import Tag

from . import patterns as _patterns
from .controls import TEXT_TYPES, Control, attribute, keyword
from .forms import Form

Schema = dict[str, Any]

_DATE_NOTE = "Dates MUST be provided in 'YYYY-MM-DD' format."
_MONTH = "[0-9]{4}-(0[1-9]|1[0-2])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9]"
_FORMATS = {
    "color": "^#[0-9a-zA-Z]{6}$",
    "date": "date",
    "month": f"^{_MONTH}$",
    "week": "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
}
_NUMBER = re.compile(r"-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?(?<!\.)")


def input_schema(form: Form, *, with_groups: bool = False) -> Schema:
    """Return the JSON Schema of a form's parameters.

    :param with_groups: Also use each :func:`shared_description`, which Chromium does not.
    """
    parameters = form.parameters.items()
    return {
        "type": "object",
        "properties": {name: _property(form, group, with_groups) for name, group in parameters},
        "required": [name for name, group in parameters if any(c.has("required") for c in group)],
    }


def description(form: Form, group: list[Control]) -> str:
    """Return the description that Chromium reads for a parameter, or ``""``."""
    if len(group) > 1:
        fieldset = _common_fieldset(form, group)
        return "" if fieldset is None else attribute(fieldset, "toolparamdescription")
    (control,) = group
    return control.get("toolparamdescription") or control.label or control.get("aria-description")


def shared_description(group: list[Control]) -> str:
    """Return the ``toolparamdescription`` that every radio button or checkbox of a group has.

    WTForms renders a group with no ``fieldset``, and copies its attributes to each member.
    """
    texts = {control.get("toolparamdescription") for control in group}
    return texts.pop() if len(texts) == 1 else ""


def _property(form: Form, group: list[Control], with_groups: bool) -> Schema:
    schema = _value_schema(group)
    text = description(form, group) or (shared_description(group) if with_groups else "")
    if group[0].kind == "date":
        text = f"{text} ({_DATE_NOTE})" if text else _DATE_NOTE
    return {**schema, "description": text} if text else schema


def _value_schema(group: list[Control]) -> Schema:
    control = group[0]
    match control.kind:
        case "checkbox" if len(group) == 1:
            return {"type": "boolean"}
        case "checkbox" | "radio":
            items = [(item.value, item.label or None) for item in group]
            return _choice(items, many=control.kind == "checkbox")
        case "select":
            items = [(option.value, option.text) for option in control.options]
            return _choice(items, many=control.has("multiple"))
        case "number":
            return _number(control) | _pattern(control)
        case "range":
            return _range(control)
        case "time":
            return {"type": "string", "format": f"^{_TIME}{_seconds(control)}$"}
        case "datetime-local":
            return {"type": "string", "format": f"^{_MONTH}-[0-9]{{2}}T{_TIME}{_seconds(control)}$"}
        case kind if kind in _FORMATS:
            return {"type": "string", "format": _FORMATS[kind]}
        case kind if kind in TEXT_TYPES or kind == "hidden":
            return {"type": "string"} | _pattern(control)
        case _:
            return {"type": "string"}


def _choice(items: list[tuple[str, str | None]], *, many: bool) -> Schema:
    choice = {
        "type": "string",
        "anyOf": [
            {"type": "string", "const": value} | ({} if title is None else {"title": title})
            for value, title in items
        ],
        "enum": [value for value, _ in items],
    }
    return {"type": "array", "items": choice, "uniqueItems": True} if many else choice


def _pattern(control: Control) -> Schema:
    pattern = control.get("pattern")
    return {"pattern": pattern} if control.has("pattern") and _patterns.is_valid(pattern) else {}


def _number(control: Control) -> Schema:
    bounds = {"minimum": _parse(control, "min"), "maximum": _parse(control, "max")}
    schema: Schema = {"type": "number"}
    schema |= {key: _plain(bound) for key, bound in bounds.items() if bound is not None}
    return schema if keyword(control.element, "step") == "any" else schema | _multiple_of(control)


def _range(control: Control) -> Schema:
    low, high = _parse(control, "min") or 0.0, _parse(control, "max")
    high = max(low, 100.0 if high is None else high)
    schema = {"type": "number", "minimum": _plain(low), "maximum": _plain(high)}
    return schema | _multiple_of(control)


def _multiple_of(control: Control) -> Schema:
    step = _step(control, default=1.0)
    base = _parse(control, "min")
    if base is None:
        base = _parse(control, "value") or 0.0
    # The arithmetic is decimal, because 0.3 is not a multiple of 0.1 in binary.
    offset = Fraction(Decimal(repr(base))) % Fraction(Decimal(repr(step)))
    return {} if offset else {"multipleOf": _plain(step)}


def _seconds(control: Control) -> str:
    step = round(_step(control, default=60.0), 3)
    if step < 1:
        return r"(:[0-5][0-9](\.[0-9]{1,3})?)?"
    return "(:[0-5][0-9])?" if step < 60 else ""


def _step(control: Control, *, default: float) -> float:
    step = _parse(control, "step")
    return step if step is not None and step > 0 else default


def _parse(control: Control, name: str) -> float | None:
    return parse_number(control.get(name))


def parse_number(text: str) -> float | None:
    """Return the number that a browser reads in an attribute or a value, or ``None``."""
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _plain(number: float) -> float:
    """Write a number as Chromium does: whole, or with at most 15 significant digits."""
    if not number.is_integer():
        return float(f"{number:.15g}")
    return int(Decimal(repr(number))) if abs(number) < 1e21 else number


def _common_fieldset(form: Form, group: list[Control]) -> Tag | None:
    # The group is in document order, so an ancestor of its first and last members holds them all.
    tag = _common_ancestor(group[0].element, group[-1].element)
    while tag is not None and tag is not form.element:
        if tag.name == "fieldset":
            return tag
        tag = tag.parent
    return None


def _common_ancestor(first: Tag, last: Tag) -> Tag | None:
    seen = set()
    for tag in chain.from_iterable(zip_longest(first.parents, last.parents)):
        if tag is not None and id(tag) in seen:
            return tag
        seen.add(id(tag))
    return None
