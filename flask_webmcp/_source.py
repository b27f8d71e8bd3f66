"""Read which decorators a function's source shows, and give them a function of ours to wrap.

A decorator is given the function below it, and learns nothing of those above. Nor can it tell a
view from a wrapper that lacks ``functools.wraps``. The ``def`` statement shows both.
"""

from __future__ import annotations

import ast
import functools
import inspect
import tokenize
from collections.abc import Callable
from typing import Any


def source_of(definition: Any) -> str:
    """A function's or a class's source, or nothing if that is not at hand."""
    try:
        return inspect.getsource(definition)
    # The last two come from a file that has changed since it was imported.
    except (OSError, TypeError, SyntaxError, tokenize.TokenError):
        return ""


def statement_of(function: Callable[..., Any]) -> ast.stmt | None:
    """The function's ``def``, if its source is at hand."""
    source = source_of(function)
    try:
        # Under "if", an indented definition parses, whatever the indentation of its strings.
        body = ast.parse(f"if True:\n{source}" if source[:1].isspace() else source).body
    except SyntaxError:
        return None
    return next((one.body[0] if isinstance(one, ast.If) else one for one in body), None)


def written_decorators(function: Callable[..., Any]) -> list[str]:
    """The decorators' names, from the top down. There are none if the source is not at hand."""
    decorators = getattr(statement_of(function), "decorator_list", ())
    return [ast.unparse(node.func if isinstance(node, ast.Call) else node) for node in decorators]


def skipped_decorator(function: Callable[..., Any], ours: Callable[..., Any]) -> str | None:
    """The name of a decorator that would have no effect on the view that ``ours`` makes.

    That is any which stands above it. It is also one below it that leaves no trace on the function,
    as that can work only by remembering the function itself.
    """
    names = written_decorators(function)
    is_ours = [_means(name, function, ours) for name in names]
    others = [
        name
        for name, own in zip(names, is_ours, strict=True)
        if not own and not _is_exemption(name)
    ]
    if not any(is_ours):
        # The app applies ours through a function of its own, which may be any of these.
        return others[0] if len(others) > 1 + _count_wrappers(function) else None
    last = max(place for place, own in enumerate(is_ours) if own)
    if above := [name for name, own in zip(names[:last], is_ours, strict=False) if not own]:
        return above[0]
    has_trace = vars(function) or hasattr(function, "__wrapped__")
    return others[0] if others and not has_trace else None


def may_be_remembered(function: Callable[..., Any], ours: Callable[..., Any]) -> bool:
    """Whether a decorator below ``ours`` gave its function back, and so may know it by identity."""
    names = written_decorators(function)
    own = [place for place, name in enumerate(names) if _means(name, function, ours)]
    below = [name for name in names[own[-1] + 1 :] if not _is_exemption(name)] if own else []
    return len(below) > _count_wrappers(function)


def is_undecorated(function: Any) -> bool:
    """Whether this is surely the function that the app wrote, and no decorator's wrapper."""
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return False
    code = function.__code__
    # A wrapper is defined inside its decorator, and has no decorators of its own.
    is_nested = "<locals>" in code.co_qualname
    is_renamed = function.__name__ != code.co_name
    return not is_renamed and (not is_nested or bool(written_decorators(function)))


def names_in(function: Callable[..., Any]) -> set[str]:
    """The globals and attributes that a function's own code mentions. This is only ever a hint."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return set(code.co_names if code else ())


def name_after(original: Callable[..., Any], ours: Callable[..., Any]) -> None:
    """Give our function the name and the marks of the app's, but no way to call that.

    A decorator that is an object copies the attributes of what it wraps over its own. If one of
    them held the app's function, the decorator would call that in place of ours, and skip the gate.
    """
    functools.update_wrapper(ours, original, updated=())
    del vars(ours)["__wrapped__"]
    for name, value in getattr(original, "__dict__", {}).items():
        is_data = isinstance(value, type) or not callable(value)
        if is_data and name != "__signature__":
            setattr(ours, name, value)


def _means(name: str, function: Callable[..., Any], decorator: Callable[..., Any]) -> bool:
    """Whether a name in the function's module is this decorator, or a ``partial`` of it."""
    first, *rest = name.split(".")
    module = getattr(inspect.unwrap(function), "__globals__", {})
    if first not in module:
        return name.rpartition(".")[2] == decorator.__name__
    named = functools.reduce(lambda owner, part: getattr(owner, part, None), rest, module[first])
    return (named.func if isinstance(named, functools.partial) else named) is decorator


def _is_exemption(name: str) -> bool:
    """These know a view by its name. Besides, a guard still applies if it misses an exemption."""
    return name.endswith(".exempt")


def _count_wrappers(function: Any) -> int:
    return 1 + _count_wrappers(function.__wrapped__) if hasattr(function, "__wrapped__") else 0
