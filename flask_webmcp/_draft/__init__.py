"""Draft the tools of an existing app from the pages that its developer names.

``opening`` opens each one. ``reading`` and ``records`` see what it shows, and ``forms`` and
``links`` what a person can do there. ``offers`` makes tools of those, and ``module`` writes them.
"""

from __future__ import annotations

from collections.abc import Iterator

from .._assistant.model import Model
from .._integrations import flask_admin
from .._registry import registry_of
from .._views.exposed import Exposed
from ..testing._visitor import Visitor
from .action import Action, action_of
from .admin import admin_tools
from .forms import Forms
from .links import fragment_places, link_actions
from .module import write_module
from .offers import read_tool, write_tools
from .opening import Respelt, open_page
from .pages import Page, targets_of_request
from .reading import Readings, read_page, selector_of
from .report import Report
from .rewording import reword
from .sources import Templates
from .tools import LeftOut, Tool
from .views import View
from .words import VERBS, as_one, nouns_in, unique, words_of

_MAX_SPELLINGS = 3


class Draft:
    """Give it each path with ``add``. Then ``finish`` gives the module, and ``report`` is whole."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._app = visitor, visitor.app
        self._templates = Templates(self._app)
        self.report = Report(self._app, has_script="webmcp_script" in self._templates.wording)
        self._readings = Readings()
        self._actions: list[Action] = []
        #: The tools of each Flask-Admin view, by its blueprint.
        self._admin_tools: dict[str, list[Tool]] = {}
        #: The element into which htmx puts a view's reply, by its endpoint.
        self._places: dict[str, str] = {}

    def add(self, path: str) -> bool:
        """Tell whether the path was of use."""
        url = path if path.startswith("/") or "://" in path else f"/{path}"
        for _ in range(_MAX_SPELLINGS):
            try:
                with self._visitor.request(url):
                    self._add_current_url()
                return True
            except Respelt as other:
                url = other.url
            except LeftOut as reason:
                self.report.leave_out(path, reason)
                return False
        self.report.leave_out(path, "it keeps redirecting to itself")
        return False

    def finish(self, model: Model | None) -> str:
        """:param model: Words the names and descriptions."""
        tools, taken = self.report.tools, set(registry_of(self._app).by_name)
        for tool in self._tools():
            if existing := self._existing(tool):
                self.report.leave_out(existing, "the app has this tool already")
                continue
            blueprint = nouns_in(words_of(tool.endpoint.rpartition(".")[0]))
            if tool.options.get("scope") or "admin" in blueprint:
                # Definitions are public on the pages that have them.
                blueprint, tool.options["scope"] = ["admin"], "blueprint"
            verb, *subject = tool.name.split("_")
            if tool.name in taken and not set(as_one(blueprint)) <= set(as_one(subject)):
                tool.name = "_".join([verb, *blueprint, *subject])
            tool.name = unique(tool.name, taken)
            taken.add(tool.name)
            tools.append(tool)
        if model is not None:
            self.report.warnings += reword(self._app, model, tools)
        return write_module(tools)

    def _add_current_url(self) -> None:
        found = targets_of_request(self._app)
        get = found.pop("GET", None)
        others = {method: target.view for method, target in found.items()}
        if get is None and not others:
            raise LeftOut("the app has no such URL")
        if get and get.view.signs_in_or_out:
            raise LeftOut("it signs in or out")
        if get and get.view.acts_on_get:
            # A view that takes both methods gets its form only by POST.
            post = others.get("POST", get.view)
            is_for_form = post.endpoint == get.view.endpoint and post.reads_whole_form
            return self._add_view(post if is_for_form else get.view)
        if get and get.view.only_redirects:
            raise LeftOut("its view only redirects. Name the page that it leads to")
        if get:
            with open_page(self._visitor, get, self._templates) as page:
                if page.response.mimetype == "text/html":
                    return self._add_page(page)
                self._readings.add(read_page(page))
        # An API has no forms, so its URL stands for all of its methods.
        if "PATCH" in others and "PUT" in others:
            self.report.leave_out(str(others.pop("PUT")), "PATCH does the same, and resets nothing")
        for view in others.values():
            self._add_view(view)
        return None

    def _add_view(self, view: View) -> None:
        try:
            self._actions.append(action_of(view))
        except LeftOut as reason:
            self.report.leave_out(str(view), reason)

    def _add_page(self, page: Page) -> None:
        view, report = page.view, self.report
        report.note_page(view, has_script=page.has_script or page.is_fragment)
        if flask_admin.is_model_view(view.function):
            if view.blueprint not in self._admin_tools or flask_admin.is_list_view(view.function):
                self._admin_tools[view.blueprint] = list(admin_tools(page, report))
            return
        forms = Forms(page, self._visitor, report)
        self._actions += [*forms.actions, *link_actions(page, report)]
        self._places |= fragment_places(page)
        reading = read_page(page)
        is_named_for_form = forms.has_fields and not (VERBS | {"form"}).isdisjoint(view.words)
        reading.is_form = is_named_for_form or (
            forms.has_password and not reading.main_member and not forms.actions
        )
        self._readings.add(reading)
        for other, fields in forms.searches:
            self._readings.add_search(other, fields, selector_of(page))

    def _tools(self) -> Iterator[Tool]:
        readings = self._readings.worth_a_tool()
        searches = {action.view.endpoint for action in self._actions if action.results}
        for reading in (each for each in readings if each.view.endpoint not in searches):
            yield read_tool(reading, self._places.get(reading.view.endpoint))
        yield from write_tools(self._actions, readings)
        for tools in self._admin_tools.values():
            yield from tools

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
