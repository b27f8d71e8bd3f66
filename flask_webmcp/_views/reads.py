"""What one render of a template did with each record and each value that it was given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from .._integrations.flask_internals import behind_proxy
from .._integrations.jinja import VARIABLES, Read, Use
from .._protocol import Json
from .wording import Wording


class FieldRead(NamedTuple):
    value: Any
    use: int


class Reads:
    """Records are known by identity, which holds because the trace keeps each of them alive.

    :param results: What the methods gave that the template called with no arguments.
    """

    def __init__(
        self, variables: Json, reads: Iterable[Read], results: dict[int, tuple[Any, Any]]
    ) -> None:
        self._fields: dict[int, dict[Any, FieldRead]] = {}
        self._uses: dict[int, set[int]] = {}
        self._printed: set[tuple[Any, str]] = set()
        for record, name, value, use in reads:
            _, value = results.get(id(value), (None, value))
            if use != Use.MENTIONED:
                self._uses.setdefault(_identity(value), set()).add(use)
            # Other variables are those of loops and macros, which may have the same names.
            if record is VARIABLES and not (name in variables and variables[name] is value):
                continue
            if type(name) not in (str, int):
                continue
            fields = self._fields.setdefault(_identity(record), {})
            if name not in fields or fields[name].use < use:
                fields[name] = FieldRead(value, use)
            is_plain = issubclass(type(value), str | int | float)
            if use == Use.PRINTED and is_plain and record is not VARIABLES:
                self._printed.add((name, str(value)))

    def fields_of(self, record: Any) -> dict[Any, FieldRead]:
        """What was read from a record or from ``VARIABLES``. A called method is its result."""
        return self._fields.get(_identity(record), {})

    def along(self, record: Any, path: Sequence[Any]) -> FieldRead | None:
        """The read of the field at the end of this path of names."""
        reading = self.fields_of(record).get(path[0])
        return self.along(reading.value, path[1:]) if reading and path[1:] else reading

    def was_used(self, value: Any, use: Use) -> bool:
        """Whether this very object was used so, under any name."""
        return use in self._uses.get(_identity(value), ())

    def has_field_used(self, record: Any, *uses: Use) -> bool:
        return any(reading.use in uses for reading in self.fields_of(record).values())

    def was_printed_as(self, name: Any, text: str) -> bool:
        """Whether a field of this name, of any record, has put this text on the page."""
        return (name, text) in self._printed

    @cached_property
    def printed(self) -> Wording:
        """All that records' fields have put on the page."""
        return Wording(" \0 ".join(text for _, text in self._printed))


def _identity(value: Any) -> int:
    """A template may know a record as ``current_user``, and the view by another name."""
    return id(behind_proxy(value))
