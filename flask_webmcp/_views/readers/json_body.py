"""Read a JSON reply."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from flask import Response

from ..._integrations.marshmallow import ERROR_LOCATIONS


def read(response: Response) -> Any:
    if not response.is_json or response.content_encoding:
        return None
    response.direct_passthrough = False
    return response.get_json(silent=True)


def field_errors(body: Any, parameters: Collection[str]) -> dict[str, str]:
    """A refusal's messages by dotted path. They are under one of the usual keys, or at the top."""
    if not isinstance(body, dict):
        return {}
    grouped = (body.get(key) for key in ("errors", "fields", "detail", "message", "messages"))
    found = next((value for value in grouped if isinstance(value, dict)), None)
    if found is None:
        found = {k: v for k, v in body.items() if k in parameters and isinstance(v, list | dict)}
    fields: dict[str, str] = {}
    for name, messages in found.items():
        is_location = (
            name in ERROR_LOCATIONS and name not in parameters and isinstance(messages, dict)
        )
        fields |= dict(_flatten(messages, () if is_location else (name,)))
    return fields


def reports_failure(data: Any) -> bool:
    """Whether a write's JSON says that it did not work, although it came with a 200.

    This can only withhold ``ok``. A read is never judged so, since its data may be about anything.
    """
    if not isinstance(data, dict):
        return False
    return (
        bool(data.get("error") or data.get("errors"))
        or any(str(data.get(key)).lower() in ("false", "0") for key in ("ok", "success"))
        or any(
            str(data.get(key)).lower().startswith(("error", "fail")) for key in ("status", "result")
        )
    )


def _flatten(messages: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _flatten(inner, (*path, name))
        return
    listed = messages if isinstance(messages, list) else [messages]
    for index, item in enumerate(listed):
        if isinstance(item, dict | list):
            yield from _flatten(item, (*path, str(index)))
    if texts := [str(item) for item in listed if not isinstance(item, dict | list)]:
        # Marshmallow files what concerns a whole object under "_schema".
        yield ".".join(part for part in path if part != "_schema"), " ".join(texts)
