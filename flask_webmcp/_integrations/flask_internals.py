"""Every use of Flask's and Werkzeug's private attributes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from flask import Request, current_app, request, session, views
from flask import globals as flask_globals

#: From Flask 3.2 on, the app's context is also the request's.
_cv_request = vars(flask_globals).get("_cv_request") or vars(flask_globals)["_cv_app"]

#: The request itself. Going through the ``request`` proxy for each attribute costs more.
current_request: Callable[[], Request] = request._get_current_object  # type: ignore[attr-defined]

#: The code of the two closures that ``View.as_view`` makes is among these constants.
_AS_VIEW = views.View.as_view.__code__.co_consts


def is_as_view(function: object) -> bool:
    """Whether this is what ``View.as_view`` makes, before ``View.decorators`` are applied.

    Its closure holds ``self`` if one instance serves all requests, and otherwise ``view``.
    """
    return isinstance(function, FunctionType) and any(function.__code__ is c for c in _AS_VIEW)


def after_teardown(callback: Callable[[bool], None]) -> None:
    """Run ``callback`` after this request's teardown functions, with whether they all succeeded.

    The signals for this are not sent when one of those functions raises.
    """
    context: Any = _cv_request.get()
    pop = context.pop

    def pop_and_report(*args: Any) -> None:
        context.pop, succeeded = pop, False
        try:
            pop(*args)
            succeeded = True
        finally:
            callback(succeeded)

    context.pop = pop_and_report


def waiting_flashes(stored: Mapping[str, Any] = session) -> list[Any]:
    return list(stored.get("_flashes", ()))


def set_waiting_flashes(flashes: list[Any]) -> None:
    if flashes == waiting_flashes():
        return
    if flashes:
        session["_flashes"] = flashes
    else:
        del session["_flashes"]


def without_flashes(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in stored.items() if key != "_flashes"}


def has_handler_for_class(error: Exception) -> bool:
    """Whether the app has an error handler for this kind of exception, and not just for all."""
    handlers = current_app.error_handler_spec
    return any(
        kind is not Exception and isinstance(error, kind)
        for scope in (*request.blueprints, None)
        for kind in handlers.get(scope, {}).get(None, ())
    )


def set_query_string(request: Request, query: bytes) -> None:
    request.query_string = query
    request.environ["QUERY_STRING"] = query.decode("latin-1")
    for cached in ("args", "full_path", "url", "values"):
        vars(request).pop(cached, None)


def watch_body(request: Any) -> None:
    """Take the parsed form off the request until it is asked for, for :func:`was_body_read`."""
    parsed = {name: vars(request).pop(name) for name in ("form", "values") if name in vars(request)}
    if "form" in parsed:
        # Werkzeug calls this when ``request.form`` is read and is not yet set.
        request._load_form_data = functools.partial(vars(request).update, form=parsed["form"])


def was_body_read(request: Request) -> bool:
    """Whether anything has read ``request.form`` or ``request.json`` since :func:`watch_body`."""
    return not {"form", "_cached_json"}.isdisjoint(vars(request))
