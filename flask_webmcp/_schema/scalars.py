"""Read the numbers, booleans, dates and times that agents send as text."""

from __future__ import annotations

import math
import re
import sys
import unicodedata
from typing import Any

from .._envelope import Json
from . import messages

_NUMBER = re.compile(r"[+-]?(\d{1,400}(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
#: One in English, and a thousand in German.
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
#: How a value of each format begins. Pydantic checks the rest.
_BEGINNINGS = {
    "date": re.compile(r"\d{4}-\d\d-\d\d"),
    "date-time": re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d"),
    "time": re.compile(r"\d\d:\d\d"),
    "duration": re.compile(r"[+-]?P"),
}
_SIGNS = {
    "\N{MINUS SIGN}": "-",
    "\N{FULLWIDTH HYPHEN-MINUS}": "-",
    "\N{FULLWIDTH PLUS SIGN}": "+",
    "\N{FULLWIDTH COLON}": ":",
    "\N{FULLWIDTH FULL STOP}": ".",
    "\N{ARABIC DECIMAL SEPARATOR}": ".",
    # Right-to-left text puts these invisible marks around a number's sign.
    "\N{ARABIC LETTER MARK}": "",
    "\N{LEFT-TO-RIGHT MARK}": "",
    "\N{RIGHT-TO-LEFT MARK}": "",
}


class Unreadable(Exception):
    """A value that does not fit its schema. The argument tells the agent what to give."""


def read_number(value: Any, schema: Json) -> Any:
    """Return an ``int`` or a ``float``. The text of a decimal stays text, to keep its digits."""
    is_integer = schema["type"] == "integer"
    if isinstance(value, str) and _NUMBER.fullmatch(text := _in_ascii(value)):
        if schema.get("format") == "decimal":
            return text
        if is_integer and _MAYBE_THOUSANDS.fullmatch(text):
            raise Unreadable(messages.ambiguous_point(text))
        whole, _, fraction = text.partition(".")
        is_whole = whole.lstrip("+-").isdigit() and not fraction.strip("0")
        value = int(whole) if is_whole else float(text)
    if type(value) is int:
        # Pydantic would turn an integer that is too large for a float into infinity.
        if not is_integer and "format" not in schema and abs(value) > sys.float_info.max:
            raise Unreadable(messages.NOT_FINITE)
        return value
    if type(value) is not float or not math.isfinite(value):
        raise Unreadable(messages.FORMATS[schema["type"]])
    return int(value) if is_integer and value.is_integer() else value


def read_boolean(value: Any) -> Any:
    text = value.strip().lower() if isinstance(value, str) else None
    return text == "true" if text in ("true", "false") else value


def read_string(value: Any, schema: Json) -> Any:
    """Return text as it is, unless it stands for a date, a time or a duration."""
    beginning = _BEGINNINGS.get(schema.get("format", ""))
    if beginning is None:
        return value
    if isinstance(value, str) and beginning.match(text := _in_ascii(value)):
        return text
    raise Unreadable(messages.FORMATS[schema["format"]])


def _in_ascii(text: str) -> str:
    """Strip the text, and write the digits and signs of any script in ASCII."""
    if not text.isascii():
        text = "".join(
            str(unicodedata.decimal(character, _SIGNS.get(character, character)))
            for character in text
        )
    return text.strip()
