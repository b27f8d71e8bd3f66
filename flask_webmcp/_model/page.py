"""A page as the evaluation sees it: its title, its tools, and what input they would accept."""

from __future__ import annotations

import html
import re
from datetime import date

from flask import Flask, request

from .._client.visit import Visit
from .._envelope import Json
from .._registry import Placement, require_registry
from .cases import CaseError
from .time_machine import clock_set_to

_TITLE = re.compile(r"<title[^>]*>([^<]*)", re.IGNORECASE)


class OpenPage:
    """The page at a path, as a visitor who is not signed in gets it, today or on a given day."""

    def __init__(self, app: Flask, path: str, today: date | None) -> None:
        self._app = app
        self.today = today
        # A context of its own keeps the request's ``g`` out of the command's.
        with clock_set_to(today), app.app_context():
            visit = Visit(app.test_client(), path)
        _require_tools(visit, path)
        self._html = visit.html
        self.url = visit.url
        self.tools = dict(sorted(visit.tools.items()))
        title = _TITLE.search(visit.html)
        self.title = " ".join(html.unescape(title[1]).split()) if title else ""

    def check_input(self, name: str, arguments: Json) -> None:
        """Raise :exc:`Rejected` if the tool's validation would. The tool itself does not run."""
        if "form" in self.tools[name]:
            from ..declarative._filling import request_for

            request_for(self._html, self.url, name, arguments)
            return
        app = self._app
        with clock_set_to(self.today), app.app_context(), app.test_request_context(self.url):
            self._placement(name).check_input(arguments)

    def _placement(self, name: str) -> Placement:
        """Blueprints may each have a tool of this name, and a page offers its own blueprint's."""
        placements = require_registry(self._app).by_name[name]
        return max(placements, key=lambda placement: placement.blueprint in request.blueprints)


def _require_tools(visit: Visit, path: str) -> None:
    response = visit.response
    asked_for = response.history[0].request if response.history else response.request
    if response.status_code >= 400:
        raise CaseError(f"The page {path} is answered with {response.status}.")
    if not visit.tools:
        raise CaseError(
            f"The page {path} has no tools. Choose a page with --page, or run 'flask webmcp check'."
        )
    if asked_for.path.rstrip("/") != response.request.path.rstrip("/"):
        raise CaseError(
            f"The page {path} redirects a visitor to {response.request.path}. If that is the page"
            " to test, name it with --page."
        )
