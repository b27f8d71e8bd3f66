"""What the developer is told beside a draft: what it lacks, and what the app still needs."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from flask import Flask

from .._integrations import flask_admin
from .._registry import registry_of
from .._views.exposed import Exposed
from .tools import Tool
from .views import View, views_of


class Report:
    """:param has_script: Whether any of the app's templates loads the script."""

    def __init__(self, app: Flask, *, has_script: bool) -> None:
        self._app, self._has_script = app, has_script
        self.tools: list[Tool] = []
        self.warnings: list[str] = []
        self._left_out: dict[str, str] = {}
        #: Whether each page that was opened loads the script.
        self._pages: dict[View, bool] = {}

    def leave_out(self, what: str, reason: object) -> None:
        self._left_out.setdefault(what, str(reason))

    def note_page(self, view: View, *, has_script: bool) -> None:
        self._pages[view] = has_script

    def __str__(self) -> str:
        unseen = [view for view in views_of(self._app) if self._is_unmentioned(view)]
        pages = [view.rule.rule for view in unseen if view.method == "GET" and not view.acts_on_get]
        notes = [f"{tool.name} {note}." for tool in self.tools for note in tool.notes]
        sections = {
            "Drafted:": textwrap.wrap(", ".join(tool.name for tool in self.tools) or "No tool."),
            "Worth a look:": notes + self.warnings,
            "Left out:": [f"{what}: {reason}." for what, reason in self._left_out.items()],
            "Other pages that you can name:": pages,
            "No form or link was seen for these. Name a page that has one, or their own path:": [
                str(view) for view in unseen if view.rule.rule not in pages
            ],
            "Add these lines:": list(self._lines_to_add()),
        }
        return "\n\n".join("\n  ".join([k, *lines]) for k, lines in sections.items() if lines)

    def _is_unmentioned(self, view: View) -> bool:
        if view.signs_in_or_out or {str(view), view.rule.rule} & self._left_out.keys():
            return False
        if view.method == "GET" and view.only_redirects and not view.acts_on_get:
            return False
        has_tool = any(tool.endpoint == view.endpoint for tool in self.tools)
        if has_tool and (view.acts_on_get or view.is_search):
            return False
        if flask_admin.is_model_view(view.function):
            is_named = any(page.blueprint == view.blueprint for page in self._pages)
            return flask_admin.is_list_view(view.function) and not is_named
        placements = registry_of(self._app).by_endpoint.get(view.endpoint, ())
        if any(not isinstance(each, Exposed) or each.method == view.method for each in placements):
            return False
        mentioned: list[Tool | View] = [*self.tools, *self._pages]
        return all((one.endpoint, one.method) != (view.endpoint, view.method) for one in mentioned)

    def _lines_to_add(self) -> Iterator[str]:
        if not registry_of(self._app).initialised:
            yield "Where the app is made:"
            yield "    from flask_webmcp import WebMCP"
            yield "    WebMCP(app)"
        if self.tools:
            yield "After the app's views are registered, if the draft is saved as tools.py:"
            yield "    import tools"
            yield "    tools.init_app(app)"
        lacking = [view.rule.rule for view, has_script in self._pages.items() if not has_script]
        if lacking or (self.tools and not self._pages and not self._has_script):
            yield f"In the <head> of the layout of {', '.join(dict.fromkeys(lacking)) or 'a page'}:"
            yield "    {{ webmcp_script() }}"
