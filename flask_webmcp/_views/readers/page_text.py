"""Read a reply's body as text."""

from __future__ import annotations

import html
import re

from werkzeug.wrappers import Response

_TAG = re.compile(r"<[^<>]*>")


def decoded(response: Response) -> str:
    return response.get_data().decode(response.mimetype_params.get("charset", "utf-8"), "replace")


def buffer(response: Response) -> None:
    """Read a streamed page to its end, which also finishes its template."""
    if response.mimetype == "text/html":
        response.direct_passthrough = False
        response.make_sequence()


def html_of(response: Response) -> str:
    """The reply's HTML, or nothing if it is not HTML."""
    buffer(response)
    is_html = response.mimetype == "text/html" and not response.content_encoding
    return decoded(response) if is_html else ""


def plain_data(response: Response) -> str | None:
    """Text that is data, such as CSV, and not a page."""
    is_text = response.mimetype in ("text/csv", "text/plain", "text/markdown")
    return decoded(response) if is_text and _is_readable(response) else None


def shows(response: Response, text: str) -> bool:
    """Whether the reply's body holds this text, with or without markup inside it."""
    buffer(response)
    if not _is_readable(response):
        return False
    body, words = decoded(response), " ".join(text.split())
    versions = (body, html.unescape(body), html.unescape(_TAG.sub("", body)))
    return any(words in " ".join(version.split()) for version in versions)


def _is_readable(response: Response) -> bool:
    return not (response.is_streamed or response.direct_passthrough or response.content_encoding)
