"""Cut an answer's data to the output limit, and say so."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from .._envelope import Json, encode

_ROOM_FOR_NOTE = 160


def shorten(envelope: Json, limit: int) -> Json:
    """Cut the largest list or text in ``data`` so that the envelope has ``limit`` characters.

    The data keeps half of the limit however long the input and the messages are.
    """
    data = envelope.get("data")
    if data is None or len(encode(envelope)) <= limit:
        return envelope
    size = _size(data)
    rest = _size({key: value for key, value in envelope.items() if key != "_page"}) - size
    if size <= max(limit - rest, limit // 2):
        return envelope

    kept, shown = _cut(data, max(limit - rest - _ROOM_FOR_NOTE, limit // 2), ())
    note = f"The answer is too long, so {shown}. Ask for less to see the rest."
    message = f"{envelope['message']} {note}" if "message" in envelope else note
    shortened = {**envelope, "status": "partial", "data": kept, "message": message}
    if kept is None:
        del shortened["data"]
    return shortened


def _cut(data: Any, room: int, path: tuple[str, ...]) -> tuple[Any, str]:
    where = f" of {'.'.join(path)}" if path else ""
    if isinstance(data, list) and room >= 2:
        count = bisect_right(list(accumulate(_size(item) + 1 for item in data)), room - 1)
        return data[:count], f"it has the first {count} of {len(data)} items{where}"
    if isinstance(data, str) and room >= 2:
        count = bisect_right(range(1, room), room, key=lambda end: _size(data[:end]))
        return data[:count], f"it has the first {count} of {len(data)} characters{where}"
    if isinstance(data, dict) and data:
        key = max(data, key=lambda key: _size(data[key]))
        others = _size(data) - _size(data[key])
        kept, shown = _cut(data[key], room - others, (*path, key))
        if kept is not None:
            return {**data, key: kept}, shown
        sizes = accumulate(_size(key) + _size(item) + 2 for key, item in data.items())
        if count := bisect_right(list(sizes), room - 1):
            kept = dict(list(data.items())[:count])
            return kept, f"it has the first {count} of {len(data)} entries{where}"
    return None, "its data is left out"


def _size(value: Any) -> int:
    return len(encode(value).decode())
