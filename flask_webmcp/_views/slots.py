"""Write input as the name and value pairs that a browser would send."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from werkzeug.datastructures import MultiDict

from .._integrations import wtforms
from .._protocol import Json
from .._schema import Rejected

Pairs = list[tuple[str, str]]
Path = tuple[Any, ...]


@dataclass(frozen=True)
class Slot:
    """Where one value of the input goes in a form or a query string."""

    key: str
    #: Its name in the HTML, after the name of whatever holds it.
    name: str
    #: ``text`` and ``check`` act as a text box and a checkbox do when they are left alone.
    kind: Literal["text", "value", "hidden", "check", "fixed", "many", "list", "group"]
    #: The value of a fixed field or a ticked checkbox, or what comes before an entry's number.
    format: str = ""
    #: A group's members, or a list's one kind of entry. Their names begin with the separator.
    children: tuple[Slot, ...] = ()
    #: Whether ``""`` empties it, whatever its type.
    clears: bool = False
    #: The labels of the choices that the tool's definition lists, by value.
    labels: Mapping[str, str] = field(default_factory=dict)

    def covers(self, name: str) -> bool:
        """Whether a name in the HTML belongs to this slot."""
        if not name.startswith(self.name):
            return False
        rest = name.removeprefix(self.name)
        if self.kind == "list":
            return re.match(rf"{re.escape(self.format)}\d", rest) is not None
        return any(child.covers(rest) for child in self.children) if self.children else not rest


class Entry(NamedTuple):
    """One field of a form, with the value that the input has for it. That is ``None`` if none."""

    path: Path
    name: str
    #: The name that the field has in the first entry of each list that it is in.
    first_name: str
    slot: Slot
    value: Any

    @property
    def is_in_list(self) -> bool:
        return any(isinstance(step, int) for step in self.path)

    @property
    def is_sent(self) -> bool:
        if self.slot.kind in ("text", "fixed"):
            return True
        return bool(self.value) if self.slot.kind in ("check", "many") else self.value is not None

    def one_or_all(self, values: Iterable[Any]) -> Any:
        """These values as the field's one value, which is a list if it takes many."""
        return list(values) if self.slot.kind == "many" else next(iter(values))

    def refuse(self, message: str) -> Rejected:
        return Rejected({".".join(map(str, self.path)): message})

    def texts(self, fields: Mapping[str, Any]) -> list[str]:
        """What is sent for it.

        :param fields: The WTForms fields that will read the request, by name.
        """
        if self.slot.kind == "list" or not self.is_sent:
            return []
        if self.slot.kind in ("check", "fixed"):
            return [self.slot.format]
        if self.slot.kind == "many":
            return [_text(item) for item in self.value]
        text = "" if self.value is None else _text(self.value)
        if not text or (reader := fields.get(self.first_name)) is None:
            return [text]
        written, kept = wtforms.write(reader, text)
        if kept is not None:
            raise self.refuse(f"Give a value that the form can hold, such as {kept}.")
        return [written]


def entries(slots: Iterable[Slot], values: Json) -> Iterator[Entry]:
    for slot in slots:
        yield from _entries(Entry((slot.key,), slot.name, slot.name, slot, values.get(slot.key)))


def _entries(entry: Entry) -> Iterator[Entry]:
    path, name, first, slot, value = entry
    if slot.kind == "group":
        for child in slot.children:
            place = (*path, child.key), name + child.name, first + child.name
            yield from _entries(Entry(*place, child, (value or {}).get(child.key)))
        return
    yield entry
    for index, item in enumerate(value or ()) if slot.kind == "list" else ():
        place = (*path, index), f"{name}{slot.format}{index}", f"{first}{slot.format}0"
        inner = list(_entries(Entry(*place, slot.children[0], item)))
        # An entry with no pair at all would be dropped, and the later ones would move up.
        is_sent = any(part.is_sent for part in inner)
        yield from inner if is_sent else [Entry(*place, Slot("", "", "fixed"), None)]


def decode(slots: Iterable[Slot], sent: MultiDict[str, str]) -> Json:
    """Read back the values that are not nested, as text."""
    values: Json = {}
    for slot in slots:
        if slot.kind == "many":
            values[slot.key] = sent.getlist(slot.name)
        elif slot.kind == "check":
            values[slot.key] = bool(sent.get(slot.name))
        elif slot.name in sent:
            values[slot.key] = sent[slot.name]
    return values


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
