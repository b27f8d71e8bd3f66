"""Turn an agent's JSON value into the texts that a field submits, or refuse it.

The runtime applies the same rules in ``static/forms/values.js``, where the browser does the
parsing. A table of cases in the tests holds the two equal.
"""

from __future__ import annotations

import json
import math
import re
import unicodedata
from contextlib import suppress
from fractions import Fraction

from ._formats import ORDERED_KINDS, normalized_datetime, position
from ._marker import Kind
from ._scanner.controls import TEXT_TYPES, Control

_MAX_CHOICES_LISTED = 30
_ASCII_WHITESPACE = " \t\n\f\r"
_COLOR = re.compile("#[0-9a-fA-F]{6}")
_FORMATS = {
    "color": "a colour as #rrggbb",
    "date": "a date as YYYY-MM-DD",
    "datetime-local": "a date and time as YYYY-MM-DDTHH:MM",
    "month": "a month as YYYY-MM",
    "number": "a number",
    "range": "a number",
    "time": "a time as HH:MM",
    "week": "a week as YYYY-Www",
}


class Refusal(Exception):
    """A value that a field cannot take. The message tells the agent what to give instead."""


def kind_of(field: list[Control]) -> Kind:
    """Return the JSON type of a field's parameter, or ``"password"`` for a string to mask."""
    first = field[0]
    if first.kind == "checkbox":
        return "array" if len(field) > 1 else "boolean"
    if first.kind == "select" and first.has("multiple"):
        return "array"
    if first.kind in ("number", "range"):
        return "number"
    return "password" if first.kind == "password" else "string"


def texts_for(field: list[Control], value: object) -> list[str]:
    """Return what a field submits once it has an agent's value, or raise :exc:`Refusal`."""
    control, kind = field[0], kind_of(field)
    if kind == "boolean":
        return [control.value] if _to_boolean(value) else []

    texts = [_to_text(item) for item in (_to_list(value) if kind == "array" else [value])]
    if control.kind in ("checkbox", "radio", "select"):
        return _to_choices(field, texts)
    if control.kind in _FORMATS:
        return [_to_formatted(control, texts[0])]
    _check_text(control, texts[0])
    return [_sanitized(control, texts[0])]


def untouched_texts(control: Control) -> list[str]:
    """Return what a control submits if nobody changes it, once a browser has read its markup."""
    texts = control.submitted_values
    return texts if control.kind == "select" else [_sanitized(control, text) for text in texts]


def _to_boolean(value: object) -> bool:
    word = "" if isinstance(value, list | dict) else _to_text(value).strip().lower()
    if word not in ("true", "1", "false", "0"):
        raise Refusal("Give true or false.")
    return word in ("true", "1")


def _to_list(value: object) -> list[object]:
    # Agents often send a list as a JSON string.
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    if not isinstance(value, list):
        raise Refusal("Give a list.")
    return value


def _to_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float):
        raise Refusal("Give text or a number.")
    # JavaScript writes 2.0 as "2".
    return json.dumps(value).removesuffix(".0")


def _to_choices(field: list[Control], texts: list[str]) -> list[str]:
    choices = field[0].options if field[0].kind == "select" else field
    allowed = [choice.value for choice in choices if not choice.disabled]
    if set(texts) <= set(allowed):
        return [value for value in dict.fromkeys(allowed) if value in texts]
    listed = ", ".join(f"'{value}'" for value in allowed[:_MAX_CHOICES_LISTED])
    raise Refusal(f"Give one of: {listed}{', …' if len(allowed) > _MAX_CHOICES_LISTED else '.'}")


def _check_text(control: Control, text: str) -> None:
    if control.kind != "textarea" and re.search(r"[\r\n]", text):
        raise Refusal("Give one line of text.")
    # A browser counts UTF-16 code units, and counts a line break as one.
    length = len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2
    most, least = control.get("maxlength").strip(), control.get("minlength").strip()
    if most.isdecimal() and length > int(most):
        raise Refusal(f"Give at most {int(most)} characters.")
    if least.isdecimal() and 0 < length < int(least):
        raise Refusal(f"Give at least {int(least)} characters.")


def _to_formatted(control: Control, given: str) -> str:
    kind = control.kind
    text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), given.strip())
    is_clearing = not text and kind not in ("color", "range")
    is_valid = _COLOR.fullmatch(text) if kind == "color" else position(kind, text) is not None
    if not (is_valid or is_clearing):
        raise Refusal(f"Give {_FORMATS[kind]}.")

    kept = _sanitized(control, text)
    if kind == "range" and position(kind, kept) != position(kind, text):
        low, high, step = (control.get(name) for name in ("min", "max", "step"))
        steps = "" if step.lower() == "any" else f", in steps of {step or 1}"
        raise Refusal(f"Give a number from {low or 0} to {high or 100}{steps}.")
    return kept


def _sanitized(control: Control, text: str) -> str:
    """Return the value that a browser keeps when a control is given this text."""
    kind = control.kind
    if kind == "color":
        return text.lower() if _COLOR.fullmatch(text) else "#000000"
    if kind == "range":
        return _to_text(float(_slider_value(control, position(kind, text))))
    if kind in ORDERED_KINDS and position(kind, text) is None:
        return ""
    if kind == "datetime-local":
        return normalized_datetime(text)
    if kind == "email" and control.has("multiple"):
        return ",".join(address.strip(_ASCII_WHITESPACE) for address in text.split(","))
    if kind in TEXT_TYPES:
        text = re.sub(r"[\r\n]", "", text)
    return text.strip(_ASCII_WHITESPACE) if kind in ("email", "url") else text


def _slider_value(slider: Control, wanted: Fraction | None) -> Fraction:
    """Return the nearest value that a slider can take. With none wanted, it is in the middle."""
    low = position("range", slider.get("min")) or Fraction(0)
    high = position("range", slider.get("max"))
    high = max(low, Fraction(100) if high is None else high)
    value = (low + high) / 2 if wanted is None else min(max(wanted, low), high)
    if (step := step_of(slider)) is None:
        return value
    start = first_step_of(slider)
    value = start + math.floor((value - start) / step + Fraction(1, 2)) * step
    return value - step if value > high else value + step if value < low else value


def step_of(control: Control) -> Fraction | None:
    """Return the distance between a control's valid values, or ``None`` for ``step="any"``."""
    if control.get("step").lower() == "any":
        return None
    step = position("number", control.get("step"))
    if step is not None and step > 0:
        return step
    return Fraction(60 if control.kind in ("datetime-local", "time") else 1)


def first_step_of(control: Control) -> Fraction:
    """Return the value from which a control's steps are counted."""
    starts = (position(control.kind, control.get(name)) for name in ("min", "value"))
    return next((start for start in starts if start is not None), Fraction(0))
