"""What one render of a template did with each record and each value that it was given."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from .._integrations.flask_internals import behind_proxy
from .._integrations.jinja import FUNCTIONS, VARIABLES, Read
from .._integrations.jinja_reads import Use
from .._protocol import Json
from .wording import Wording


class FieldRead(NamedTuple):
    value: Any
    use: int
    #: The most telling of the uses that had the whole value, and not only a part of it.
    use_of_whole: int


class Reads:
    """Records are known by identity, which holds because the trace keeps each of them alive.

    :param results: What the methods gave that the template called with no arguments.
    """

    def __init__(
        self, variables: Json, reads: Iterable[Read], results: dict[int, tuple[Any, Any]]
    ) -> None:
        self._variables = variables
        self._fields: dict[int, dict[Any, FieldRead]] = defaultdict(dict)
        self._uses: dict[int, set[int]] = defaultdict(set)
        #: How often each object was printed as a whole, and not just to get at one of its fields.
        self._printed_whole: Counter[int] = Counter()
        #: The objects that were printed with no part cut off or hidden.
        self._printed_in_full: set[int] = set()
        #: The fields that last gave each object a new name, as their record and their own name.
        self._renamed: dict[int, list[tuple[Any, Any]]] = {}
        #: The texts that records' fields have printed, each with its field's name.
        self._printed: set[tuple[Any, str]] = set()
        #: The texts that came from Python: as variables, or from functions.
        self._given: list[str] = []
        for record, name, value, use, is_in_part in reads:
            self._note(record, name, results.get(id(value), (None, value))[1], use, is_in_part)

    def _note(self, record: Any, name: Any, value: Any, use: int, is_in_part: bool) -> None:
        identity = _identity(value)
        if record is FUNCTIONS:
            return self._given.append(value)
        if use == Use.BOUND:
            # Two records may share an object, so from here on it no longer stands for their fields.
            self._renamed.pop(identity, None)
            return None
        if use > Use.RENAMED:
            self._uses[identity].add(use)
        if use == Use.PRINTED:
            self._printed_whole[identity] += 1
            self._printed_whole[_identity(record)] -= 1
            if not (is_in_part and issubclass(type(value), str)):
                self._printed_in_full.add(identity)

        if record is VARIABLES and self._variables.get(name, FUNCTIONS) is not value:
            # It is a variable of a loop, of a macro or of ``set``.
            return self._pass_back(identity, use, is_in_part)
        if use == Use.RENAMED:
            same_record = [one for one in self._renamed.get(identity, ()) if one[0] is record]
            self._renamed[identity] = [(record, name), *(o for o in same_record if o[1] != name)]
        elif record is not VARIABLES:
            self._renamed.pop(identity, None)
        self._note_field(record, name, value, use, is_in_part)

    def _pass_back(
        self, identity: int, use: int, is_in_part: bool, seen: tuple[int, ...] = ()
    ) -> None:
        """The use of a value under its new name is a use of the field that it came from."""
        for record, name in () if identity in seen else self._renamed.get(identity, ()):
            if (known := self.fields_of(record).get(name)) is not None:
                self._note_field(record, name, known.value, use, is_in_part)
                self._pass_back(_identity(record), use, is_in_part, (*seen, identity))

    def _note_field(self, record: Any, name: Any, value: Any, use: int, is_in_part: bool) -> None:
        if type(name) not in (str, int):
            return
        fields = self._fields[_identity(record)]
        # A date that is printed by way of a cut text is still the date that the page shows.
        is_cut = is_in_part and (use < Use.KEPT or issubclass(type(value), str))
        use_of_whole = Use.MENTIONED if is_cut else use
        for each in _names_of(record, name):
            known = fields.get(each) or FieldRead(value, use, use_of_whole)
            fields[each] = FieldRead(
                value if known.use < use else known.value,
                max(known.use, use),
                max(known.use_of_whole, use_of_whole),
            )
        if use_of_whole == Use.PRINTED and issubclass(type(value), str | int | float):
            if record is VARIABLES:
                self._given.append(str(value))
            else:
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

    def was_printed_in_full(self, value: Any) -> bool:
        return _identity(value) in self._printed_in_full

    def was_passed_on(self, record: Any) -> bool:
        """Whether the record itself was printed, or given to Python code that prints it."""
        return self._printed_whole[_identity(record)] > 0

    def accounts_for(self, record: Any, value: Any, text: str) -> bool:
        """Whether a text on the page may be this record's value, and not a chance likeness.

        That is so if Python code wrote it, or if it is part of what the record's fields printed.
        """
        # Python has one object for each small number, so its identity says nothing.
        is_shared = value is None or (type(value) is int and -5 <= value <= 256)
        if not is_shared and self.was_used(value, Use.PRINTED):
            return True
        own = (read.value for read in self.fields_of(record).values() if read.use >= Use.KEPT)
        printed = Wording(" \0 ".join(one for one in own if issubclass(type(one), str)))
        return self.came_from_python(text) or (record is not VARIABLES and text in printed)

    def came_from_python(self, text: str) -> bool:
        """Whether the text is part of what a variable or a function has put on the page."""
        return text in self._from_python

    def has_field_used(self, record: Any, *uses: Use) -> bool:
        return any(reading.use in uses for reading in self.fields_of(record).values())

    def was_printed_as(self, name: Any, text: str) -> bool:
        """Whether a field of this name, of any record, has put this text on the page."""
        return (name, text) in self._printed

    @cached_property
    def printed(self) -> Wording:
        """All that records' fields have put on the page."""
        return Wording(" \0 ".join(text for _, text in self._printed))

    @cached_property
    def _from_python(self) -> Wording:
        return Wording(" \0 ".join(self._given))


def _names_of(record: Any, name: Any) -> list[Any]:
    """A row's column may be read by its number."""
    if type(name) is str:
        return [name]
    columns = record.keys() if type(record) is sqlite3.Row else getattr(record, "_fields", ())
    return [name, *list(columns)[name:][:1]]


def _identity(value: Any) -> int:
    """A template may know a record as ``current_user``, and the view by another name."""
    return id(behind_proxy(value))
