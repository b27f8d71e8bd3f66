"""Read values as agents really send them, and refuse what pydantic would have to guess at.

Pydantic's lax mode takes ``true`` for 1 and a number for a date, ignores unknown keys, and refuses
``"2"`` for ``Literal[2]``. This walks the input beside its schema and settles those cases first.
It also turns away input that would cost pydantic too much time or memory.
"""

from __future__ import annotations

import math
import re
import sys
import unicodedata
from typing import Any

from pydantic_core import from_json

from .._protocol import Json
from . import messages
from .json_schema import DECLARED, Definitions, fault, fits
from .messages import MAX_PROBLEMS, Path

MAX_DEPTH = 32

# Pydantic validates a value once for each branch of a union that has no discriminator, so the work
# multiplies where such unions are nested. Values that it would validate more than _USUAL_REPEATS
# times may take _MAX_REPEATED_WORK validations between them.
_USUAL_REPEATS = 16
_MAX_REPEATED_WORK = 20_000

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


class Coercion:
    """One walk over one input. Afterwards, ``problems`` has a message for each refused value."""

    def __init__(self, definitions: Definitions) -> None:
        self.problems: dict[Path, str] = {}
        #: Whether the input has been refused outright, and must not be given to pydantic.
        self.has_stopped = False
        self._definitions = definitions
        self._repeats = 1
        self._repeated_work = 0

    def read(self, value: Any, schema: Any, path: Path) -> Any:
        """Return the value in its plain form, or ``None`` if it cannot be read."""
        if self.has_stopped:
            return None
        if len(path) > MAX_DEPTH:
            return self._refuse(path[:1], f"Give a value nested at most {MAX_DEPTH} deep.")
        schema = self._definitions.resolve(schema)
        try:
            value = self._read_by_type(value, schema, path)
        except Unreadable as error:
            return self._refuse(path, str(error))
        if DECLARED in schema and (message := fault(value, schema)):
            self._refuse(path, message)
        return value

    def _read_by_type(self, value: Any, schema: Json, path: Path) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            raise Unreadable(messages.NOT_FINITE)
        kind = schema.get("type")
        if kind == "string":
            return read_string(value, schema)
        if kind in ("integer", "number"):
            return read_number(value, schema)
        if kind == "boolean":
            return read_boolean(value)
        if "anyOf" in schema or "oneOf" in schema:
            return self._read_union(value, schema, path)
        if kind in ("object", "array") and isinstance(value, str):
            value = _unpacked(value)
        if isinstance(value, dict):
            return self._read_object(value, schema, path)
        if isinstance(value, list):
            return self._read_list(value, schema, path)
        return value

    def _read_list(self, value: list[Any], schema: Json, path: Path) -> list[Any]:
        self._count_work(len(value), path)
        first, rest = schema.get("prefixItems", ()), schema.get("items")
        return [
            self.read(item, first[index] if index < len(first) else rest, (*path, index))
            for index, item in enumerate(value)
        ]

    def _read_object(self, value: Json, schema: Json, path: Path) -> Json:
        self._count_work(len(value), path)
        known = schema.get("properties", {})
        others = schema.get("additionalProperties", "properties" not in schema)
        for patterned in schema.get("patternProperties", {}).values():
            others = patterned
        keys = schema.get("propertyNames", {})
        read = {}
        for name, item in value.items():
            if self.has_stopped:
                break
            if name in known:
                if item is not None or not _null_means_default(name, schema):
                    read[name] = self.read(item, known[name], (*path, name))
            elif others is False:
                self._refuse((*path, name), messages.unknown(name, list(known)))
            elif DECLARED in keys and (message := fault(name, keys)):
                self._refuse((*path, name), f"This key is not allowed. {message}")
            else:
                read[name] = self.read(item, others, (*path, name))
        for name in schema.get("required", ()):
            if name not in value:
                self._refuse((*path, name), messages.MISSING)
        return read

    def _read_union(self, value: Any, schema: Json, path: Path) -> Any:
        union = self._definitions.union(schema)
        if value is None and union.by_type[type(None)]:
            return None
        if schema.get("anyOf", [])[1:] == [{"type": "null"}]:
            return self.read(value, schema["anyOf"][0], path)
        if len(union.branches) == 1:
            return self.read(value, union.branches[0], path)

        if isinstance(value, str) and not union.by_type[str]:
            value = _unpacked(value)
        fitting = union.by_type[type(value)]
        if isinstance(value, dict) and fitting:
            best = min(fitting, key=lambda branch: self._definitions.misfit(value, branch))
            # A discriminator, which pydantic writes as "oneOf", picks one branch straight away.
            repeats = 1 if "oneOf" in schema else _branches_that_descend(value, fitting)
            return self._read_repeated(value, best, path, repeats)
        if isinstance(value, list):
            merged = self._definitions.list_schema(union)
            return self._read_repeated(value, merged, path, len(fitting) or 1)
        return self._read_first_that_fits(value, fitting + union.branches, path)

    def _read_first_that_fits(self, value: Any, branches: list[Json], path: Path) -> Any:
        problems = self.problems
        refusals: list[str] = []
        for branch in branches:
            # Each attempt collects its own problems, which are dropped if another branch fits.
            self.problems = {}
            read = self.read(value, branch, path)
            found, self.problems = self.problems, problems
            if not found and fits(read, branch):
                return read
            refusals += found.values()
            if self.has_stopped:
                break
        return self._refuse(path, messages.either(refusals)) if refusals else value

    def _read_repeated(self, value: Any, schema: Json, path: Path, repeats: int) -> Any:
        self._repeats *= repeats
        read = self.read(value, schema, path)
        self._repeats //= repeats
        return read

    def _count_work(self, values: int, path: Path) -> None:
        if self._repeats > _USUAL_REPEATS:
            self._repeated_work += self._repeats * values
            if self._repeated_work > _MAX_REPEATED_WORK:
                self._refuse(path[:1], "This takes too long to check. Give less, or nest it less.")
                self.has_stopped = True

    def _refuse(self, path: Path, message: str) -> None:
        self.problems.setdefault(path, message)
        self.has_stopped |= len(self.problems) > MAX_PROBLEMS


def _null_means_default(name: str, schema: Json) -> bool:
    """Return whether ``null`` stands for "not given". Where it is the default, it is kept."""
    field = schema["properties"][name]
    is_nullable = {"type": "null"} in field.get("anyOf", ())
    if is_nullable and field.get("default", ...) is None:
        return False
    return name not in schema.get("required", ())


def _branches_that_descend(value: Json, branches: list[Json]) -> int:
    """Return the most branches that would validate any one of the object's nested values."""
    most = 1
    for name, item in value.items():
        if isinstance(_unpacked(item) if isinstance(item, str) else item, dict | list):
            most = max(most, sum(name in branch.get("properties", value) for branch in branches))
    return most


def _unpacked(text: str) -> Any:
    """Return the object or list that the text holds as JSON, or else the text."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return text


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
