"""What an ordinary view's reply holds."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any

from flask import Response
from werkzeug.wrappers import Response as BaseResponse

from ..._envelope import Json

#: JSON-LD that describes the site, and so says nothing about a request.
_SITE_WIDE = ("WebSite", "Organization", "BreadcrumbList", "SiteNavigationElement")
#: JSON-LD that a page carries for search engines, whether or not it took a form.
_CONTENT = re.compile(r"Product|Article|Posting|Page|Recipe|Event|Person|Business|ItemList")


def redirect_of(response: Response) -> str | None:
    return response.location if 300 <= response.status_code < 400 else None


def decoded(response: BaseResponse) -> str:
    return response.get_data().decode(response.mimetype_params.get("charset", "utf-8"), "replace")


def json_of(response: Response) -> Any:
    if not response.is_json or response.content_encoding:
        return None
    response.direct_passthrough = False
    return response.get_json(silent=True)


def text_of(response: Response) -> str | None:
    """Text that is data, such as CSV, and not a page."""
    is_text = response.mimetype in ("text/csv", "text/plain", "text/markdown")
    if not is_text or response.is_streamed or response.content_encoding:
        return None
    return decoded(response)


def errors_in(body: Any, names: Collection[str]) -> Json:
    """A JSON refusal's messages by field, under one of the usual keys or at the top."""
    if not isinstance(body, dict):
        return {}
    for key in ("errors", "fields", "message", "messages"):
        if isinstance(errors := body.get(key), dict):
            return errors
    return {name: said for name, said in body.items() if name in names and isinstance(said, list)}


def reports_failure(data: Any, writes: bool) -> bool:
    """Whether JSON that came with a 200 says, in one of the usual ways, that it did not work.

    A read may be of a record that failed, or of a count of successes, so it is judged narrowly.
    """
    if not isinstance(data, dict):
        return False
    falses = ("false", "0") if writes else ("false",)
    states = ("error", "fail") if writes else ("error",)
    return (
        bool(data.get("error") or data.get("errors"))
        or any(str(data.get(key)).lower() in falses for key in ("ok", "success"))
        or any(str(data.get(key)).lower().startswith(states) for key in ("status", "result"))
    )


def describes_page(linked: Any) -> bool:
    blocks = linked if isinstance(linked, list) else [linked]
    return all(
        isinstance(block, dict) and ("@graph" in block or _CONTENT.search(str(block.get("@type"))))
        for block in blocks
    )


def linked_data(response: Response) -> Any:
    if response.mimetype != "text/html" or response.is_streamed or response.content_encoding:
        return None
    if b"ld+json" not in response.get_data().lower():
        return None
    reader = _LinkedData()
    reader.feed(decoded(response))
    found = [
        block
        for block in reader.blocks
        if not (isinstance(block, dict) and block.get("@type") in _SITE_WIDE)
    ]
    return found[0] if len(found) == 1 else found or None


class _LinkedData(HTMLParser):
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
