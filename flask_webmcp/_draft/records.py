"""Make the model of ``returns`` from what a page's template has printed."""

from __future__ import annotations

import datetime
import decimal
import enum
import sqlite3
import string
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

from .._integrations import flask_sqlalchemy, wtforms
from .._integrations.flask_internals import behind_proxy
from .._integrations.jinja import VARIABLES
from .._integrations.jinja_reads import Use
from .._schema import MASK, masked
from .._views.reads import FieldRead
from .pages import Page
from .tools import BOOL, FLOAT, INT, STR, TEXT, Code, Member, Model, record_model
from .views import PASSWORD
from .words import class_name, singular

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
#: The fields by which a filter, such as ``map`` or ``join``, is likely to print a record.
_LABELS = ("name", "title", "label", "username")

_ONLY_TESTED = "what the template only tests or counts"
_NOT_SHOWN = "what the page does not show as it is"


class NoModel(Exception):
    """The page shows something that no model describes, so its text is the better answer."""


def is_secret(name: str) -> bool:
    return masked({name: ""})[name] == MASK or bool(PASSWORD.search(name))


def scalar_type(values: list[Any]) -> Code | None:
    """The type of these values, none of which is ``None``, unless one has parts."""
    kinds = {next((k for t, k in _SCALARS.items() if isinstance(v, t)), None) for v in values}
    if None in kinds:
        return None
    if kinds == {INT, FLOAT}:
        return FLOAT
    return kinds.pop() if len(kinds) == 1 else Code("Any")


class _Field(NamedTuple):
    """One field of all the records that were seen in one place, or one variable."""

    name: str
    #: Each record that has it, with the template's read.
    reads: list[tuple[Any, FieldRead]]
    #: The names and the records that lead to it.
    path: tuple[str, ...]
    outer: tuple[Any, ...]

    @property
    def use(self) -> int:
        return max(read.use for _, read in self.reads)

    @property
    def values(self) -> list[Any]:
        values = (behind_proxy(read.value) for _, read in self.reads)
        return [value for value in values if value is not None]

    def __str__(self) -> str:
        return ".".join([*self.path, self.name])


class Records:
    """``members`` stand for the page's variables.

    :raises NoModel: Also if the page shows no record.
    """

    def __init__(self, page: Page) -> None:
        self._page, self._reads = page, page.reads
        #: The paths of the fields that are not in the models, by what they have in common.
        self.left_out: dict[str, list[str]] = {}
        used = self._reads.fields_of(VARIABLES)
        found = (
            self._member(_Field(name, [(VARIABLES, used[name]._replace(value=value))], (), ()))
            for name, value in page.variables.items()
            if name in used and self._is_content(name, value)
        )
        self.members = tuple(self._as_variable(member) for member in found if member is not None)
        if not any(isinstance(member.kind, Model) for member in self.members):
            raise NoModel("its template prints no record that the view gave it")

    def _as_variable(self, member: Member) -> Member:
        if _is_bare_pagination(member, self._page):
            member = replace(member, renamed="items")
        may_be_missing = self._page.view.statement.may_omit(member.name)
        return replace(member, is_optional=True) if may_be_missing else member

    def _is_content(self, name: str, value: Any) -> bool:
        """Whether a variable is not the layout's, a form, a link or the request's own input."""
        page = self._page
        if name in page.shared and (value is page.shared[name] or value == page.shared[name]):
            return False
        if value is None or wtforms.forms_in([value]) or (name == "page" and type(value) is int):
            return False
        if self._is_layouts(value):
            # Some apps give each template the user, for the sake of the navigation bar.
            shown = (r.value for r in self._reads.fields_of(value).values() if r.use >= Use.KEPT)
            return any(type(v) is not str or page.stands_outside_navigation(v) for v in shown)
        if flask_sqlalchemy.is_pagination(value):
            return value.items not in (one for one in page.variables.values() if type(one) is list)
        if isinstance(value, str):
            return not (page.own(value) or value[:1] in "/?" or value in page.query.values())
        return True

    def _is_layouts(self, record: Any) -> bool:
        """Whether every template gets this record too, as it does the user."""
        own = behind_proxy(record)
        is_shared = any(own is behind_proxy(value) for value in self._page.shared.values())
        return is_shared and bool(self._reads.fields_of(own))

    def _member(self, field: _Field) -> Member | None:
        values = field.values
        if field.use < Use.TESTED or is_secret(field.name) or any(map(callable, values)):
            return None
        chains = [self._page.names_read_through(record, field.name) for record, _ in field.reads]
        # An enum's value may be a number that means nothing to the person.
        is_by_name = all(isinstance(v, enum.Enum) for v in values) and any(
            "name" in (c or ()) for c in chains
        )
        if (kind := scalar_type(values)) is not None and not is_by_name:
            return self._scalar(field, kind)
        if field.use < Use.KEPT:
            if field.path:
                self._leave_out(field, _ONLY_TESTED)
            return None
        if all(map(self._is_list, values)):
            return self._list(field)
        is_followed = None not in chains and not any(isinstance(v, Mapping) for v in values)
        names = {name for chain in chains for name in chain or ()} if is_followed else None
        model = self._model(field, field.name, values, names)
        return Member(field.name, model, is_optional=model == TEXT) if model else None

    def _scalar(self, field: _Field, kind: Code) -> Member | None:
        # A text that was made into something else was printed, if the page has it.
        if field.use < (Use.KEPT if kind == STR else Use.PRINTED):
            self._leave_out(field, _ONLY_TESTED)
            return None
        is_cut = all(read.use_of_whole < read.use for _, read in field.reads)
        shows = self._shows_whole if is_cut else self._shows_any
        if kind == STR and not shows(field.values):
            self._leave_out(field, _NOT_SHOWN)
            return None
        if kind == STR and is_cut:
            self._leave_out(field, "any text that is so long that the template cuts it")
        # A query may give a whole number for one row, and a fraction for the next.
        is_open = kind == INT and not (field.name.endswith("id") or _is_object(field.reads[0][0]))
        return Member(field.name, Code("int | float") if is_open else kind)

    def _list(self, field: _Field) -> Member | None:
        items = [item for value in field.values for item in value if item is not None]
        if not items and not field.path:
            raise NoModel(f"{field} is empty there, so its fields are not known")
        if not items:
            self._leave_out(field, "what is empty on that page")
            return None
        if _is_object(items[0]) and type(items[0]) in map(type, field.outer):
            raise NoModel(f"{field} is a tree")
        kind = scalar_type(items) or self._model(field, singular(field.name), items, None)
        return Member(field.name, kind, is_list=True) if kind else None

    def _model(
        self, field: _Field, name: str, records: list[Any], names: set[Any] | None
    ) -> Model | Code | None:
        """:param names: The only fields that count, if that is known."""
        outer = set(map(id, field.outer))
        records = [record for record in records if id(record) not in outer]
        if not records or wtforms.is_a(type(records[0]), "BaseForm", "Field"):
            return None
        if len(field.path) >= _MAX_DEPTH or any(map(self._is_taken_apart, records)):
            raise NoModel(f"no model fits the way in which its template reads {field}")
        if any(hasattr(type(r), "__html__") and self._reads.was_passed_on(r) for r in records):
            raise NoModel(f"Python code writes {field} into the page")
        reads: dict[str, list[tuple[Any, FieldRead]]] = {}
        # What the layout reads of the user says nothing of a list that the user is in.
        for record in [one for one in records if not self._is_layouts(one)] or records:
            for key, read in self._reads.fields_of(record).items():
                # A row's column that was read by its number also stands here under its name.
                if isinstance(key, str) and (names is None or key in names or _is_row(record)):
                    reads.setdefault(key, []).append((record, read))

        members = []
        for key in sorted(reads, key=lambda key: key != "id"):
            inner = _Field(key, reads[key], (*field.path, field.name), (*field.outer, *records))
            if member := self._member(inner):
                is_in_all = all(_has(record, key) for record in records)
                members.append(replace(member, is_optional=member.is_optional or not is_in_all))
        is_printed = field.use == Use.PRINTED or any(map(self._reads.was_passed_on, records))
        if not members and is_printed:
            members = self._label_of(records)
        if members:
            own_name = type(records[0]).__name__ if _is_object(records[0]) else name
            return record_model(class_name(own_name), tuple(members))
        if is_printed and self._shows_whole(list(map(str, records))):
            return TEXT
        if is_printed and not field.path:
            raise NoModel(f"Python code writes {field} into the page")
        self._leave_out(field, _NOT_SHOWN)
        return None

    def _label_of(self, records: list[Any]) -> list[Member]:
        """A filter reads fields out of the trace's sight, so the page's text has to tell."""
        for name in _LABELS:
            values = [
                one.get(name) if isinstance(one, Mapping) else getattr(one, name, None)
                for one in records
            ]
            is_own_text = any(str(one) == value for one, value in zip(records, values, strict=True))
            if (
                all(type(value) is str for value in values)
                and not is_own_text
                and self._shows_whole(values)
            ):
                return [Member(name, STR)]
        return []

    def _is_list(self, value: Any) -> bool:
        if isinstance(value, Mapping) or _is_row(value):
            return False
        if isinstance(value, list | tuple | set) or flask_sqlalchemy.is_pagination(value):
            return True
        return isinstance(value, Iterable) and self._reads.was_used(value, Use.LOOPED)

    def _is_taken_apart(self, record: Any) -> bool:
        """Whether it is a tuple, or a dict whose keys are data."""
        keys = self._reads.fields_of(record)
        if _is_row(record):
            return not keys
        if not isinstance(record, Mapping):
            return isinstance(record, list | tuple)
        is_unpacked = any(key in keys and key not in record for key in ("items", "keys", "values"))
        has_names = all(isinstance(key, str) and self._page.has_name(key) for key in keys)
        return (
            is_unpacked or (self._reads.was_used(record, Use.LOOPED) and not keys) or not has_names
        )

    def _shows_whole(self, texts: list[Any]) -> bool:
        return any(text.casefold() in self._page.text for text in texts if text)

    def _shows_any(self, texts: list[str]) -> bool:
        """A template may pass an address to a function, and print only the avatar that it makes."""
        words = (word for text in texts for word in text.casefold().split()[:5])
        stripped = [word.strip(string.punctuation)[:30] for word in words]
        return not any(stripped) or any(word in self._page.text for word in stripped if word)

    def _leave_out(self, field: _Field, what: str) -> None:
        self.left_out.setdefault(what, []).append(str(field))


def _is_bare_pagination(member: Member, page: Page) -> bool:
    return member.name == "pagination" and member.is_list and "items" not in page.variables


def _is_row(record: Any) -> bool:
    """Whether it is a tuple whose items have names."""
    return isinstance(record, sqlite3.Row) or (
        isinstance(record, Sequence) and hasattr(record, "_fields")
    )


def _is_object(record: Any) -> bool:
    """Whether it is of one of the app's classes, and so has a name and fields of fixed types."""
    return not (
        record is VARIABLES or isinstance(record, Mapping | SimpleNamespace) or _is_row(record)
    )


def _has(record: Any, key: str) -> bool:
    if isinstance(record, Mapping | sqlite3.Row):
        return key in dict(record)
    return hasattr(type(record), key) or hasattr(record, key)
