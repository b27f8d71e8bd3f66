"""Make the one JSON object that an agent gets, whatever happened."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

from pydantic_core import to_json

from ._protocol import Envelope, Instructions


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
