"""Look inside decorated views, and put the gate beneath their decorators.

A guard must turn a visitor away before their input is read or a confirmation is written, wherever
``@expose`` stands. So each call runs a copy of the view's decorators that leads to the gate. The
copies share all other state with the originals, and the app's own view is never changed.

Only functions, bound methods and partials are copied. A class-based decorator may keep state that a
copy would split in two, so the gate goes above it.
"""

from __future__ import annotations

import copy
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

from .._integrations.flask_internals import is_as_view

View = Callable[..., Any]
Wrap = Callable[[View], View]

#: The attribute in which ``expose`` leaves its marks on a view.
MARKS = "_webmcp_exposed"

_COPYABLE = (FunctionType, MethodType, functools.partial)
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
        held = [value for value in _held(outer).values() if type(value) in _COPYABLE]
        for inner in (getattr(outer, "__wrapped__", None), *held):
            is_new = inner is not None and not any(inner is known for known in found)
            if is_new and len(found) < _MAX_LAYERS:
                found.append(inner)


def wrap_innermost(view: View, method: str, wrap: Wrap) -> View:
    """A copy of ``view`` with ``wrap`` applied beneath its decorators.

    A decorator that cannot be copied ends up inside ``wrap``, together with those below it.
    """
    if is_as_view(view):
        return _wrap_class_based(view, method, wrap)
    if (inner := _next_layer(view)) is not None:
        return _copy_leading_to(view, inner, wrap_innermost(inner, method, wrap))
    return functools.wraps(view)(wrap(view))


def innermost(view: View, method: str) -> View:
    """What :func:`wrap_innermost` would wrap."""
    if is_as_view(view):
        view_class = _view_class(view)
        return innermost(getattr(view_class, handler_name(view_class, method)), method)
    return view if (inner := _next_layer(view)) is None else innermost(inner, method)


def hidden_guard(view: View, method: str) -> str | None:
    """The place in a view that may hold a guard which the gate cannot get beneath, if any."""
    body = innermost(view, method)
    if not inspect.isfunction(body) or hasattr(body, "__wrapped__"):
        return f"its decorator {body!r}"
    view_class = getattr(view, "view_class", None)
    if view_class is None or handler_name(view_class, method) != "dispatch_request":
        return None
    # A plain View has its work in dispatch_request, so a guard there cannot be told from the work.
    # If the view has decorators and the method is its own, we treat the method as a view's body.
    is_decorated = not is_as_view(view) or body is not view_class.dispatch_request
    owners = [base for base in view_class.__mro__ if "dispatch_request" in vars(base)]
    is_own = [base for base in owners if base.__module__ != "flask.views"] == [view_class]
    return None if is_decorated and is_own else f"{view_class.__name__}.dispatch_request"


def handler_name(view_class: type, method: str) -> str:
    return method.lower() if hasattr(view_class, method.lower()) else "dispatch_request"


def _next_layer(view: View) -> View | None:
    """The function that a decorator wraps, if a copy of the decorator can call another."""
    if isinstance(view, MethodType):
        return view.__func__
    held = [value for value in _held(view).values() if value is not view]
    layers = [value for value in held if type(value) in _COPYABLE]
    inner = getattr(view, "__wrapped__", None)
    if inner is None:
        # A decorator without ``wraps`` copies the name by hand, or is known by the mark below it.
        name = getattr(view, "__name__", None)
        named = (layer for layer in layers if getattr(layer, "__name__", "") == name)
        marked = (layer for layer in layers if _is_marked(layer) and not hasattr(view, MARKS))
        inner = next(named, None) or next(marked, None)
    is_held = any(value is inner for value in held) or any(_holds(way, inner) for way in layers)
    return inner if inner is not None and is_held else None


def _copy_leading_to(layer: Any, old: View, new: View, within: tuple[Any, ...] = ()) -> View:
    """A copy of ``layer`` that calls ``new`` wherever it would have called ``old``."""
    within = (*within, layer)
    replaced = {}
    for name, value in _held(layer).items():
        if value is old:
            replaced[name] = new
        elif _holds(value, old, within):
            replaced[name] = _copy_leading_to(value, old, new, within)
    if isinstance(layer, MethodType):
        return MethodType(replaced["function"], layer.__self__)
    if isinstance(layer, functools.partial):
        function, *args = {**_held(layer), **replaced}.values()
        return functools.partial(function, *args, **layer.keywords)
    return _with_cells(layer, replaced)


def _wrap_class_based(view: View, method: str, wrap: Wrap) -> View:
    """Wrap the method that the view's own ``dispatch_request`` will call."""
    view_class = _view_class(view)
    name = handler_name(view_class, method)
    handler = wrap_innermost(getattr(view_class, name), method, wrap)

    def with_handler(instance: Any) -> Any:
        setattr(instance, name, MethodType(handler, instance))
        return instance

    def make_instance(*args: Any, **kwargs: Any) -> Any:
        # The method is replaced before __init__ runs, which may keep a reference to it.
        instance = with_handler(view_class.__new__(view_class))
        instance.__init__(*args, **kwargs)
        return instance

    if "self" in (held := _held(view)):
        return _with_cells(view, {"self": with_handler(copy.copy(held["self"]))})
    return _with_cells(view, {"view": SimpleNamespace(view_class=make_instance)})


def _view_class(view: View) -> Any:
    held = _held(view)
    return type(held["self"]) if "self" in held else held["view"].view_class


def _held(layer: Any) -> dict[str, Any]:
    """The values through which a copyable decorator may call what it wraps, by name."""
    kind, held = type(layer), {}
    if kind is MethodType:
        return {"function": layer.__func__}
    if kind is functools.partial:
        return {"function": layer.func, **{str(n): value for n, value in enumerate(layer.args)}}
    if kind is FunctionType:
        for name, cell in zip(layer.__code__.co_freevars, layer.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                held[name] = cell.cell_contents
    return held


def _holds(layer: Any, inner: Any, within: tuple[Any, ...] = ()) -> bool:
    """Whether a chain of copyable layers leads to ``inner``, without passing those ``within``."""
    if len(within) > _MAX_LAYERS or any(layer is outer for outer in within):
        return False
    values = _held(layer).values()
    return any(value is inner or _holds(value, inner, (*within, layer)) for value in values)


def _is_marked(layer: Any) -> bool:
    return any(hasattr(inner, MARKS) for inner in reachable(layer))


def _with_cells(function: Any, values: dict[str, Any]) -> View:
    """Copy a function with these closure values. If it calls itself, so does the copy."""
    own = [name for name, value in _held(function).items() if value is function]
    cells = {name: CellType() for name in own} | {name: CellType(values[name]) for name in values}
    pairs = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    closure = tuple(cells.get(name, cell) for name, cell in pairs)
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, closure
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    for name in set(own) - values.keys():
        cells[name].cell_contents = twin
    return functools.wraps(function)(twin)
