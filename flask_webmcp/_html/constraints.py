"""Check a field's value against its HTML constraints, such as ``required`` and ``max``.

In a page the browser does this, and ``static/forms/constraints.js`` has the same messages.
``pattern`` is left out, since only the ``declarative`` extra can read one.
"""

from __future__ import annotations

import re
from fractions import Fraction

from pydantic_core import Url, ValidationError

from .controls import TEXT_TYPES, Control
from .forms import Form
from .values import COLOR, ORDERED_KINDS, first_step_of, position, step_of

_HOST_LABEL = r"(?!-)(?:[^\W_]|-){1,63}(?<!-)"
_EMAIL = re.compile(rf"[a-zA-Z0-9.!#$%&'*+/=?^_`{{|}}~-]+@{_HOST_LABEL}(?:\.{_HOST_LABEL})*")
_NEVER_MISSING = ("button", "color", "fieldset", "hidden", "image", "output", "range", "reset")
FORMATS = {
    "color": "a colour as #rrggbb",
    "date": "a date as YYYY-MM-DD",
    "datetime-local": "a date and time as YYYY-MM-DDTHH:MM",
    "month": "a month as YYYY-MM",
    "number": "a number",
    "range": "a number",
    "time": "a time as HH:MM",
    "week": "a week as YYYY-Www",
}
_STEP_UNITS = {
    "date": " days",
    "datetime-local": " seconds",
    "month": " months",
    "time": " seconds",
    "week": " weeks",
}
#: Chromium forgives this part of a step, so that 0.1 + 0.2 is on a step of 0.1.
_STEP_TOLERANCE = Fraction(1, 2**24)


def untypable(control: Control, text: str) -> str | None:
    """Return a message if a person could not even put this text into the control."""
    kind = control.kind
    if kind in FORMATS:
        is_clearing = not text and kind not in ("color", "range")
        is_valid = COLOR.fullmatch(text) if kind == "color" else position(kind, text) is not None
        return None if is_valid or is_clearing else f"Give {FORMATS[kind]}."
    if kind != "textarea" and re.search(r"[\r\n]", text):
        return "Give one line of text."
    # A browser counts UTF-16 code units, and counts a line break as one.
    length = len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2
    most, least = control.get("maxlength").strip(), control.get("minlength").strip()
    if most.isdecimal() and length > int(most):
        return f"Give at most {int(most)} characters."
    if least.isdecimal() and 0 < length < int(least):
        return f"Give at least {int(least)} characters."
    return None


def skips_constraints(form: Form, button: Control | None) -> bool:
    return "novalidate" in form.element.attrs or bool(button and button.has("formnovalidate"))


def missing_value(control: Control, texts: list[str]) -> str | None:
    """Return a message if a required control has no value.

    :param texts: What the control submits. For a radio button, what its group submits.
    """
    if not control.has("required") or control.kind in (*_NEVER_MISSING, "submit"):
        return None
    if control.kind == "file":
        return "Ask the person to choose a file: it is required."
    has_value = texts if control.kind in ("checkbox", "radio") else any(texts)
    return None if has_value else "Give a value: it is required."


def broken_constraint(control: Control, texts: list[str]) -> str | None:
    """Return a message for the first constraint that a control's value breaks."""
    if not any(texts):
        return missing_value(control, texts)
    if control.kind in TEXT_TYPES:
        return _check_text(control, texts[0])
    if control.kind in ORDERED_KINDS and (value := position(control.kind, texts[0])) is not None:
        return _check_bounds(control, value) or _check_step(control, value)
    return None


def values_in(control: Control, text: str) -> list[str]:
    return text.split(",") if control.kind == "email" and control.has("multiple") else [text]


def _check_text(control: Control, text: str) -> str | None:
    if control.kind == "email" and not all(map(_EMAIL.fullmatch, values_in(control, text))):
        return "Give an email address."
    if control.kind == "url" and not _is_url(text):
        return "Give a full URL."
    return None


def _is_url(text: str) -> bool:
    try:
        Url(text)
    except ValidationError:
        return False
    return True


def _check_bounds(control: Control, value: Fraction) -> str | None:
    low, high = (position(control.kind, control.get(name)) for name in ("min", "max"))
    too_low, too_high = low is not None and value < low, high is not None and value > high
    # A time's bounds may span midnight, as from 22:00 to 06:00. Then it need only meet one.
    spans_midnight = control.kind == "time" and low is not None and high is not None and low > high
    if spans_midnight and not (too_low and too_high):
        return None
    if too_low:
        return f"Give at least {control.get('min')}."
    return f"Give at most {control.get('max')}." if too_high else None


def _check_step(control: Control, value: Fraction) -> str | None:
    if (step := step_of(control)) is None:
        return None
    steps = (value - first_step_of(control)) / step
    if abs(steps - round(steps)) <= _STEP_TOLERANCE:
        return None
    size = control.get("step") if position("number", control.get("step")) == step else step
    start = control.get("min") or control.get("value")
    unit = _STEP_UNITS.get(control.kind, "")
    return f"Give a value in steps of {size}{unit}{start and f' from {start}'}."
