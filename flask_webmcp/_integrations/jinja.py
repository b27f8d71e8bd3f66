"""Jinja. Flask's signals tell of a template's variables, but not of what it read or wrote.

While a request is traced, its templates come from an overlay of the app's environment, which
compiles them with a note at each read. Other requests get the app's own compiled templates.
"""

from __future__ import annotations

import functools
from collections import ChainMap
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from flask import Flask, has_request_context
from jinja2 import Environment, Undefined, nodes, pass_environment
from jinja2.visitor import NodeTransformer

from .flask_internals import current_request

_TRACE_KEY = "flask_webmcp.trace"
#: The methods by which Flask and its extensions get a template.
_LOOKUPS = ("get_template", "select_template", "from_string")
#: The ``record`` of a read of a variable.
VARIABLES: Any = object()


class Use(IntEnum):
    """What a template does with a value. The later uses tell a reader more of it."""

    #: It names a variable, perhaps in a branch that does not run.
    MENTIONED = 0
    TESTED = 1
    #: It compares it with a constant.
    COMPARED = 2
    #: It gives it a name, by ``set`` or ``with``.
    KEPT = 3
    LOOPED = 4
    #: It prints it, or passes it to something whose result it prints.
    PRINTED = 5


class Read(NamedTuple):
    record: Any
    name: Any
    value: Any
    use: int


class Trace:
    """What the templates of one request do."""

    def __init__(self) -> None:
        self.reads: list[Read] = []
        #: What each function gave that was called with no arguments, by the function's ``id``.
        self.results: dict[int, tuple[Any, Any]] = {}
        #: The text that was rendered last, unless that was streamed.
        self.output = ""


def start_trace() -> Trace:
    trace = current_request().environ[_TRACE_KEY] = Trace()
    return trace


def allow_tracing(app: Flask) -> None:
    environment = app.jinja_env
    lookups = {name: getattr(environment, name) for name in _LOOKUPS}
    # By the first call, the app has finished setting its environment up.
    overlay = functools.cache(lambda: _tracing_overlay(environment))

    def look_up(name: str, *args: Any, **kwargs: Any) -> Any:
        lookup = lookups[name] if _trace() is None else getattr(overlay(), name)
        return lookup(*args, **kwargs)

    vars(environment).update({name: functools.partial(look_up, name) for name in _LOOKUPS})


def _trace() -> Trace | None:
    return current_request().environ.get(_TRACE_KEY) if has_request_context() else None


def _tracing_overlay(environment: Environment) -> Environment:
    class CodeGenerator(environment.code_generator_class):  # type: ignore[name-defined,misc]
        def visit_Template(self, node: nodes.Template, frame: Any = None) -> None:
            noted = _NoteReads().visit(node, Use.PRINTED).set_environment(self.environment)
            super().visit_Template(noted, frame)

    class Context(environment.context_class):  # type: ignore[name-defined,misc]
        def resolve_or_missing(self, key: str) -> Any:
            return _note(VARIABLES, key, super().resolve_or_missing(key), Use.MENTIONED)

        def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            result = super().call(function, *args, **kwargs)
            # The keywords that begin with an underscore are Jinja's own.
            has_arguments = args or any(not name.startswith("_") for name in kwargs)
            if not has_arguments and (trace := _trace()) is not None:
                trace.results[id(function)] = function, result
            return result

    class Template(environment.template_class):  # type: ignore[name-defined,misc]
        def render(self, *args: Any, **kwargs: Any) -> Any:
            output = super().render(*args, **kwargs)
            if (trace := _trace()) is not None:
                trace.output = output
            return output

    # A cache of bytecode knows a template by its source, and would give people this version.
    overlay = environment.overlay(bytecode_cache=None)
    for name in _LOOKUPS:
        del vars(overlay)[name]
    vars(overlay).update(
        code_generator_class=CodeGenerator,
        context_class=Context,
        template_class=Template,
        filters=ChainMap(_FILTERS, environment.filters),
    )
    return overlay


class _NoteReads(NodeTransformer):
    """Passes each read through one of our filters. Each visit takes the ``Use`` of its node."""

    def visit_Name(self, node: nodes.Name, use: Use) -> nodes.Node:
        return _noted(node, "variable", nodes.Const(node.name), use) if node.ctx == "load" else node

    def visit_Getattr(self, node: nodes.Getattr, use: Use) -> nodes.Node:
        return _noted(self.visit(node.node, use), "attribute", nodes.Const(node.attr), use)

    def visit_Getitem(self, node: nodes.Getitem, use: Use) -> nodes.Node:
        self.generic_visit(node, use)
        return (
            node if isinstance(node.arg, nodes.Slice) else _noted(node.node, "item", node.arg, use)
        )

    def visit_Compare(self, node: nodes.Compare, use: Use) -> nodes.Node:
        sides = [node.expr, *(operand.expr for operand in node.ops)]
        has_constant = any(
            isinstance(side, nodes.List | nodes.Tuple)
            or (isinstance(side, nodes.Const) and side.value)
            for side in sides
        )
        return self.generic_visit(node, Use.COMPARED if has_constant else Use.TESTED)

    def generic_visit(self, node: nodes.Node, *uses: Any, **unused: Any) -> nodes.Node:
        for field, child in node.iter_fields():
            use = _USES.get((type(node), field), uses[0])
            if isinstance(child, list):
                child[:] = [self.visit(c, use) if isinstance(c, nodes.Node) else c for c in child]
            elif isinstance(child, nodes.Node):
                setattr(node, field, self.visit(child, use))
        return node


#: The parts of a template that give their expressions a use of their own.
_USES: dict[tuple[type, str], Use] = {
    (nodes.If, "test"): Use.TESTED,
    (nodes.CondExpr, "test"): Use.TESTED,
    (nodes.For, "test"): Use.TESTED,
    (nodes.Test, "node"): Use.TESTED,
    (nodes.Not, "node"): Use.TESTED,
    (nodes.And, "left"): Use.TESTED,
    (nodes.Assign, "node"): Use.KEPT,
    (nodes.With, "values"): Use.KEPT,
    (nodes.For, "iter"): Use.LOOPED,
}


def _noted(node: nodes.Node, kind: str, name: nodes.Node, use: Use) -> nodes.Filter:
    arguments = [name, nodes.Const(int(use))]
    return nodes.Filter(node, f"webmcp_{kind}", arguments, [], None, None, lineno=node.lineno)


def _note(record: Any, name: Any, value: Any, use: int) -> Any:
    # isinstance() would ask a proxy such as current_user for its class, and so load it.
    if not issubclass(type(value), Undefined) and (trace := _trace()) is not None:
        trace.reads.append(Read(record, name, value, use))
    return value


def _read_variable(value: Any, name: str, use: int) -> Any:
    return _note(VARIABLES, name, value, use)


@pass_environment
def _read_attribute(environment: Environment, record: Any, name: str, use: int) -> Any:
    return _note(record, name, environment.getattr(record, name), use)


@pass_environment
def _read_item(environment: Environment, record: Any, key: Any, use: int) -> Any:
    return _note(record, key, environment.getitem(record, key), use)


_FILTERS: dict[str, Any] = {
    "webmcp_variable": _read_variable,
    "webmcp_attribute": _read_attribute,
    "webmcp_item": _read_item,
}
