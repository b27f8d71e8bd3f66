"""Keep of a template's variables only what its page shows.

A field stays if the template read it from that record, or if its text is on the page. A record
stays if something of it was shown. That a condition looked at it is not enough, since this is how a
template leaves a record out.
"""

from __future__ import annotations

import dataclasses
import enum
import sqlite3
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, RootModel

from .._integrations.jinja import VARIABLES
from .._integrations.jinja_reads import Use
from .._protocol import Json
from .declared import Declared, declared_by
from .reads import FieldRead, Reads
from .wording import Wording

_LEFT_OUT: Any = object()
_LISTS = (list, tuple, set, frozenset, deque)


class Unfit:
    """Stands for a value that does not fit its type. That matters only if it is to be sent."""

    def __init__(self, error: Exception | None) -> None:
        #: With no error, the value is ``None``: there is nothing to send.
        self.error = error


class Origin(NamedTuple):
    """What a validated record was made from."""

    record: Any
    #: The class that declares its fields. It is ``None`` for a plain dict.
    model: Any
    #: The validated record, which must stay alive for its ``id`` to be its own.
    made: Any


class _Value(NamedTuple):
    """One value, as pydantic has validated it and as it has written it."""

    checked: Any
    written: Any
    #: Its dotted path, without the numbers of items.
    path: str
    #: Whether the template came to it by this way. If not, it has read the same object for
    #: another reason, as when an anonymous post's author has also signed another.
    is_reached: bool


class _Field(NamedTuple):
    record: Any
    key: str
    declared: Declared
    value: _Value
    read: FieldRead | None
    #: Whether a loop may have taken it out of its record, and so under a name of its own.
    is_unpacked: bool
    #: Whether Python code may have written it anywhere on the page.
    is_out_of_sight: bool


class Shown:
    """``data`` is what the agent gets, and ``left_out`` names the fields that it does not."""

    def __init__(
        self,
        checked: Any,
        written: Any,
        variables: Json,
        origins: Mapping[int, Origin],
        reads: Reads,
        page: Wording,
    ) -> None:
        self._variables, self._origins, self._reads, self._page = variables, origins, reads, page
        self.left_out: set[str] = set()
        #: The fields with a text that the page uses and does not show whole, as when it is masked.
        self.in_part: set[str] = set()
        fields = list(self._fields(_Value(checked, written, "", True), self._origin(checked)))
        kept = self._kept(fields)
        # A page that shows nothing may be withholding all of it.
        is_shown = any(value not in (None, [], {}) for value in kept.values())
        has_only_unshown = all(field.declared.is_unshown for field in fields)
        self.data = self._completed(fields, kept) if is_shown or has_only_unshown else kept
        self._note_left_out(fields, self.data)

    @property
    def is_empty(self) -> bool:
        return all(value in (None, [], {}) for value in self.data.values())

    def _record(self, value: _Value) -> Any:
        origin = self._origin(value.checked)
        fields = list(self._fields(value, origin))
        noted = self.left_out.copy(), self.in_part.copy()
        kept = self._kept(fields)
        if not self._is_shown(origin.record, value.is_reached, fields, kept):
            self.left_out, self.in_part = noted
            return _LEFT_OUT
        data = self._completed(fields, kept)
        if origin.model is not None:
            self._note_left_out(fields, data)
        return data

    def _is_shown(self, record: Any, is_reached: bool, fields: list[_Field], kept: Json) -> bool:
        reads = self._reads
        if is_reached and reads.has_field_used(record, Use.PRINTED):
            return True
        plain = [f for f in fields if not _has_parts(f.value) and f.declared.name != "id"]
        texts = [f.value.written for f in plain if _is_text(f.value) and not f.declared.is_unshown]
        is_tested = reads.has_field_used(record, Use.TESTED, Use.COMPARED)
        for inner in (f for f in fields if _has_parts(f.value) and kept.get(f.key)):
            is_looped = inner.read is not None and inner.read.use == Use.LOOPED
            if is_looped or (not is_tested and (inner.value.is_reached or not texts)):
                return True

        # Python code may have written the record into the page, as Flask-Admin's does.
        is_passed_on = is_reached and reads.was_passed_on(record)
        if is_tested and not (is_passed_on or reads.has_field_used(record, Use.KEPT)):
            return False
        if (is_passed_on and not is_tested) or any(f.is_unpacked for f in fields):
            return any(f.key in kept for f in plain)
        # Any page may have a word such as "private", so only the text that names the record counts.
        if not (texts and self._is_on_page(texts[0])) or texts[0] in reads.printed:
            return False
        return is_reached or reads.came_from_python(texts[0])

    def _fields(self, value: _Value, origin: Origin) -> Iterator[_Field]:
        record, checked = origin.record, value.checked
        declared = declared_by(origin.model) if origin.model else {}
        is_mapping = isinstance(checked, Mapping | sqlite3.Row)
        # The keys of a plain dict are written as text, in their order.
        names = dict(zip(value.written, checked.keys(), strict=False)) if is_mapping else {}
        is_unpacked = value.is_reached and _is_unpacked(record, self._reads)
        is_pythons = value.is_reached and (
            self._reads.was_passed_on(record) or not self._reads.has_field_used(record, Use.PRINTED)
        )
        for key, written in value.written.items():
            name = names.get(key, key)
            field = declared.get(key) or Declared(name, ((name,),))
            own = checked[name] if key in names else getattr(checked, field.name, written)
            found = [self._reads.along(record, path) for path in field.paths]
            read = next(filter(None, found), None) if value.is_reached else None
            # A variable that the template never names may hold what it knows by another name.
            is_unnamed = record is VARIABLES and read is None
            is_reached = is_unnamed or is_unpacked or (read is not None and read.use > Use.COMPARED)
            path = f"{value.path}.{key if origin.model else '*'}".removeprefix(".")
            inner = _Value(own, written, path, is_reached)
            is_out_of_sight = is_unnamed if record is VARIABLES else is_pythons
            yield _Field(record, key, field, inner, read, is_unpacked, is_out_of_sight)

    def _kept(self, fields: list[_Field]) -> Json:
        kept = {f.key: self._field(f) for f in fields if not f.declared.is_unshown}
        return {key: value for key, value in kept.items() if value is not _LEFT_OUT}

    def _completed(self, fields: list[_Field], kept: Json) -> Json:
        """A shown record: what was kept, with its id and its unshown fields."""
        data = {}
        for _, key, declared, value, *_ in fields:
            is_given = declared.is_unshown or (declared.name == "id" or key == "id")
            data[key] = self._whole(value) if is_given else kept.get(key, _LEFT_OUT)
        return {key: value for key, value in data.items() if value is not _LEFT_OUT}

    def _field(self, field: _Field) -> Any:
        value, read = field.value, field.read
        use = Use.MENTIONED if read is None else read.use_of_whole
        if isinstance(value.checked, Unfit):
            return _LEFT_OUT
        # A test tells all there is to know of a truth value, or of an empty one.
        is_told = not value.written or isinstance(value.checked, bool | enum.Enum)
        if (use >= Use.TESTED and is_told) or (use >= Use.COMPARED and not _has_parts(value)):
            return value.written
        if _has_parts(value):
            source = read.value if read else self._variables.get(field.declared.name)
            return self._part(value, self._reads.was_used(source, Use.LOOPED) and value.is_reached)
        if field.is_unpacked:
            return self._item(value)
        return value.written if self._is_own_text(field) else _LEFT_OUT

    def _is_own_text(self, field: _Field) -> bool:
        """Whether the field's text is on the page, and not there for another reason."""
        value, text = field.value, str(field.value.written)
        if self._reads.was_printed_as(field.declared.name, text):
            return False
        return self._has_text_on_page(value) and (
            field.is_out_of_sight or self._reads.accounts_for(field.record, value.checked, text)
        )

    def _part(self, value: _Value, is_looped: bool) -> Any:
        """A record or a list. A list that a loop went through may end up empty."""
        if isinstance(value.written, dict):
            return self._record(value)
        items = [self._item(item) for item in _items(value)]
        kept = [item for item in items if item is not _LEFT_OUT]
        if isinstance(value.checked, tuple) and len(kept) < len(items):
            # The other items of a pair would move into its place.
            return kept if kept and all(map(_has_parts, _items(value))) else _LEFT_OUT
        return kept if kept or is_looped else _LEFT_OUT

    def _item(self, value: _Value) -> Any:
        if isinstance(value.checked, Unfit):
            return _LEFT_OUT
        if _has_parts(value):
            return self._part(value, is_looped=False)
        is_printed = value.is_reached and self._reads.was_printed_in_full(value.checked)
        is_own = is_printed or (
            self._has_text_on_page(value)
            and (value.is_reached or self._reads.came_from_python(str(value.written)))
        )
        if not is_own and value.is_reached and self._reads.was_used(value.checked, Use.PRINTED):
            self.in_part.add(value.path)
        return value.written if is_own else _LEFT_OUT

    def _whole(self, value: _Value) -> Any:
        if isinstance(value.checked, Unfit):
            if value.checked.error is not None:
                raise value.checked.error
            return _LEFT_OUT
        if not _has_parts(value):
            return value.written
        if isinstance(value.written, list):
            return [item for item in map(self._whole, _items(value)) if item is not _LEFT_OUT]
        fields = self._fields(value, self._origin(value.checked))
        data = {field.key: self._whole(field.value) for field in fields}
        return {key: item for key, item in data.items() if item is not _LEFT_OUT}

    def _has_text_on_page(self, value: _Value) -> bool:
        if value.written is None or isinstance(value.written, bool | dict | list):
            return False
        if isinstance(value.written, str) and self._is_on_page(value.written):
            return True
        return self._page.reads(str(value.checked))

    def _is_on_page(self, text: str) -> bool:
        return self._page.reads(text) or (bool(text.strip()) and self._page.quotes(text))

    def _origin(self, checked: Any) -> Origin:
        """A record that pydantic passed on as it was is its own origin."""
        is_declared = isinstance(checked, BaseModel) or dataclasses.is_dataclass(checked)
        own = Origin(checked, type(checked) if is_declared else None, checked)
        return self._origins.get(id(checked), own)

    def _note_left_out(self, fields: list[_Field], data: Json) -> None:
        for field in fields:
            is_none = isinstance(field.value.checked, Unfit) and field.value.checked.error is None
            if field.key not in data and not is_none:
                self.left_out.add(field.value.path)
                is_used = field.read is not None and field.read.use in (Use.COMPARED, Use.PRINTED)
                if is_used and _holds_texts(field.value):
                    self.in_part.add(field.value.path)


def _has_parts(value: _Value) -> bool:
    """Whether it is a record or a list. An app's own type is one value, whatever its JSON."""
    is_record = isinstance(value.checked, BaseModel | Mapping | sqlite3.Row)
    is_whole = (
        is_record or dataclasses.is_dataclass(value.checked) or isinstance(value.checked, _LISTS)
    )
    return is_whole and isinstance(value.written, dict | list)


def _is_text(value: _Value) -> bool:
    return type(value.checked) is str and bool(value.checked.strip())


def _holds_texts(value: _Value) -> bool:
    return any(map(_is_text, _items(value) if isinstance(value.written, list) else [value]))


def _items(value: _Value) -> list[_Value]:
    checked = value.checked.root if isinstance(value.checked, RootModel) else value.checked
    # If the app's serializer has reshaped the list, there is only its text to go by.
    is_aligned = isinstance(checked, _LISTS) and len(checked) == len(value.written)
    pairs = zip(checked if is_aligned else value.written, value.written, strict=True)
    return [value._replace(checked=own, written=written) for own, written in pairs]


def _is_unpacked(record: Any, reads: Reads) -> bool:
    """Whether a loop may have taken the record apart, which reads none of its fields by name."""
    if isinstance(record, Mapping):
        names = reads.fields_of(record).keys()
        return bool(names & {"items", "values"} if names else reads.was_used(record, Use.LOOPED))
    return isinstance(record, Sequence) and not reads.fields_of(record)
