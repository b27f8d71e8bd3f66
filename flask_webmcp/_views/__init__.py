"""Offer existing views as tools.

``marks`` records what the developer declares, and ``exposed`` places it on an app. A call begins
in ``prepare``, which validates the input and tells the runtime what a browser would send. The
runtime sends that to the view's real URL, where ``exposed_call`` takes over.
"""

from __future__ import annotations

from flask import Flask, Request, abort

from .. import _wire
from .._calls.call import Call
from .._page.routes import add_route
from .._registry import registry_of
from .call import after_template, before_template, set_result
from .edit import CurrentValues
from .endpoint import expose_endpoint
from .exposed import Exposed, find_marked
from .exposed_call import ExposedCall
from .landing import show_kept_page
from .marks import expose
from .prepare import GuardedPreparation, Preparation

__all__ = [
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
    # For a call, Preparation answers before this view.
    add_route(app, "/views/<path:view>", "prepare", lambda **_: abort(404), methods=["POST"])
    registry = registry_of(app)
    registry.call_endpoints.add(_PREPARE)
    registry.find_marked = find_marked


def find_call(app: Flask, request: Request) -> Call | None:
    if (name := request.environ.get(_wire.TOOL_KEY)) is None:
        return None
    registry = registry_of(app)
    registry.complete()
    step = request.headers.get(_wire.STEP)
    for view in registry.by_name.get(name, ()):
        if not isinstance(view, Exposed):
            continue
        if request.endpoint == _PREPARE:
            if view.endpoint == (request.view_args or {})["view"]:
                return Preparation(view, request)
        elif step == "current":
            if view.mark.edit and view.is_own_page(request):
                return CurrentValues(view, request)
        elif request.endpoint == view.endpoint and request.method == view.method:
            return (GuardedPreparation if step == "prepare" else ExposedCall)(view, request)
    return None
