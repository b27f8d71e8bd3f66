"""Read the values of number, date and time inputs as a browser reads them."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date
from fractions import Fraction

from ._scanner.schema import parse_number

_DAY = 24 * 60 * 60
_LAST_YEAR = 275_760
#: The calendar repeats every 400 years. That lets ``date`` check years beyond its own last one.
_DAYS_IN_400_YEARS = 146_097

_YEAR = "([0-9]{4,6})"
_TWO_DIGITS = "([0-9]{2})"
_TIME = re.compile(r"([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,3})?))?")


def position(kind: str, text: str) -> Fraction | None:
    """Return a value as a number in the unit of its ``step``, or ``None`` if it is not valid.

    :param kind: The input's type. It must be one of :data:`ORDERED_KINDS`.
    """
    try:
        return _READERS[kind](text)
    except ValueError:
        return None


def normalized_datetime(text: str) -> str:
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
