"""What a form sends: the value that a browser keeps for each control, and the pairs they make."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from datetime import date
from fractions import Fraction

from .controls import TEXT_TYPES, Control, attribute
from .forms import Form

#: The texts that each of a form's controls submits.
Values = dict[Control, list[str]]

_ASCII_WHITESPACE = " \t\n\f\r"
COLOR = re.compile("#[0-9a-fA-F]{6}")

_DAY = 24 * 60 * 60
_LAST_YEAR = 275_760
#: The calendar repeats every 400 years. That lets ``date`` check years beyond its own last one.
_DAYS_IN_400_YEARS = 146_097

_NUMBER = re.compile(r"-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?(?<!\.)")
_YEAR = "([0-9]{4,6})"
_TWO_DIGITS = "([0-9]{2})"
_TIME = re.compile(r"([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,3})?))?")


def untouched_values(form: Form) -> Values:
    """Return what each control submits if nobody changes it."""
    values: Values = {}
    checked: dict[str, Control] = {}
    for control in form.controls:
        values[control] = [sanitized(control, text) for text in control.submitted_values]
        if control.kind == "radio" and control.has("checked"):
            # Checking a radio button clears the others of its name.
            if earlier := checked.get(control.get("name")):
                values[earlier] = []
            checked[control.get("name")] = control
    return values


def submitted(values: Values, button: Control | None) -> Iterator[tuple[str, str | None]]:
    """Yield the entries of ``new FormData(form, button)``. ``None`` stands for a file input."""
    for control, texts in values.items():
        name = control.get("name")
        if control is button and control.kind == "image":
            yield from ((f"{name}.{axis}" if name else axis, "0") for axis in "xy")
        elif not name or (control.disabled and control is not button):
            continue
        elif control is button:
            is_labelled_by_browser = control.element.name == "input"
            yield name, control.get("value", "Submit" if is_labelled_by_browser else "")
        elif control.kind == "file":
            yield name, None
        elif control.kind == "hidden" and name.lower() == "_charset_":
            yield name, "UTF-8"
        else:
            yield from ((name, text) for text in texts)
            if control.has("dirname") and control.kind in (*TEXT_TYPES, "hidden", "textarea"):
                yield control.get("dirname"), _direction(control)


def crlf(text: str) -> str:
    """Write line breaks as a browser does when it submits a form."""
    return re.sub(r"\r\n?|\n", "\r\n", text)


def setting(form: Form, button: Control | None, name: str) -> str:
    """Return one of the form's attributes, or the button's own version of it."""
    own = attribute(form.element, name)
    return own if button is None else button.get(f"form{name}", own)


def _direction(control: Control) -> str:
    stated = (attribute(tag, "dir").lower() for tag in (control.element, *control.element.parents))
    return next((direction for direction in stated if direction in ("ltr", "rtl")), "ltr")


def sanitized(control: Control, text: str) -> str:
    """Return the value that a browser keeps when a control is given this text."""
    kind = control.kind
    if kind == "color":
        # Chromium also reads the other ways in which CSS writes a colour.
        text = re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", text.strip(_ASCII_WHITESPACE))
        return text.lower() if COLOR.fullmatch(text) else "#000000"
    if kind == "range":
        return str(float(_slider_value(control, position(kind, text)))).removesuffix(".0")
    if kind in ORDERED_KINDS and position(kind, text) is None:
        return ""
    if kind == "datetime-local":
        return _normalized_datetime(text)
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
    near = start + math.floor((value - start) / step + Fraction(1, 2)) * step
    return next((each for each in (near, near - step, near + step) if low <= each <= high), value)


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


def parse_number(text: str) -> float | None:
    """Return the number that a browser reads in an attribute or a value, or ``None``."""
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def position(kind: str, text: str) -> Fraction | None:
    """Return a value as a number in the unit of its ``step``, or ``None`` if it is not valid.

    :param kind: The input's type. It must be one of :data:`ORDERED_KINDS`.
    """
    try:
        return _READERS[kind](text)
    except ValueError:
        return None


def _normalized_datetime(text: str) -> str:
    """Return a valid ``datetime-local`` value in the short form that a browser submits."""
    day, time = re.split("[T ]", text)
    if "." in time:
        time = time.rstrip("0").removesuffix(".")
    return f"{day}T{time[:5] if time[5:] == ':00' else time}"


def _number(text: str) -> Fraction:
    if (number := parse_number(text)) is None:
        raise ValueError(text)
    return Fraction(repr(number))


def _parts(pattern: str, text: str) -> list[int]:
    """Return the numbers in a date, of which the first is its year."""
    match = re.fullmatch(pattern, text)
    if match is None or not 0 < int(match[1]) <= _LAST_YEAR:
        raise ValueError(text)
    return [int(part) for part in match.groups()]


def _days(make_date: Callable[[int, int, int], date], year: int, *rest: int) -> int:
    """Return the days since the start of 1970."""
    cycles, year_in_cycle = divmod(year - 2000, 400)
    same_day = make_date(2000 + year_in_cycle, *rest)
    return (same_day - date(1970, 1, 1)).days + cycles * _DAYS_IN_400_YEARS


def _date(text: str) -> Fraction:
    return Fraction(_days(date, *_parts(f"{_YEAR}-{_TWO_DIGITS}-{_TWO_DIGITS}", text)))


def _month(text: str) -> Fraction:
    year, month = _parts(f"{_YEAR}-(0[1-9]|1[0-2])", text)
    return Fraction((year - 1970) * 12 + month - 1)


def _week(text: str) -> Fraction:
    # The day is the week's Thursday, because 1970 began on one.
    return Fraction(_days(date.fromisocalendar, *_parts(f"{_YEAR}-W{_TWO_DIGITS}", text), 4), 7)


def _time(text: str) -> Fraction:
    if (match := _TIME.fullmatch(text)) is None:
        raise ValueError(text)
    hours, minutes, seconds = match.groups("0")
    return (int(hours) * 60 + int(minutes)) * 60 + Fraction(seconds)


def _datetime(text: str) -> Fraction:
    day, time = re.split("[T ]", text)
    return _date(day) * _DAY + _time(time)


_READERS = {
    "date": _date,
    "datetime-local": _datetime,
    "month": _month,
    "number": _number,
    "range": _number,
    "time": _time,
    "week": _week,
}
#: The input types that have ``min``, ``max`` and ``step``.
ORDERED_KINDS = frozenset(_READERS)
