"""Lead a call through the gate when ``dispatch_request`` looks its view up.

Flask's dispatch, and any that replaces it, takes the view from ``app.view_functions``. For the one
look-up that follows a call's ``before_request`` functions, this table gives the view with its gate.
Every other look-up gets the app's own view, since guards may compare it with others.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from flask import Flask

from .call import Call, current_call
from .wrappers import View

#: The call whose view is about to be dispatched.
_waiting: ContextVar[Call | None] = ContextVar("flask_webmcp.waiting", default=None)


def expect_dispatch(app: Flask, call: Call) -> None:
    # The table is put in place at the first call. Set-up is over by then, so it misses no view.
    if not isinstance(app.view_functions, _ViewTable):
        app.view_functions = _ViewTable(app.view_functions)
    _waiting.set(call)


def expect_nothing() -> None:
    _waiting.set(None)


class _ViewTable(dict[str, View]):
    def __getitem__(self, endpoint: str) -> View:
        view, call = super().__getitem__(endpoint), _waiting.get()
        if call is None or call is not current_call() or call.request.endpoint != endpoint:
            return view
        return _GatedView(view, call)

    def get(self, endpoint: str, default: Any = None) -> Any:
        try:
            return self[endpoint]
        except KeyError:
            return default


class _GatedView:
    """Stands for a view in one call. It equals that view, and has its attributes."""

    def __init__(self, view: View, call: Call) -> None:
        self.__wrapped__, self.__module__ = view, view.__module__
        self._webmcp_call = call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        expect_nothing()
        call = self._webmcp_call
        try:
            return call.watch(call.app.ensure_sync(call.gated(self.__wrapped__)), *args, **kwargs)
        except Exception:
            # The gate has answered. A decorator may have turned that into another exception.
            if call.early_answer is None:
                raise
            return call.app.response_class()

    def __getattr__(self, name: str) -> Any:
        # With a function's code, this would pass for an async view, and it is never one.
        if name == "__code__":
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)

    def __eq__(self, other: object) -> bool:
        return bool(self.__wrapped__ == other)

    def __hash__(self) -> int:
        return hash(self.__wrapped__)
