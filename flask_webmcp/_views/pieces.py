"""Cut JSON data into parts that each fit an envelope, and that together hold all of it once.

A place in the data is a path of numbers: an item of a list, a member of a dict, and lastly a
character of a text. Nothing is split that a part can hold whole.
"""

from __future__ import annotations

import hashlib
from typing import Any

from .._envelope import characters_within, encode, size_of

Place = tuple[int, ...]

_NOTHING: Any = object()
#: A dict's members up to this size come first, so that the first part says what the rest is about.
_SHORT = 200
#: How many characters before a place in a text must still be there for the place to hold.
_LANDMARK_LENGTH = 120
#: How many characters or rows a place may have moved, and still be found.
MAX_SHIFT = 2000


def take(data: Any, start: Place, room: int) -> tuple[Any, Place | None]:
    """The part that begins at ``start``, and where the next one begins if there is more."""
    return _Part(room).take(data, start, room)


def landmark(data: Any, place: Place) -> str | None:
    """A hash of what comes just before a place, by which the place can be found again."""
    return _landmark(_holder(data, place), place[-1])


def find_again(data: Any, place: Place, mark: str | None) -> Place | None:
    """Where a place is now. What stands before it may have grown or shrunk since."""
    holder, index = _holder(data, place), place[-1]
    nearby = sorted(
        range(max(index - MAX_SHIFT, 0), index + MAX_SHIFT), key=lambda n: abs(n - index)
    )
    found = next((n for n in nearby if _landmark(holder, n) == mark), None)
    return None if found is None else (*place[:-1], found)


def digest(value: Any) -> str:
    return hashlib.sha256(encode(value)).hexdigest()[:8]


def _holder(data: Any, place: Place) -> Any:
    """The text, the list or the dict's keys that a place is in. It is empty if there is none."""
    try:
        for index in place[:-1]:
            data = data[_keys(data)[index]]
    except (LookupError, TypeError):
        return []
    return _keys(data) if isinstance(data, dict) else data if isinstance(data, str | list) else []


def _landmark(holder: Any, index: int) -> str | None:
    if not 0 < index <= len(holder):
        return None
    if isinstance(holder, str):
        return digest(holder[max(index - _LANDMARK_LENGTH, 0) : index])
    # A row may have a counter that changes all the time.
    before = holder[index - 1]
    return digest(before.get("id", before) if isinstance(before, dict) else before)


class _Part:
    def __init__(self, room: int) -> None:
        self._whole_room = room
        self._is_empty = True

    def take(self, value: Any, start: Place, room: int) -> tuple[Any, Place | None]:
        """As much of a value as fits. An empty part takes something whatever its room."""
        size = 0 if start else size_of(value)
        can_split = isinstance(value, str | list | dict) and len(value) > 0
        if not start and (size <= room or (self._is_empty and not can_split)):
            self._is_empty = False
            return value, None
        if not (self._is_empty or (can_split and size > self._whole_room and room > _SHORT)):
            return _NOTHING, ()
        if isinstance(value, str):
            return self._take_text(value, start[0] if start else 0, room)
        return self._take_members(value, start, room)

    def _take_text(self, text: str, start: int, room: int) -> tuple[str, Place | None]:
        self._is_empty = False
        window = text[start : start + max(room, 1)]
        window = window[: max(characters_within(window, room), 1)]
        if start + len(window) >= len(text):
            return window, None
        breaks = (window.rfind(mark, len(window) // 2) + 1 for mark in "\n ")
        end = next(filter(None, breaks), len(window))
        return window[:end], (start + end,)

    def _take_members(self, whole: Any, start: Place, room: int) -> tuple[Any, Place | None]:
        is_list, keys = isinstance(whole, list), _keys(whole)
        # A record that goes on from the last part says which it is.
        taken = {"id": whole["id"]} if start and not is_list and "id" in whole else {}
        room -= size_of(taken)
        first, inner_start, rest = start[0] if start else 0, start[1:], None
        for index in range(first, len(keys)):
            room -= 1 if is_list else size_of(keys[index]) + 2
            part, inner_rest = self.take(whole[keys[index]], inner_start, room)
            if part is not _NOTHING:
                taken[keys[index]] = part
                room -= size_of(part)
            if inner_rest is not None:
                rest = (index, *inner_rest)
                break
            inner_start = ()
        if not (taken or start):
            return _NOTHING, ()
        return list(taken.values()) if is_list else taken, rest


def _keys(whole: Any) -> Any:
    if isinstance(whole, dict):
        return sorted(whole, key=lambda key: size_of(whole[key]) > _SHORT)
    if isinstance(whole, list):
        return range(len(whole))
    raise TypeError("Only a list or a dict has members.")
