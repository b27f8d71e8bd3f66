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


class Wording:
    """A page's words. ``in`` finds a text in them, with or without markup inside it."""

    def __init__(self, page: str) -> None:
        versions = (page, html.unescape(page), html.unescape(_TAG.sub("", page)))
        self._versions = [" ".join(version.split()) for version in versions]

    def __contains__(self, text: str) -> bool:
        words = " ".join(text.split())
        return any(words in version for version in self._versions)


def shows(response: Response, text: str) -> bool:
    """Whether the reply's body holds this text."""
    buffer(response)
    return _is_readable(response) and text in Wording(decoded(response))


def _is_readable(response: Response) -> bool:
    return not (response.is_streamed or response.direct_passthrough or response.content_encoding)
