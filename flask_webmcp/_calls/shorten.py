"""Cut an envelope to the output limit, and say what was cut."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import Any, cast

from .._envelope import encode
from .._protocol import Envelope, Json

#: The keys whose values can be long. Part of a URL is useless, so a URL is kept whole or dropped.
_CUT_KEYS = ("data", "input", "message", "messages", "error", "fields")
_URL_KEYS = ("location", "login_url")
_ROOM_FOR_NOTES = 200
_MAX_PATH = 30


def shorten(whole: Envelope, limit: int) -> Envelope:
    """Make what the agent reads of an envelope fit into ``limit`` characters.

    Short values stay whole, and long ones share the room that is left equally. An ``ok`` whose data
    is cut becomes ``partial``. Every other status says something that cutting does not change.
    """
    envelope: Json = dict(whole)
    total = _size({key: value for key, value in envelope.items() if key != "_page"})
    if total <= limit:
        return whole
    sizes = {key: _size(envelope[key]) for key in (*_CUT_KEYS, *_URL_KEYS) if key in envelope}
    room = limit - _ROOM_FOR_NOTES - (total - sum(sizes.values()))

    shortened, notes = dict(envelope), {}
    for left, key in zip(
        range(len(sizes), 0, -1), sorted(sizes, key=sizes.__getitem__), strict=True
    ):
        share = max(room // left, 2)
        room -= min(share, sizes[key])
        if sizes[key] > share:
            shortened[key], notes[key] = _cut(
                None if key in _URL_KEYS else envelope[key], share, ()
            )
            if shortened[key] is None:
                del shortened[key]

    sentences = [shortened.get("message", "")]
    if "data" in notes:
        what_is_left = notes.pop("data")
        sentences.append(
            f"The answer is too long, so {what_is_left}. Ask for less to see the rest."
        )
        if envelope["status"] == "ok":
            shortened["status"] = "partial"
    if notes:
        sentences.append(f"Cut short for length: {', '.join(notes)}.")
    return cast(Envelope, {**shortened, "message": " ".join(filter(None, sentences))})


def _cut(data: Any, room: int, path: tuple[str, ...]) -> tuple[Any, str]:
    """The part of ``data`` that fits into ``room``, and a clause that says which part it is."""
    where = f" of {'.'.join(path)[:_MAX_PATH]}" if path else ""
    if isinstance(data, list) and room >= 2:
        count = bisect_right(list(accumulate(_size(item) + 1 for item in data[:room])), room - 1)
        return data[:count], f"it has the first {count} of {len(data)} items{where}"
    if isinstance(data, str) and room >= 2:
        count = bisect_right(range(1, room), room, key=lambda end: _size(data[:end]))
        return data[:count], f"it has the first {count} of {len(data)} characters{where}"
    if isinstance(data, dict) and data:
        sizes = {key: _size(value) for key, value in data.items()}
        largest = max(sizes, key=sizes.__getitem__)
        others = _size(data) - sizes[largest]
        kept, clause = _cut(data[largest], room - others, (*path, largest))
        if kept is not None:
            return {**data, largest: kept}, clause
        ends = accumulate(_size(key) + size + 2 for key, size in sizes.items())
        if count := bisect_right(list(ends), room - 1):
            kept = dict(list(data.items())[:count])
            return kept, f"it has the first {count} of {len(data)} entries{where}"
    return None, "its data is left out"


def _size(value: Any) -> int:
    return len(encode(value).decode())
