"""Read a view's reply: its body, its JSON and its JSON-LD."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

from werkzeug.wrappers import Response

from .._integrations.marshmallow import ERROR_LOCATIONS

_PLAIN_TYPES = ("text/csv", "text/plain", "text/markdown")
_MAX_STREAM_SECONDS = 300
_MAX_STREAM_BYTES = 100_000_000

#: JSON-LD that describes the site, and so says nothing about a request.
_SITE_WIDE = ("WebSite", "Organization", "BreadcrumbList", "SiteNavigationElement")
#: JSON-LD that a page carries for search engines, whether or not it took a form.
_CONTENT = re.compile(r"Product|Article|Posting|Page|Recipe|Event|Person|Business|ItemList")


def json_of(response: Response) -> Any:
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
        return data is False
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


def decoded(response: Response) -> str:
    return response.get_data().decode(response.mimetype_params.get("charset", "utf-8"), "replace")


def read_to_end(response: Response) -> None:
    """Run a streamed reply as a person's browser would, and keep what it gives."""
    if response.is_sequence:
        return
    deadline, size, chunks = monotonic() + _MAX_STREAM_SECONDS, 0, []
    try:
        for chunk in response.iter_encoded():
            chunks.append(chunk)
            size += len(chunk)
            if size > _MAX_STREAM_BYTES or monotonic() > deadline:
                raise RuntimeError(
                    f"A call reads a stream for at most {_MAX_STREAM_SECONDS} seconds and"
                    f" {_MAX_STREAM_BYTES:,} bytes, and this one goes on."
                )
    except BaseException:
        response.close()
        raise
    if close := getattr(response.response, "close", None):
        response.call_on_close(close)
    response.response, response.direct_passthrough = chunks, False


def is_for_reading(response: Response) -> bool:
    return response.is_json or response.mimetype in ("text/html", *_PLAIN_TYPES)


def html_of(response: Response) -> str:
    """The reply's HTML, or nothing if it is not HTML."""
    if response.mimetype != "text/html":
        return ""
    read_to_end(response)
    return text_of(response)


def plain_data(response: Response) -> str | None:
    """Text that is data, such as CSV, and not a page."""
    is_text = response.mimetype in _PLAIN_TYPES
    return decoded(response) if is_text and _is_readable(response) else None


def text_of(response: Response) -> str:
    """The reply's body, or nothing if it cannot be read."""
    return decoded(response) if _is_readable(response) else ""


def _is_readable(response: Response) -> bool:
    return not (response.is_streamed or response.direct_passthrough or response.content_encoding)


def linked_data(response: Response) -> Any:
    if response.mimetype != "text/html" or response.is_streamed or response.content_encoding:
        return None
    if b"ld+json" not in response.get_data().lower():
        return None
    from .._html.parse import linked_data_in

    blocks = []
    for text in linked_data_in(decoded(response)):
        with suppress(ValueError):
            blocks.append(json.loads(text))
    found = [
        block
        for block in blocks
        if isinstance(block, dict | list) and not _is_empty(block)
        if not (isinstance(block, dict) and block.get("@type") in _SITE_WIDE)
    ]
    return found[0] if len(found) == 1 else found or None


def describes_page(linked: Any) -> bool:
    blocks = linked if isinstance(linked, list) else [linked]
    return all(
        isinstance(block, dict) and ("@graph" in block or _CONTENT.search(str(block.get("@type"))))
        for block in blocks
    )


def _is_empty(value: Any) -> bool:
    """Whether this is a placeholder, which a script on the page may fill later."""
    if isinstance(value, list):
        return all(map(_is_empty, value))
    if not isinstance(value, dict):
        return value in (None, "")
    content = [item for key, item in value.items() if key not in ("@context", "@type")]
    return all(map(_is_empty, content)) if content else not value.get("@type")
