"""What the developer is told beside a draft: what it lacks, and what the app still needs."""

from __future__ import annotations

from collections.abc import Iterator

from flask import Flask

from .._integrations import flask_admin
from .._registry import registry_of
from .._views.exposed import Exposed, allowed_methods
from .tools import Tool
from .views import View


class Report:
    def __init__(self, app: Flask) -> None:
        self._app = app
        #: Whether any of the named paths was of use.
        self.has_pages = False
        self.warnings: list[str] = []
        self._left_out: dict[str, str] = {}
        self._tools: dict[Tool, list[str]] = {}
        #: Whether each page that was opened loads the script.
        self._pages: dict[View, bool] = {}

    def leave_out(self, what: str, reason: str) -> None:
        self._left_out.setdefault(what, reason)

    def note_page(self, view: View, *, has_script: bool) -> None:
        self._pages[view] = has_script

    def note_tool(self, tool: Tool, notes: list[str]) -> None:
        self._tools[tool] = notes

    def __str__(self) -> str:
        count = len(self._tools)
        drafted = ", ".join(tool.name for tool in self._tools)
        unseen = list(self._unseen())
        sections = {
            f"Drafted {count} {'tool' if count == 1 else 'tools'}{':' if count else '.'}": [drafted]
            * bool(count),
            "Worth a look:": [
                *(f"{t.name} {note}." for t, notes in self._tools.items() for note in notes),
                *self.warnings,
            ],
            "Left out:": [f"{what}: {reason}." for what, reason in self._left_out.items()],
            "Other pages that you can name:": [
                view.rule.rule for view in unseen if view.method == "GET" and not view.acts_on_get
            ],
            "No form or link was seen for these. Name a page that has one, or the path itself:": [
                str(view)
                for view in unseen
                if view.acts_on_get
                or (
                    view.method != "GET"
                    and not any(str(o) == f"GET {view.rule.rule}" for o in unseen)
                )
            ],
            "To offer the tools, add these lines:": list(self._lines_to_add()),
        }
        shown = [
            (title, lines)
            for number, (title, lines) in enumerate(sections.items())
            if lines or not number
        ]
        return "\n\n".join("\n  ".join([title, *lines]) for title, lines in shown)

    def _unseen(self) -> Iterator[View]:
        """The app's views of which nothing else is said."""
        app = self._app
        exposed = (p for p in registry_of(app).placements() if isinstance(p, Exposed))
        known = {(each.endpoint, each.method) for each in (*self._tools, *self._pages, *exposed)}
        admins = {
            page.blueprint for page in self._pages if flask_admin.is_model_view(page.function)
        }
        for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.rule):
            endpoint = str(rule.endpoint)
            is_file = endpoint.rpartition(".")[2] == "static" or endpoint not in app.view_functions
            if (
                is_file
                or endpoint.startswith("webmcp.")
                or (
                    endpoint in registry_of(app).by_endpoint
                    and not any(
                        isinstance(p, Exposed) for p in registry_of(app).by_endpoint[endpoint]
                    )
                )
            ):
                continue
            for method in sorted(allowed_methods([rule])):
                view = View(app, rule, method)
                is_told = (
                    (endpoint, method) in known
                    or str(view) in self._left_out
                    or rule.rule in self._left_out
                )
                is_admins = flask_admin.is_model_view(view.function) and (
                    view.blueprint in admins or not flask_admin.is_list_view(view.function)
                )
                if not (is_told or is_admins or view.signs_in_or_out):
                    yield view

    def _lines_to_add(self) -> Iterator[str]:
        is_set_up = registry_of(self._app).initialised
        if self._tools or not is_set_up:
            yield "Where the app is made, after its views, if the draft is saved as tools.py:"
            yield from ["    from flask_webmcp import WebMCP"] * (not is_set_up)
            yield "    import tools"
            yield from ["    WebMCP(app)"] * (not is_set_up)
            yield "    tools.init_app(app)"
        if lacking := [
            view.rule.rule for view, has_script in self._pages.items() if not has_script
        ]:
            yield f"In the <head> of the template of {', '.join(dict.fromkeys(lacking))}:"
            yield "    {{ webmcp_script() }}"
