"""Read a page's text for ``text``, with the style sheets that the app itself serves for it."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from flask import current_app, request
from werkzeug.exceptions import HTTPException
from werkzeug.security import safe_join

from .._html import markdown
from .._html.displayed import DisplayedPage
from .._html.style_sheets import Sheet, parse_sheet
from .._integrations import flask_moment


def read_text(html: str, url: str, selector: str, length: int) -> str:
    """:param length: Reading stops once the text has this many characters."""
    page = DisplayedPage(html, urljoin(request.host_url, url), _static_sheet, flask_moment.date_in)
    return markdown.read(page, selector, length)


def _static_sheet(url: str) -> Sheet | None:
    """The sheet at this URL, if it is a file in a static folder. Nothing is ever requested."""
    target = urlsplit(url)
    adapter: Any = current_app.create_url_adapter(request)
    try:
        path = unquote(target.path).removeprefix(request.script_root)
        endpoint, values = adapter.match(path, "GET")
    except HTTPException:
        return None
    blueprint, _, name = endpoint.rpartition(".")
    owner = current_app.blueprints.get(blueprint) if blueprint else current_app
    if target.netloc != request.host or name != "static" or not (owner and owner.static_folder):
        return None
    file = Path(safe_join(owner.static_folder, values.get("filename", "")) or owner.static_folder)
    return _sheet_in(file, file.stat().st_mtime_ns) if file.is_file() else None


@lru_cache(64)
def _sheet_in(file: Path, changed: int) -> Sheet:
    return parse_sheet(file.read_text("utf-8-sig", "replace"))
