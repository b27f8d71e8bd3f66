"""Offer existing views as tools.

``options`` records what the developer declares, and ``exposed`` places it on an app. A call begins
in ``prepare``, may open the person's page in ``page_step``, and reaches the view's real URL in
``exposed_call``. Each reply holds the next request.
"""

from __future__ import annotations

from typing import NoReturn

from flask import Flask, Request, abort

from .. import _protocol
from .._calls.call import Call
from .._integrations import flask_wtf
from .._page.routes import add_route
from .._registry import registry_of
from .declared import Unshown
from .endpoint import expose_endpoint
from .exposed import Exposed, find_marked
from .exposed_call import ExposedCall
from .follow import show_kept_page
from .options import expose
from .page_step import PageStep
from .prepare import Preparation
from .view_call import after_template, before_template, set_result

__all__ = [
    "Unshown",
    "after_template",
    "before_template",
    "expose",
    "expose_endpoint",
    "find_call",
    "set_result",
    "set_up",
    "show_kept_page",
]

_PREPARE = "webmcp.prepare"


def set_up(app: Flask) -> None:
    add_route(app, "/views/<path:view>", "prepare", _prepare, methods=["POST"])
    registry = registry_of(app)
    registry.call_endpoints.add(_PREPARE)
    registry.find_marked = find_marked


def _prepare(**route_values: str) -> NoReturn:
    """For a call, ``Preparation`` answers before this view."""
    abort(404)


def find_call(app: Flask, request: Request) -> Call | None:
    if (name := request.environ.get(_protocol.TOOL_KEY)) is None:
        return None
    registry = registry_of(app)
    registry.complete()
    step = request.headers.get(_protocol.STEP)
    for view in registry.by_name.get(name, ()):
        if not isinstance(view, Exposed):
            continue
        if request.endpoint == _PREPARE:
            if view.endpoint == (request.view_args or {})["view"]:
                # This request writes nothing. It is given the token for the one that does.
                flask_wtf.exempt(app, _prepare)
                return Preparation(view, request)
        elif step == "page":
            if view.page and request.endpoint == view.page.endpoint and request.method == "GET":
                return PageStep(view, request)
        elif request.endpoint == view.endpoint and request.method == view.method:
            return (Preparation if step == "prepare" else ExposedCall)(view, request)
    return None
