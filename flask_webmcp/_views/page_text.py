"""Read a reply's text, and its JSON-LD."""

from __future__ import annotations

import html
import json
import re
from contextlib import suppress
from typing import Any

from werkzeug.wrappers import Response

_TAG = re.compile(r"<[^<>]*>")

#: JSON-LD that describes the site, and so says nothing about a request.
_SITE_WIDE = ("WebSite", "Organization", "BreadcrumbList", "SiteNavigationElement")
#: JSON-LD that a page carries for search engines, whether or not it took a form.
_CONTENT = re.compile(r"Product|Article|Posting|Page|Recipe|Event|Person|Business|ItemList")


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
