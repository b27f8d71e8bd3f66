"""Look inside decorated functions."""

from __future__ import annotations

import copy
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

from flask import views

View = Callable[..., Any]

_MAX_LAYERS = 20
#: Among these is the code of the two closures that ``View.as_view`` makes.
_AS_VIEW = views.View.as_view.__code__.co_consts


def is_rebound(function: View) -> bool:
    """Whether the function's name in its module now means a wrapper of it."""
    named = getattr(sys.modules.get(function.__module__), function.__qualname__, function)
    return named is not function and any(inner is function for inner in reachable(named))


def reachable(function: Any) -> Iterator[Any]:
    """The function and those that it may wrap, outermost first, with or without ``wraps``."""
    found = [function]
    for outer in found:
        yield outer
        held: list[Any] = [v for v in _closure(outer).values() if isinstance(v, FunctionType)]
        if isinstance(outer, functools.partial):
            held.append(outer.func)
        for inner in (getattr(outer, "__wrapped__", None), *held):
            if inner is not None and inner not in found and len(found) < _MAX_LAYERS:
                found.append(inner)


def wrap_innermost(view: View, method: str, wrap: Callable[[View], View]) -> View:
    """A copy of ``view`` with ``wrap`` applied beneath its decorators. ``view`` is unchanged.

    A decorator that cannot be copied ends up inside ``wrap``, together with those below it.
    """
    if isinstance(view, FunctionType) and view.__code__ in _AS_VIEW:
        return _wrap_method(view, method, wrap)
    if (name := _inner_cell(view)) is not None:
        return _with_cell(view, name, wrap_innermost(_closure(view)[name], method, wrap))
    return functools.wraps(view)(wrap(view))


def _inner_cell(view: View) -> str | None:
    """The closure variable through which a decorator calls what it wraps, if there is just one."""
    held = _closure(view)
    inner = getattr(view, "__wrapped__", None)
    if inner is None:
        # A decorator without ``wraps`` copies the name by hand, as Flask's endpoints need it.
        functions = (value for value in held.values() if isinstance(value, FunctionType))
        inner = next((f for f in functions if f is not view and f.__name__ == view.__name__), None)
    ways = [
        name
        for name, value in held.items()
        if value is not view and inner is not None and any(f is inner for f in reachable(value))
    ]
    return ways[0] if len(ways) == 1 and held[ways[0]] is inner else None


def _wrap_method(view: View, method: str, wrap: Callable[[View], View]) -> View:
    """Wrap the method that a class-based view will dispatch to."""
    held = _closure(view)
    view_class = type(held["self"]) if "self" in held else held["view"].view_class
    name = method.lower() if hasattr(view_class, method.lower()) else "dispatch_request"
    wrapped = wrap_innermost(getattr(view_class, name), method, wrap)

    def patched(instance: Any) -> Any:
        setattr(instance, name, MethodType(wrapped, instance))
        return instance

    if "self" in held:
        return _with_cell(view, "self", patched(copy.copy(held["self"])))
    maker = SimpleNamespace(view_class=lambda *a, **k: patched(view_class(*a, **k)))
    return _with_cell(view, "view", maker)


def _closure(function: Any) -> dict[str, Any]:
    held = {}
    if isinstance(function, FunctionType):
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):
                held[name] = cell.cell_contents
    return held


def _with_cell(function: Any, name: str, value: Any) -> View:
    cells = list(function.__closure__)
    cells[function.__code__.co_freevars.index(name)] = CellType(value)
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, tuple(cells)
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    return functools.wraps(function)(twin)
