"""Check a field's value against its HTML constraints, such as ``required`` and ``max``.

In a page the browser does this, and ``static/forms/constraints.js`` has the same messages.
"""

from __future__ import annotations

import re
from fractions import Fraction

from pydantic_core import Url, ValidationError

from .._html.controls import TEXT_TYPES, Control
from .._html.values import ORDERED_KINDS, first_step_of, position, step_of
from ..declarative._patterns import matches

_HOST_LABEL = r"(?!-)(?:[^\W_]|-){1,63}(?<!-)"
_EMAIL = re.compile(rf"[a-zA-Z0-9.!#$%&'*+/=?^_`{{|}}~-]+@{_HOST_LABEL}(?:\.{_HOST_LABEL})*")
_NEVER_MISSING = ("button", "color", "fieldset", "hidden", "image", "output", "range", "reset")
_STEP_UNITS = {
    "date": " days",
    "datetime-local": " seconds",
    "month": " months",
    "time": " seconds",
    "week": " weeks",
}
#: Chromium forgives this part of a step, so that 0.1 + 0.2 is on a step of 0.1.
_STEP_TOLERANCE = Fraction(1, 2**24)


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


def _check_text(control: Control, text: str) -> str | None:
    parts = text.split(",") if control.kind == "email" and control.has("multiple") else [text]
    if control.kind == "email" and not all(map(_EMAIL.fullmatch, parts)):
        return "Give an email address."
    if control.kind == "url" and not _is_url(text):
        return "Give a full URL."
    pattern = control.get("pattern")
    if control.has("pattern") and not all(matches(pattern, part) for part in parts):
        return f"Give text that matches {pattern}."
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
