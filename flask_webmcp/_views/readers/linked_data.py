"""Read a page's JSON-LD."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any

from flask import Response

from .page_text import decoded

#: JSON-LD that describes the site, and so says nothing about a request.
_SITE_WIDE = ("WebSite", "Organization", "BreadcrumbList", "SiteNavigationElement")
#: JSON-LD that a page carries for search engines, whether or not it took a form.
_CONTENT = re.compile(r"Product|Article|Posting|Page|Recipe|Event|Person|Business|ItemList")


def read(response: Response) -> Any:
    if response.mimetype != "text/html" or response.is_streamed or response.content_encoding:
        return None
    if b"ld+json" not in response.get_data().lower():
        return None
    parser = _Parser()
    parser.feed(decoded(response))
    found = [
        block
        for block in parser.blocks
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


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Any] = []
        self._inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind = (dict(attrs).get("type") or "").strip().lower()
        self._inside = tag == "script" and kind == "application/ld+json"

    def handle_endtag(self, tag: str) -> None:
        self._inside = False

    def handle_data(self, data: str) -> None:
        if self._inside:
            with suppress(ValueError):
                self.blocks.append(json.loads(data))
