"""Every use of Flask's and Werkzeug's private attributes and data structures."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from flask import Flask, Request, Response, current_app, request, session
from werkzeug.local import LocalProxy

#: The request itself. Going through the ``request`` proxy for each attribute costs more.
current_request: Callable[[], Request] = request._get_current_object  # type: ignore[attr-defined]


def after_all_others(app: Flask, function: Callable[[Response], Response]) -> None:
    """Run a function after the app's ``after_request`` functions, and before the session is saved.

    Flask runs them in reverse order, so the first in the list is the last, whenever the app adds
    its own.
    """
    app.after_request_funcs.setdefault(None, []).insert(0, function)


def behind_proxy(value: Any) -> Any:
    """What a proxy such as ``current_user`` stands for. Any other value stands for itself."""
    try:
        while type(value) is LocalProxy:
            value = value._get_current_object()
    except RuntimeError:
        pass  # It stands for nothing in this request.
    return value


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
