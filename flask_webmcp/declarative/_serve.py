"""Add to each page with annotated forms the JSON block that tells the runtime of them."""

from __future__ import annotations

import re
from functools import lru_cache

from flask import Flask, Response

from .._envelope import Json
from .._page.form_helpers import PERSON_SUBMITS
from .._page.manifest import json_block, script_json, tools_in
from .._settings import forms_on
from ._check import check_forms
from ._scanner.scan import FormTool, scan_forms

_END = re.compile(rb"</body\s*>\s*(</html\s*>\s*)?\Z", re.IGNORECASE)


class FormAnnouncer:
    """Sees each response for a person, before the app's ``after_request`` functions do."""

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
        html = body.decode(charset, "replace")
        if self.app.debug:
            names = [tool["name"] for tool in tools_in(html) if "form" not in tool]
            for finding in check_forms(html, tool_names=names):
                self._warn_once(str(finding))
        if not (tools := scan_forms(html)):
            return
        text = json_block(script_json({"tools": [_entry(tool) for tool in tools]}))
        # Some encodings begin with a byte-order mark, even when there is no text.
        block = text.encode(charset).removeprefix("".encode(charset))
        end = _END.search(body, max(0, len(body) - 200))
        place = end.start() if end else len(body)
        response.set_data(body[:place] + block + body[place:])


def _entry(tool: FormTool) -> Json:
    description = tool.description.strip() or tool.name
    if not (tool.autosubmit or PERSON_SUBMITS in description):
        description += f" {PERSON_SUBMITS}"
    return {
        "name": tool.name,
        "title": tool.title,
        "description": description,
        "inputSchema": tool.input_schema,
        "effect": "read_only" if tool.method == "get" else "write",
        "form": {"autosubmit": tool.autosubmit},
    }
