"""Look inside decorated functions."""

from __future__ import annotations

import copy
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

View = Callable[..., Any]

_MAX_LAYERS = 20


def is_rebound(function: View) -> bool:
    """Whether the function's name in its module now means a wrapper of it."""
    named = getattr(sys.modules.get(function.__module__), function.__qualname__, function)
    return named is not function and any(inner is function for inner in reachable(named))


def reachable(function: Any) -> Iterator[Any]:
    """The function and those that it may wrap, outermost first, with or without ``wraps``."""
    found = [function]
    for outer in found:
        yield outer
        held = [value for value in _closure(outer).values() if isinstance(value, FunctionType)]
        for inner in (getattr(outer, "__wrapped__", None), *held):
            if inner is not None and inner not in found and len(found) < _MAX_LAYERS:
                found.append(inner)


def wrap_innermost(view: View, method: str, wrap: Callable[[View], View]) -> View:
    """A copy of ``view`` with ``wrap`` applied beneath its decorators. ``view`` is unchanged.

    A decorator that cannot be copied ends up inside ``wrap``, together with those below it.
    """
    held = _closure(view)
    inner = getattr(view, "__wrapped__", None)
    for name, value in held.items():
        # A decorator without ``wraps`` copies the name by hand, as Flask's endpoints need it.
        if value is inner or (inner is None and _is_namesake(value, view)):
            return _with_cell(view, name, wrap_innermost(value, method, wrap))

    view_class = getattr(view, "view_class", None)
    if inner is None and view_class is not None:
        name = method.lower() if hasattr(view_class, method.lower()) else "dispatch_request"
        wrapped = wrap_innermost(getattr(view_class, name), method, wrap)

        def patched(instance: Any) -> Any:
            setattr(instance, name, MethodType(wrapped, instance))
            return instance

        # These are the two closures that View.as_view makes.
        if "self" in held:
            return _with_cell(view, "self", patched(copy.copy(held["self"])))
        if "view" in held:
            maker = SimpleNamespace(view_class=lambda *a, **k: patched(view_class(*a, **k)))
            return _with_cell(view, "view", maker)
    return functools.wraps(view)(wrap(view))


def _is_namesake(value: Any, view: View) -> bool:
    is_function = isinstance(value, FunctionType) and not hasattr(view, "view_class")
    return is_function and value is not view and value.__name__ == view.__name__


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
