"""Make the model of ``returns`` from what a page's template has printed."""

from __future__ import annotations

import datetime
import decimal
import enum
import sqlite3
import string
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from .._integrations import flask_sqlalchemy, wtforms
from .._integrations.flask_internals import behind_proxy
from .._integrations.jinja import VARIABLES
from .._integrations.jinja_reads import Use
from .._schema import MASK, masked
from .._views.reads import FieldRead
from .names import class_name, singular
from .pages import Page
from .tools import BOOL, FLOAT, INT, STR, TEXT, Code, Member, Model

#: Subclasses come before their bases.
_SCALARS = {
    bool: BOOL,
    enum.Enum: Code("Any"),
    str: STR,
    int: INT,
    float: FLOAT,
    decimal.Decimal: Code("Decimal"),
    datetime.datetime: Code("datetime.datetime"),
    datetime.date: Code("datetime.date"),
    datetime.time: Code("datetime.time"),
    datetime.timedelta: Code("datetime.timedelta"),
    uuid.UUID: Code("UUID"),
}
_MAX_DEPTH = 4


class NoModel(Exception):
    """The page shows something that no model describes, so its text is the better answer."""


def scalar_type(values: list[Any]) -> Code | None:
    """The type of these values, none of which is ``None``, unless one has parts."""
    kinds = {next((k for t, k in _SCALARS.items() if isinstance(v, t)), None) for v in values}
    if None in kinds:
        return None
    if kinds == {INT, FLOAT}:
        return FLOAT
    return kinds.pop() if len(kinds) == 1 else Code("Any")


class Records:
    """``members`` are the page's variables, and ``notes`` say which fields are not among them.

    :raises NoModel: Also if the page shows no record.
    """

    def __init__(self, page: Page) -> None:
        self._page, self._reads = page, page.reads
        #: The paths of the fields that were left out, by the reason.
        self.left_out: dict[str, list[str]] = {}
        self._shared = {id(behind_proxy(value)) for value in page.shared.values()}
        used = self._reads.fields_of(VARIABLES)
        found = (
            self._member(name, [used[name]._replace(value=value)], name, ())
            for name, value in page.variables.items()
            if name in used and self._is_content(name, value)
        )
        members = [member for member in found if member is not None]
        if not any(isinstance(member.kind, Model) for member in members):
            raise NoModel("its view gives the template no record")
        if "items" not in page.variables:
            members = [
                replace(m, renamed="items") if m.name == "pagination" else m for m in members
            ]
        self.members = tuple(members)

    def _is_content(self, name: str, value: Any) -> bool:
        """Whether a variable is neither a part of the layout, a form, nor the request's own input."""
        page = self._page
        if name in page.shared and (value is page.shared[name] or value == page.shared[name]):
            return False
        if value is None or wtforms.forms_in([value]) or name in (*page.query, "page"):
            return False
        if flask_sqlalchemy.is_pagination(value):
            lists = (other for other in page.variables.values() if type(other) is list)
            return value.items not in lists
        return not (isinstance(value, str) and (page.own(value) or value[:1] in "/?"))

    def _member(
        self, name: str, reads: list[FieldRead], path: str, outer: tuple[Any, ...]
    ) -> Member | None:
        """:param outer: The records that lead to this field."""
        use = max(read.use for read in reads)
        values = [behind_proxy(read.value) for read in reads]
        values = [value for value in values if value is not None]
        if use < Use.TESTED or any(map(callable, values)) or masked({name: ""})[name] == MASK:
            return None
        if (kind := scalar_type(values)) is not None:
            if use < Use.PRINTED:
                return self._leave_out(path, "the template does not print")
            if kind == STR and not self._shows_any(values):
                return self._leave_out(path, "the page does not show as it is")
            # A database may give a whole number for one row and a fraction for the next.
            is_open = kind == INT and not (name.endswith("id") or self._is_of_class(outer))
            return Member(name, Code("int | float") if is_open else kind)
        if use < Use.KEPT:
            return None
        if not all(map(self._is_list, values)):
            kind_of_record = self._model(name, values, path, outer)
            return Member(name, kind_of_record) if kind_of_record else None

        items = [item for value in values for item in value if item is not None]
        if not items and not outer:
            raise NoModel(f"{name!r} is empty there, so its fields are not known")
        if not items:
            return self._leave_out(path, "is empty on that page")
        if not isinstance(items[0], Mapping | sqlite3.Row) and type(items[0]) in map(type, outer):
            raise NoModel(f"{path!r} is a tree")
        kind_of_item = scalar_type(items) or self._model(singular(name), items, path, outer)
        return Member(name, kind_of_item, is_list=True) if kind_of_item else None

    def _model(
        self, name: str, records: list[Any], path: str, outer: tuple[Any, ...]
    ) -> Model | Code | None:
        records = [one for one in records if not any(one is other for other in outer)]
        # The layout prints more of the user than of the other people on the page.
        records = [one for one in records if id(one) not in self._shared] or records
        if not records or wtforms.is_a(type(records[0]), "BaseForm", "Field"):
            return None
        if len(path.split(".")) > _MAX_DEPTH:
            raise NoModel(f"{path!r} is too deep")
        fields: dict[Any, list[FieldRead]] = {}
        for record in records:
            if self._is_taken_apart(record):
                raise NoModel(f"the template does not read {path!r} by the names of fields")
            for key, read in self._reads.fields_of(record).items():
                fields.setdefault(key, []).append(read)

        members = []
        for key, reads in fields.items():
            if not isinstance(key, str):
                continue  # A row's column also stands here under its name.
            if member := self._member(key, reads, f"{path}.{key}", (*outer, *records)):
                is_in_all = all(_has(record, key) for record in records)
                members.append(replace(member, is_optional=not is_in_all))
        if members:
            members.sort(key=lambda member: member.name != "id")
            own_name = type(records[0]).__name__ if self._is_of_class(records) else name
            return Model(class_name(own_name), tuple(members))
        is_text = any(self._reads.was_passed_on(one) for one in records)
        if is_text and any(str(one).casefold() in self._page.text for one in records):
            return TEXT
        if is_text and not outer:
            raise NoModel(f"Python code writes {path!r} into the page")
        return None

    def _is_list(self, value: Any) -> bool:
        if isinstance(value, Mapping | sqlite3.Row) or hasattr(value, "_fields"):
            return False
        if isinstance(value, list | tuple | set) or flask_sqlalchemy.is_pagination(value):
            return True
        return isinstance(value, Iterable) and self._reads.was_used(value, Use.LOOPED)

    def _is_taken_apart(self, record: Any) -> bool:
        """Whether it is a tuple, or a dict whose keys are data."""
        keys = self._reads.fields_of(record)
        if not isinstance(record, Mapping):
            is_row = isinstance(record, sqlite3.Row) or hasattr(record, "_fields")
            return not keys if is_row else isinstance(record, list | tuple)
        is_looped = self._reads.was_used(record, Use.LOOPED) or any(
            key in keys and key not in record for key in ("items", "keys", "values")
        )
        return is_looped or not all(
            isinstance(key, str) and self._page.has_name(key) for key in keys
        )

    @staticmethod
    def _is_of_class(records: Iterable[Any]) -> bool:
        """Whether the last of these is an object of the app's, and not a dict or a row."""
        last = list(records)[-1:]
        return any(
            not isinstance(one, Mapping | sqlite3.Row) and type(one).__name__ != "Row"
            for one in last
        )

    def _shows_any(self, texts: list[str]) -> bool:
        """A template may pass an address to a function, and print only the avatar that it makes."""
        words = (word for text in texts for word in text.casefold().split()[:5])
        stripped = [word.strip(string.punctuation)[:30] for word in words]
        return not any(stripped) or any(word in self._page.text for word in stripped if word)

    def _leave_out(self, path: str, reason: str) -> Member | None:
        self.left_out.setdefault(reason, []).append(path)
        return None


def _has(record: Any, key: str) -> bool:
    if isinstance(record, Mapping | sqlite3.Row):
        return key in record.keys()  # noqa: SIM118  A row looks among its values.
    return hasattr(type(record), key) or hasattr(record, key)
