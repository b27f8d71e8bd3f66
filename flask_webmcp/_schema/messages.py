"""Say what is wrong with a value in words that an agent can act on."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

#: The keys and indexes that lead to a value in the input.
Path = tuple[str | int, ...]

MAX_PROBLEMS = 50
_MAX_MESSAGE = 400
_MAX_PATH = 100
#: With more errors than this, even asking pydantic for the list would take too much memory.
_MAX_ERRORS_LISTED = 20_000

MISSING = "Give a value: it is required."
NOT_FINITE = "Give a finite number."
NOT_ALL_CHECKED = "The input is large, so the items after a faulty one may have faults too."

FORMATS = {
    "date": "Give a date as YYYY-MM-DD.",
    "date-time": "Give a date and time as YYYY-MM-DDTHH:MM:SS.",
    "time": "Give a time as HH:MM or HH:MM:SS, on the 24-hour clock.",
    "duration": "Give a duration in ISO 8601, such as PT1H30M.",
    "integer": "Give a whole number, in digits.",
    "number": "Give a number, in digits with a point for decimals.",
}
_OBJECT = "Give an object."
_LIST = "Give a list."
_BY_KIND = {
    "missing": MISSING,
    "string_type": "Give a string.",
    "bool_type": "Give true or false.",
    "bool_parsing": "Give true or false.",
    "int_from_float": FORMATS["integer"],
    "dict_type": _OBJECT,
    "model_type": _OBJECT,
    "dataclass_type": _OBJECT,
    "list_type": _LIST,
    "tuple_type": _LIST,
    "set_type": _LIST,
    "date_parsing": "Give a date that exists, as YYYY-MM-DD.",
    "date_from_datetime_parsing": "Give a date that exists, as YYYY-MM-DD.",
    "date_from_datetime_inexact": "Give a date as YYYY-MM-DD, with no time.",
    "datetime_parsing": FORMATS["date-time"],
    "datetime_from_date_parsing": FORMATS["date-time"],
    "time_parsing": FORMATS["time"],
    "time_delta_parsing": FORMATS["duration"],
    "timezone_aware": "Give the time with its offset, such as Z or +01:00.",
    "timezone_naive": "Give the time with no offset.",
}
_REWORDED = [
    (re.compile(r"^(Value error|Assertion failed), "), ""),
    (re.compile(r"^Input should be (?=greater|less|in the)"), "Give a value "),
    (re.compile(r"^Input should be "), "Give "),
    (re.compile(r"^(String|List|Set|Tuple|Dictionary) should have | after validation"), ""),
    (re.compile(r"^(?=at (least|most) )"), "Give "),
    (re.compile(r"^String should match pattern"), "Give text that matches"),
    (
        re.compile(r"^Input tag .* found using (.*) does not match .*? tags:", re.S),
        r"Set \1 to one of",
    ),
]


def unknown(name: str, known: list[str]) -> str:
    """Return the message for a parameter that does not exist."""
    if not known:
        return "There is no such parameter. Leave it out."
    if close := difflib.get_close_matches(name[:_MAX_PATH].lower(), known, 1):
        return f"There is no such parameter. Did you mean {close[0]}?"
    return f"There is no such parameter. The parameters are {', '.join(known)}."


def ambiguous_point(text: str) -> str:
    """Return the message for an integer written as "1.000"."""
    return (
        f"{text} is ambiguous: its point may mark decimals or thousands. Give a whole number with"
        " no separators."
    )


def either(messages: Iterable[str]) -> str:
    """Join the messages from the branches of a union."""
    first, *others = dict.fromkeys(messages)
    return " Or: ".join([first, *others[:3]])


def explain(failure: ValidationError, value: Any) -> dict[Path, str]:
    """Return pydantic's errors in our words, by their place in ``value``."""
    if failure.error_count() > _MAX_ERRORS_LISTED:
        return {(): "The input has too many faults to list. Send a small part to learn of them."}
    found: dict[Path, list[str]] = {}
    for error in failure.errors(include_url=False, include_context=False, include_input=False):
        path = _place(error, value)
        if path in found or len(found) <= MAX_PROBLEMS:
            found.setdefault(path, []).append(_BY_KIND.get(error["type"]) or _reword(error["msg"]))
    return {path: either(messages) for path, messages in found.items()}


def by_dotted_path(problems: dict[Path, str]) -> dict[str, str]:
    """Return the ``fields`` of an ``invalid_input`` answer, cut to a bounded size."""
    fields = {
        _clip(".".join(map(str, path)), _MAX_PATH): _clip(message, _MAX_MESSAGE)
        for path, message in list(problems.items())[:MAX_PROBLEMS]
    }
    if len(problems) > MAX_PROBLEMS:
        fields[""] = f"These are only the first {MAX_PROBLEMS} faults."
    return fields


def _place(error: ErrorDetails, value: Any) -> Path:
    """Return an error's location, without the names that pydantic gives to a union's branches."""
    path = []
    for part in error["loc"]:
        if (isinstance(value, dict) and part in value) or (
            isinstance(value, list) and isinstance(part, int) and part < len(value)
        ):
            value = value[part]  # type: ignore[index]
            path.append(part)
    return (*path, *error["loc"][-1:]) if error["type"] == "missing" else tuple(path)


def _reword(message: str) -> str:
    for pattern, replacement in _REWORDED:
        message = pattern.sub(replacement, message)
    return message + "." if message[-1:].isascii() and message[-1:] not in ".?!" else message


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
