"""Add a manifest to each page that has annotated forms, so that their tools are offered at once.

The runtime describes the forms of any other page by itself, after one more request.
"""

from __future__ import annotations

import re
from functools import lru_cache

from flask import Flask, Response

from .._page.form_helpers import PERSON_SUBMITS
from .._page.manifest import json_block, script_json, tools_in
from .._page.seals import seal_for
from .._protocol import Manifest, ToolEntry
from .._settings import chat_on, forms_on
from ._check import check_forms
from ._scan import FormTool, offered_forms

_END = re.compile(rb"</body\s*>\s*(</html\s*>\s*)?\Z", re.IGNORECASE)


class FormAnnouncer:
    """Scans each HTML response, before the app's ``after_request`` functions can compress it."""

    def __init__(self, app: Flask) -> None:
        self.app = app
        self._warn_once = lru_cache(1024)(lambda text: app.logger.warning("%s", text))

    def __call__(self, app: Flask, response: Response) -> None:
        if not forms_on(app) or response.mimetype != "text/html":
            return
        if response.is_streamed or response.direct_passthrough or response.content_encoding:
            return
        try:
            self._add_block(response)
        except Exception as error:
            # The page works without its tools, so nothing here may break it.
            self._warn_once(f"A page's forms were not scanned: {error!r}")

    def _add_block(self, response: Response) -> None:
        body, charset = response.get_data(), response.mimetype_params.get("charset", "utf-8")
        if self.app.debug:
            self._log_findings(body.decode(charset, "replace"))
        # Most pages have no annotated form, and are not even decoded.
        if _encode("tooldescription", charset) not in body.lower():
            return
        if not (tools := form_entries(body.decode(charset, "replace"))):
            return
        manifest = Manifest(tools=tools)
        if chat_on(self.app):
            manifest["seal"] = seal_for(self.app, tools)
        block = _encode(json_block(script_json(manifest)), charset)
        end = _END.search(body, max(0, len(body) - 200))
        place = end.start() if end else len(body)
        response.set_data(body[:place] + block + body[place:])

    def _log_findings(self, html: str) -> None:
        names = [tool["name"] for tool in tools_in(html) if "form" not in tool]
        for finding in check_forms(html, tool_names=names):
            self._warn_once(str(finding))


def _encode(text: str, charset: str) -> bytes:
    """Encode text for the middle of a page, so without the byte-order mark of some charsets."""
    return text.encode(charset).removeprefix("".encode(charset))


def form_entries(html: str) -> list[ToolEntry]:
    return [_entry(tool) for tool in offered_forms(html)]


def _entry(tool: FormTool) -> ToolEntry:
    """Return a form's entry in the manifest, as ``static/forms/declarations.js`` writes it."""
    own = tool.description.replace(PERSON_SUBMITS, "", 1).strip() or tool.name
    return {
        "name": tool.name,
        "title": tool.title,
        "description": own if tool.autosubmit else f"{own} {PERSON_SUBMITS}",
        "inputSchema": tool.input_schema,
        # Many a GET form changes something, so no agent is told that it is safe.
        "annotations": {"readOnlyHint": False},
        "effect": "read_only" if tool.method == "get" else "write",
        "form": {"autosubmit": tool.autosubmit},
    }
