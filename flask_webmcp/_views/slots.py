"""Write input as the name and value pairs that a browser would send, and read it back."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from werkzeug.datastructures import MultiDict

from .._envelope import Json
from .._schema import Rejected

Pairs = list[tuple[str, str]]

_MOMENTS: dict[str, Any] = {
    "date": datetime.date,
    "time": datetime.time,
    "datetime": datetime.datetime,
}


@dataclass(frozen=True)
class Slot:
    """Where one value of the input goes in a form or a query string."""

    key: str
    #: Its name in the HTML, after the name of whatever holds it.
    name: str
    #: ``text`` and ``check`` act as a text box and a checkbox do when they are left alone.
    kind: Literal[
        "text", "value", "check", "fixed", "date", "time", "datetime", "many", "list", "group"
    ]
    #: The value of a fixed field or a ticked checkbox, or a date's or time's ``strftime`` format.
    format: str = ""
    #: A group's members, or a list's one kind of entry. Their names begin with the separator.
    children: tuple[Slot, ...] = ()


def encode(slots: tuple[Slot, ...], values: Json) -> Pairs:
    return [pair for slot in slots for pair in _encode(slot, values.get(slot.key), "", slot.key)]


def decode(slots: tuple[Slot, ...], sent: MultiDict[str, str], prefix: str = "") -> Json:
    values = {slot.key: _decode(slot, sent, prefix + slot.name) for slot in slots}
    return {key: value for key, value in values.items() if value is not None}


def only(slots: tuple[Slot, ...], changes: Json) -> tuple[Slot, ...]:
    """The slots that an edit changes. ``changes`` has ``True``, or a group's changes, by key."""
    return tuple(
        replace(slot, children=only(slot.children, changes[slot.key]))
        if slot.kind == "group" and isinstance(changes[slot.key], dict)
        else slot
        for slot in slots
        if slot.key in changes
    )


def covers(slots: tuple[Slot, ...], name: str) -> bool:
    """Whether a name in the HTML belongs to one of these slots."""
    for slot in slots:
        rest = name.removeprefix(slot.name) if name.startswith(slot.name) else None
        if rest is None:
            continue
        if slot.kind == "group" and covers(slot.children, rest):
            return True
        if re.match(rf"{re.escape(slot.format)}\d", rest) if slot.kind == "list" else not rest:
            return True
    return False


def _encode(slot: Slot, value: Any, prefix: str, path: str) -> Iterator[tuple[str, str]]:
    name = prefix + slot.name
    if slot.kind == "group":
        for child in slot.children:
            yield from _encode(child, (value or {}).get(child.key), name, f"{path}.{child.key}")
    elif slot.kind == "fixed":
        yield name, slot.format
    elif value is None:
        if slot.kind == "text" or slot.kind in _MOMENTS:
            yield name, ""
    elif slot.kind == "list":
        for index, item in enumerate(value):
            entry = list(_encode(slot.children[0], item, f"{name}{slot.format}{index}", path))
            # An entry with no pair at all would be dropped, and the later ones would move up.
            yield from entry or [(f"{name}{slot.format}{index}", "")]
    elif slot.kind == "many":
        yield from ((name, _text(item)) for item in value)
    elif slot.kind == "check":
        if value:
            yield name, slot.format
    elif slot.kind in _MOMENTS:
        moment = _MOMENTS[slot.kind].fromisoformat(value)
        # strftime does not pad an early year on every system, and strptime needs four digits.
        text = moment.strftime(slot.format.replace("%Y", f"{getattr(moment, 'year', 1900):04}"))
        if (kept := parse_moment(slot, text)) != moment.isoformat():
            raise Rejected({path: f"Give a value that the form can hold, such as {kept}."})
        yield name, text
    else:
        yield name, _text(value)


def _decode(slot: Slot, sent: MultiDict[str, str], name: str) -> Any:
    if slot.kind == "group":
        return decode(slot.children, sent, name) if _mentions(slot, sent, name) else None
    if slot.kind == "list":
        entry = slot.children[0]
        items: list[Any] = []
        while _mentions(entry, sent, place := f"{name}{slot.format}{len(items)}"):
            item = _decode(entry, sent, place)
            items.append(({} if entry.kind == "group" else "") if item is None else item)
        return items
    if slot.kind == "fixed":
        return None
    if slot.kind == "many":
        return sent.getlist(name)
    if slot.kind == "check":
        return bool(sent.get(name))
    text = sent.get(name)
    return parse_moment(slot, text) if text and slot.kind in _MOMENTS else text


def _mentions(slot: Slot, sent: MultiDict[str, str], name: str) -> bool:
    if slot.kind == "list":
        return _mentions(slot.children[0], sent, f"{name}{slot.format}0")
    return name in sent or any(_mentions(part, sent, name + part.name) for part in slot.children)


def parse_moment(slot: Slot, text: str) -> str:
    """A date or time that is written in the form's format, in ISO 8601."""
    try:
        parsed = datetime.datetime.strptime(text, slot.format.replace("%-", "%"))
    except ValueError:
        return text
    moment = {"date": parsed.date(), "time": parsed.timetz(), "datetime": parsed}[slot.kind]
    return str(moment.isoformat())  # type: ignore[attr-defined]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
