"""Make the one JSON object that an agent gets, whatever happened, and cut it to its limit."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple, cast

from pydantic_core import to_json

from ._protocol import Envelope, Instructions, Json

#: The keys that hold the app's own data and words.
APPS_KEYS = ("data", "message", "messages", "error", "fields")
#: The keys whose values can be long. Part of a URL is useless, so a URL is kept whole or dropped.
_CUT_KEYS = ("data", "input", "message", "messages", "error", "fields")
_URL_KEYS = ("location", "login_url")
_ROOM_FOR_NOTES = 200
_MAX_PATH = 30
#: A write's echo that is longer than this has that much of each list, and the start of each text.
_MAX_ECHO = 1500
_ECHOED_TEXT = 200


class _Failure(NamedTuple):
    code: int
    error: str


_FAILURES = {
    "invalid_input": _Failure(400, "The input was refused. Check it against the tool's schema."),
    "unauthenticated": _Failure(401, "Nobody is signed in. Ask the person to sign in first."),
    "forbidden": _Failure(403, "The site does not allow this. Tell the person."),
    "not_found": _Failure(404, "That was not found. Check the names and ids in the input."),
    "conflict": _Failure(409, "This conflicts with the current state. Look it up again first."),
    "rate_limited": _Failure(429, "Too many calls. Wait before the next one."),
    "unavailable": _Failure(503, "The service is unavailable. Try again later."),
    "failed": _Failure(500, "The site failed to carry out the call. Tell the person."),
    "unknown_outcome": _Failure(
        500, "This may or may not have taken effect. Check before doing it again."
    ),
    "declined": _Failure(200, "The person did not confirm, so nothing was done."),
}
SUCCESSES = {"ok", "empty", "partial", "submitted"}
STATUSES = SUCCESSES | _FAILURES.keys()
_STEPS = {"confirm", "effect", "request"}
_RETRYABLE = {"rate_limited", "unavailable"}

_LARGEST_EXACT = 2**53 - 1
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


def failure(status: str, error: str | None = None, **more: Any) -> Envelope:
    """:param more: Other keys of the envelope. Those that are ``None`` are left out."""
    said = {"error": error or _FAILURES[status].error, "retryable": status in _RETRYABLE, **more}
    known = {key: value for key, value in said.items() if value is not None}
    return cast(Envelope, {"status": status, **known})


def invalid(fields: dict[str, str]) -> Envelope:
    """``invalid_input`` from messages by path. The path ``""`` is the input as a whole."""
    error = " ".join(
        f"{path}: {_as_clause(message)}" if path else message for path, message in fields.items()
    )
    named = {path: message for path, message in fields.items() if path}
    return failure("invalid_input", error, fields=named or None)


def _as_clause(message: str) -> str:
    """Put our own "Give" in lower case. An app's message may begin with a name, so it stays."""
    return "g" + message[1:] if message.startswith("Give ") else message


def step(instructions: Instructions) -> Envelope:
    """The reply to a request that is not the call's last."""
    return {"status": "continue", "_page": instructions}


def has_next_request(envelope: Envelope) -> bool:
    """Whether the runtime goes on with the call, so that this is not the agent's answer."""
    return not _STEPS.isdisjoint(envelope.get("_page", ()))


def http_code(envelope: Envelope) -> int:
    known = _FAILURES.get(envelope["status"])
    return known.code if known and not has_next_request(envelope) else 200


def encode(value: Any) -> bytes:
    body = to_json(value, inf_nan_mode="strings")
    if b"0" * 16 in body.translate(_DIGITS_AS_ZERO):
        return to_json(_exact(value), inf_nan_mode="strings")
    return body


def _exact(value: Any) -> Any:
    """Write as text the integers that JavaScript would round."""
    if isinstance(value, dict):
        return {key: _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_exact(item) for item in value]
    return str(value) if isinstance(value, int) and abs(value) > _LARGEST_EXACT else value


def with_brief_input(envelope: Envelope) -> Envelope:
    """Cut long values short in a write's echo. The agent has just sent them, and needs no copy."""
    if size_of(envelope["input"]) <= _MAX_ECHO:
        return envelope
    with_all_items = _with_brief_texts(envelope["input"])
    if (input := _with_brief_lists(with_all_items)) == with_all_items:
        return {**envelope, "input": input}
    # A recorded answer has the note already.
    note = "Cut short for length: input."
    message = f"{envelope.get('message', '').removesuffix(note).rstrip()} {note}".lstrip()
    return {**envelope, "input": input, "message": message}


def _with_brief_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_brief_texts(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_brief_texts(item) for item in value]
    if isinstance(value, str) and len(value) > 2 * _ECHOED_TEXT:
        return f"{value[:_ECHOED_TEXT]}… [all {len(value)} characters were received]"
    return value


def _with_brief_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_brief_lists(item) for key, item in value.items()}
    return _cut(value, _MAX_ECHO, ())[0] if isinstance(value, list) else value


def shorten(whole: Envelope, limit: int) -> Envelope:
    """Make what the agent reads of an envelope fit into ``limit`` characters.

    Short values stay whole, and long ones share the room that is left equally. An ``ok`` whose data
    is cut becomes ``partial``. Every other status says something that cutting does not change.
    """
    envelope: Json = dict(whole)
    total = length_of(whole)
    if total <= limit:
        return whole
    sizes = {key: size_of(envelope[key]) for key in (*_CUT_KEYS, *_URL_KEYS) if key in envelope}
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
        count = bisect_right(list(accumulate(size_of(item) + 1 for item in data[:room])), room - 1)
        return data[:count], f"it has the first {count} of {len(data)} items{where}"
    if isinstance(data, str) and room >= 2:
        count = characters_within(data, room)
        return data[:count], f"it has the first {count} of {len(data)} characters{where}"
    if isinstance(data, dict) and data:
        sizes = {key: size_of(value) for key, value in data.items()}
        largest = max(sizes, key=sizes.__getitem__)
        others = size_of(data) - sizes[largest]
        kept, clause = _cut(data[largest], room - others, (*path, largest))
        if kept is not None:
            return {**data, largest: kept}, clause
        ends = accumulate(size_of(key) + size + 2 for key, size in sizes.items())
        if count := bisect_right(list(ends), room - 1):
            kept = dict(list(data.items())[:count])
            return kept, f"it has the first {count} of {len(data)} entries{where}"
    return None, "its data is left out"


def characters_within(text: str, room: int) -> int:
    """How much of a text fits into ``room`` characters of JSON."""
    return bisect_right(range(1, room), room, key=lambda end: size_of(text[:end]))


def length_of(envelope: Envelope) -> int:
    """How many characters the agent reads."""
    return size_of({key: value for key, value in envelope.items() if key != "_page"})


def size_of(value: Any) -> int:
    return len(encode(value).decode())
