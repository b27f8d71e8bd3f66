"""Look inside decorated views, and put the gate beneath their decorators.

A guard must turn a visitor away before their input is read or a confirmation is written, wherever
``@expose`` stands. So each call runs a copy of the view's decorators that leads to the gate. The
copies share all other state with the originals, and the app's own view is never changed.
"""

from __future__ import annotations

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

_MAX_LAYERS = 20


def is_rebound(function: View) -> bool:
    """Whether the function's name in its module now means a wrapper of it."""
    named = getattr(sys.modules.get(function.__module__), function.__qualname__, function)
    return named is not function and _leads_to(named, function)


def reachable(function: Any) -> Iterator[Any]:
    """The function and those that it may wrap, outermost first, with or without ``wraps``."""
    found = [function]
    for outer in found:
        yield outer
        for inner in (getattr(outer, "__wrapped__", None), *_held(outer).values()):
            is_new = _is_layer(inner) and not any(inner is known for known in found)
            if is_new and len(found) < _MAX_LAYERS:
                found.append(inner)


def wrap_innermost(view: View, method: str, wrap: Wrap) -> View:
    """A copy of ``view`` with ``wrap`` applied beneath its decorators.

    A decorator that cannot be copied ends up inside ``wrap``, together with those below it.
    """
    if is_as_view(view):
        return _wrap_class_based(view, method, wrap)
    if (inner := _next_layer(view)) is not None:
        copy: View = _copy_leading_to(view, inner, wrap_innermost(inner, method, wrap))
        return copy
    return functools.wraps(view)(wrap(view))


def innermost(view: View, method: str) -> View:
    """What :func:`wrap_innermost` would wrap."""
    if is_as_view(view):
        view_class = _view_class(view)
        return innermost(
            inspect.getattr_static(view_class, handler_name(view_class, method)), method
        )
    return view if (inner := _next_layer(view)) is None else innermost(inner, method)


def hidden_guard(view: View, method: str) -> str | None:
    """The place in a view that may hold a guard which the gate cannot get beneath, if any."""
    body = innermost(view, method)
    if not inspect.isfunction(body) or hasattr(body, "__wrapped__"):
        return f"its decorator {body!r}"
    view_class = getattr(view, "view_class", None)
    if view_class is None or handler_name(view_class, method) != "dispatch_request":
        return None
    # A plain View's dispatch_request holds both its guards and its work. We trust that it holds no
    # guard only if the view has a decorator for that, and shares the method with no base class.
    is_decorated = not is_as_view(view) or body is not view_class.dispatch_request
    owners = [base for base in view_class.__mro__ if "dispatch_request" in vars(base)]
    is_own = [base for base in owners if base.__module__ != "flask.views"] == [view_class]
    return None if is_decorated and is_own else f"{view_class.__name__}.dispatch_request"


def handler_name(view_class: type, method: str) -> str:
    return method.lower() if hasattr(view_class, method.lower()) else "dispatch_request"


def _next_layer(view: View) -> View | None:
    """The function that a decorator wraps, if the decorator can be copied to call another."""
    if isinstance(view, MethodType):
        return view.__func__
    held = [value for value in _held(view).values() if _is_layer(value) and value is not view]
    inner = getattr(view, "__wrapped__", None)
    if inner is None:
        # A decorator without ``wraps`` copies the name by hand, or is known by the mark below it.
        name = getattr(view, "__name__", None)
        named = (layer for layer in held if getattr(layer, "__name__", "") == name)
        marked = (layer for layer in held if _is_marked(layer) and MARKS not in _vars(view))
        inner = next(named, None) or next(marked, None)
    ways = [layer for layer in held if inner is not None and _leads_to(layer, inner)]
    return inner if ways and all(_can_copy(way, inner) for way in (view, *ways)) else None


def _can_copy(layer: Any, inner: Any) -> bool:
    if layer is inner or isinstance(layer, FunctionType | functools.partial):
        return True
    # An instance of a plain class can be copied, unless it holds the view where we do not look.
    kind: Any = type(layer)
    is_plain = kind.__new__ is object.__new__ and not hasattr(layer, "__slots__")
    hiding_places = (MethodType, list, tuple)
    return is_plain and not any(
        isinstance(value, hiding_places) and _mentions(value, layer, inner)
        for value in _vars(layer).values()
    )


def _mentions(value: Any, layer: Any, inner: View) -> bool:
    if isinstance(value, MethodType):
        return value.__self__ is layer
    return any(item is inner for item in value)


def _copy_leading_to(layer: Any, old: View, new: View, within: tuple[Any, ...] = ()) -> Any:
    """A copy of ``layer`` that calls ``new`` wherever it would have called ``old``."""
    if layer is old:
        return new
    within = (*within, layer)
    replaced = {
        name: _copy_leading_to(value, old, new, within)
        for name, value in _held(layer).items()
        if _is_layer(value) and not any(value is outer for outer in within)
        if _leads_to(value, old)
    }
    if isinstance(layer, FunctionType):
        return _with_cells(layer, replaced)
    if isinstance(layer, MethodType):
        return MethodType(replaced["function"], layer.__self__)
    if isinstance(layer, functools.partial):
        function, *args = {**_held(layer), **replaced}.values()
        return functools.partial(function, *args, **layer.keywords)
    return _with_attributes(layer, replaced)


def _wrap_class_based(view: View, method: str, wrap: Wrap) -> View:
    """Wrap the method that the view's own ``dispatch_request`` will call."""
    view_class = _view_class(view)
    name = handler_name(view_class, method)
    handler: Any = wrap_innermost(inspect.getattr_static(view_class, name), method, wrap)

    def with_handler(instance: Any) -> Any:
        bound = handler.__get__(instance, view_class) if hasattr(handler, "__get__") else handler
        return _with_attributes(instance, {name: bound})

    if "self" in (held := _held(view)):
        return _with_cells(view, {"self": with_handler(held["self"])})
    maker = SimpleNamespace(view_class=lambda *a, **k: with_handler(view_class(*a, **k)))
    return _with_cells(view, {"view": maker})


def _view_class(view: View) -> Any:
    held = _held(view)
    return type(held["self"]) if "self" in held else held["view"].view_class


def _held(layer: Any) -> dict[str, Any]:
    """The values through which a decorator may call what it wraps, by name."""
    if isinstance(layer, MethodType):
        return {"function": layer.__func__}
    if isinstance(layer, functools.partial):
        return {"function": layer.func, **{str(n): value for n, value in enumerate(layer.args)}}
    if not isinstance(layer, FunctionType):
        return _vars(layer) if _is_layer(layer) else {}
    held = {}
    for name, cell in zip(layer.__code__.co_freevars, layer.__closure__ or (), strict=True):
        with suppress(ValueError):
            held[name] = cell.cell_contents
    return held


def _is_layer(value: Any) -> bool:
    """Whether a value may be a view or a decorator's wrapper. The app and proxies are not."""
    kind = type(value)
    if kind in (FunctionType, MethodType, functools.partial):
        return True
    is_instance = callable(value) and not issubclass(kind, type) and kind.__dictoffset__ != 0
    return is_instance and not {"__name__", "__wrapped__"}.isdisjoint(_vars(value))


def _vars(value: Any) -> dict[str, Any]:
    return dict(getattr(value, "__dict__", ()))


def _is_marked(layer: Any) -> bool:
    return any(MARKS in _vars(inner) for inner in reachable(layer))


def _leads_to(layer: Any, inner: Any) -> bool:
    return any(found is inner for found in reachable(layer))


def _with_cells(function: Any, values: dict[str, Any]) -> View:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    closure = tuple(CellType(values[name]) if name in values else cell for name, cell in cells)
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, closure
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    return functools.wraps(function)(twin)


def _with_attributes(instance: Any, values: dict[str, Any]) -> Any:
    """A twin that shares the instance's ``__dict__``, so that a guard's counters stay one."""
    twin: Any = object.__new__(_class_with_slots(type(instance), tuple(values)))  # type: ignore[arg-type]
    twin.__dict__ = instance.__dict__
    for name, value in values.items():
        setattr(twin, name, value)
    return twin


@functools.cache
def _class_with_slots(base: Any, names: tuple[str, ...]) -> Any:
    """A slot takes precedence over the instance's ``__dict__``."""
    namespace = {"__slots__": names, "__module__": base.__module__}
    return type(base)(base.__name__, (base,), namespace)
