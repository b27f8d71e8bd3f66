"""Draft the tools of an existing app from the pages that its developer names.

``pages`` opens each one. ``reading`` and ``records`` see what it shows, and ``actions`` and
``inputs`` what a person can do there. ``module`` writes the tools as code.
"""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from flask import request

from .._assistant.model import Model
from .._calls.errors import redirect_of
from .._integrations import flask_admin
from .._page.manifest import manifests_in
from .._protocol import PREFIX
from .._registry import registry_of
from .._views.exposed import Exposed
from .._views.readers import is_for_reading
from .._views.wording import Wording
from ..testing._visitor import Visitor
from .actions import Action, Actions, action_of
from .admin import admin_tools
from .describing import describe
from .module import write_module
from .names import unique, words_of
from .pages import Page, open_page, target_of, templates_of
from .reading import Reading, fragment_places, read_page, read_tool, selector_of
from .report import Report
from .tools import LeftOut, Tool
from .views import View
from .writing import write_tools

_MAX_REDIRECTS = 3


class Draft:
    """Give it each page with ``add``. Then ``finish`` gives the module, and ``report`` is whole."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._app = visitor, visitor.app
        self._templates = Wording(templates_of(self._app))
        self.report = Report(self._app)
        self._readings: dict[str, Reading] = {}
        self._searches: list[Reading] = []
        self._actions: list[Action] = []
        self._admin_tools: dict[str, list[Tool]] = {}
        self._places: dict[str, str] = {}
        #: The endpoints of the pages that are there for their form.
        self._form_pages: set[str] = set()

    def add(self, path: str) -> None:
        url: str | None = path if path.startswith("/") or "://" in path else f"/{path}"
        try:
            for _ in range(_MAX_REDIRECTS + 1):
                if url is not None:
                    with self._visitor.request(url):
                        url = self._add_current()
            if url is not None:
                raise LeftOut("it keeps redirecting to itself")
        except LeftOut as reason:
            self.report.leave_out(path, str(reason))
        else:
            self.report.has_pages = True

    def _add_current(self) -> str | None:
        """Give the URL to open instead, if the app has only another spelling of this one."""
        app = self._app
        targets = {
            m: t
            for m in ("GET", "POST", "PATCH", "PUT", "DELETE")
            if (t := target_of(app, request.url, m))
        }
        if not targets:
            raise LeftOut("the app has no such URL")
        if "PATCH" in targets and "PUT" in targets:
            self.report.leave_out(
                str(targets.pop("PUT").view), "PATCH does the same, and resets nothing"
            )
        target = targets.pop("GET", None)
        if target and target.view.signs_in_or_out:
            raise LeftOut("it signs in or out")
        if target and target.view.acts_on_get:
            self._actions.append(action_of(target.view))
            return None
        if target:
            with open_page(app, target, self._templates) as page:
                if other_spelling := _require_page(page, self._visitor):
                    return other_spelling
                if page.response.mimetype == "text/html":
                    return self._add_page(page)
                self._readings.setdefault(target.view.endpoint, read_page(page))
        self._add_views([each.view for each in targets.values()])
        return None

    def _add_views(self, views: list[View]) -> None:
        for view in views:
            try:
                self._actions.append(action_of(view))
            except LeftOut as reason:
                self.report.leave_out(str(view), str(reason))

    def _add_page(self, page: Page) -> None:
        view, report = page.view, self.report
        report.note_page(
            view, has_script=bool(manifests_in(page.html)) or f"{PREFIX}/client.js" in page.html
        )
        if flask_admin.is_model_view(view.function):
            if view.blueprint not in self._admin_tools or flask_admin.is_list_view(view.function):
                self._admin_tools[view.blueprint] = list(admin_tools(page, report))
            return

        actions, reading = Actions(page, self._visitor), read_page(page)
        self._actions += actions.found
        self._places |= fragment_places(page)
        for other, reason in actions.left_out:
            report.leave_out(str(other), reason)
        for other, members in actions.searches:
            query = other.values_read("args") | {member.name: member for member in members}
            note = "gives the page's text, because its page was not named"
            self._searches.append(Reading(other, selector_of(page), query, notes=[note]))
        if actions.is_only_form():
            self._form_pages.add(view.endpoint)
        earlier = self._readings.setdefault(view.endpoint, reading)
        if isinstance(reading.content, tuple) and not isinstance(earlier.content, tuple):
            self._readings[view.endpoint] = reading
        self._readings[view.endpoint].query = earlier.query | reading.query

    def finish(self, model: Model | None) -> str:
        """:param model: Words the names and descriptions."""
        registry = registry_of(self._app)
        taken, tools = set(registry.by_name), []
        for tool, notes in self._tools():
            if existing := self._existing(tool):
                self.report.leave_out(existing, "the app has this tool already")
                continue
            blueprint = "_".join(words_of(tool.endpoint.rpartition(".")[0]))
            if tool.name in taken and blueprint and blueprint not in tool.name:
                tool.name = tool.name.replace("_", f"_{blueprint}_", 1)
            tool.name = unique(tool.name, taken)
            taken.add(tool.name)
            if "admin" in blueprint:
                tool.options.setdefault("scope", "blueprint")
            tools.append(tool)
            self.report.note_tool(tool, notes)
        if model is not None:
            describe(self._app, model, tools, registry.by_name, self.report.warnings.append)
        return write_module(tools)

    def _tools(self) -> Iterator[tuple[Tool, list[str]]]:
        for search in self._searches:
            reading = self._readings.setdefault(search.view.endpoint, search)
            reading.query = reading.query | search.query
        readings = [r for r in self._readings.values() if self._is_worth_reading(r)]
        for reading in readings:
            yield read_tool(reading, self._places.get(reading.view.endpoint)), reading.notes
        for action, tool in write_tools(self._actions, readings):
            yield tool, action.notes
        for tools in self._admin_tools.values():
            yield from ((tool, []) for tool in tools)

    def _is_worth_reading(self, reading: Reading) -> bool:
        """A form's own page is, only if it shows a record that no other page is about."""
        if reading.view.endpoint not in self._form_pages:
            return True
        others = (r for r in self._readings.values() if r.view.endpoint not in self._form_pages)
        is_elsewhere = any(
            r.view.variables and r.view.path_words == reading.view.path_words for r in others
        )
        return (
            bool(reading.view.variables) and isinstance(reading.content, tuple) and not is_elsewhere
        )

    def _existing(self, tool: Tool) -> str | None:
        """The name of the app's tool that does the same, if it has one."""
        for placement in registry_of(self._app).placements():
            if not isinstance(placement, Exposed):
                if placement.tool.name == tool.name:
                    return tool.name
            elif (placement.endpoint, placement.method) == (tool.endpoint, tool.method):
                buttons = (placement.options.button, tool.options.get("button"))
                if None in buttons or buttons[0] == buttons[1]:
                    return placement.tool.name
        return None


def _require_page(page: Page, visitor: Visitor) -> str | None:
    """Raise unless there is something to read, or give the same path's URL that has it."""
    response = page.response
    sign_in = (
        "If it needs a user, give --user or --cookie"
        if visitor.is_anonymous
        else "Check that this user may see it"
    )
    if location := redirect_of(response):
        url = urljoin(request.url, location)
        here, there = urlsplit(request.url), urlsplit(url)
        if (there.hostname, there.path.rstrip("/")) == (here.hostname, here.path.rstrip("/")):
            return there._replace(path=there.path.removeprefix(request.script_root)).geturl()
        raise LeftOut(
            f"it redirects to {there.path}, which was not opened. {sign_in}, or else name that page"
        )
    if response.status_code >= 300:
        advice = f". {sign_in}" if response.status_code in (401, 403) else ""
        raise LeftOut(f"it is answered with {response.status}{advice}")
    if not is_for_reading(response):
        raise LeftOut(f"an agent cannot read {response.mimetype}")
    return None
