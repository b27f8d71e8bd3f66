"""Jinja. Flask's signals tell of a template's variables, but not of what it read or wrote.

While a request is traced, its templates come from an overlay of the app's environment, which
compiles them with a note at each read. Other requests get the app's own compiled templates.
"""

from __future__ import annotations

import functools
from collections import ChainMap
from collections.abc import Callable
from enum import Enum
from types import BuiltinMethodType, MethodType
from typing import Any, NamedTuple

from flask import Flask, has_request_context
from jinja2 import Environment, Undefined, nodes, pass_context, pass_environment
from jinja2.runtime import BlockReference, LoopContext, Macro

from .flask_internals import current_request
from .jinja_reads import ATTRIBUTE, BEGIN, COMPARED, ITEM, MADE, VARIABLE, Use, with_noted_reads
from .jinja_results import Made

_TRACE_KEY = "flask_webmcp.trace"
#: The methods by which Flask and its extensions get a template.
_LOOKUPS = ("get_template", "select_template", "from_string")
#: The ``record`` of a read of a variable.
VARIABLES: Any = object()
#: The ``record`` of a text that Python code has given a template.
FUNCTIONS: Any = object()
#: How many reads back a method's own read is looked for. Those between are of its arguments.
_NEARBY = 20
_METHODS = (BuiltinMethodType, MethodType)


class Read(NamedTuple):
    record: Any
    name: Any
    value: Any
    use: int
    #: Whether the page may get only a part of the value.
    is_in_part: bool = False


class Trace:
    """What the templates of one request do."""

    def __init__(self) -> None:
        self.reads: list[Read] = []
        #: What each function gave that was called with no arguments, by the function's ``id``.
        self.results: dict[int, tuple[Any, Any]] = {}
        #: The text that was rendered last, unless that was streamed.
        self.output = ""

    def note_call(self, function: Any, arguments: list[Any], result: Any) -> None:
        if not arguments:
            self.results[id(function)] = function, result
        is_python = not issubclass(type(function), BlockReference | LoopContext | Macro)
        if is_python and issubclass(type(result), str):
            self.reads.append(Read(FUNCTIONS, None, result, Use.PRINTED))
        if arguments and type(function) in _METHODS and function.__name__ == "get":
            # This reads an item, for whatever use the method itself was read.
            own = (read for read in reversed(self.reads[-_NEARBY:]) if read.value is function)
            if (read := next(own, None)) is not None:
                self.reads.append(read._replace(name=arguments[0], value=result))

    def note_result(self, first_read: int, result: Any) -> None:
        """Mark the texts, from that read on, of which this result of a call hides a part."""
        is_looped = any(read.use == Use.LOOPED for read in self.reads[first_read:])
        self.note_hidden(first_read, Use.KEPT, Made(result, is_looped=is_looped).hides_part_of)

    def note_hidden(self, first_read: int, least: Use, is_hidden: Callable[[str], bool]) -> None:
        """Mark the texts that are hidden, among the later reads that have at least this use."""
        for index, read in enumerate(self.reads[first_read:], first_read):
            value = self.results.get(id(read.value), (None, read.value))[1]
            is_text = issubclass(type(value), str) and not issubclass(type(value), Enum)
            if is_text and read.use >= least and is_hidden(str(value)):
                self.reads[index] = read._replace(is_in_part=True)


def start_trace() -> Trace:
    trace = current_request().environ[_TRACE_KEY] = Trace()
    return trace


def allow_tracing(app: Flask) -> None:
    """It is safe to repeat."""
    environment = app.jinja_env
    if vars(environment).keys() >= set(_LOOKUPS):
        return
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
            noted = with_noted_reads(node).set_environment(self.environment)
            super().visit_Template(noted, frame)

    class Context(environment.context_class):  # type: ignore[name-defined,misc]
        def resolve_or_missing(self, key: str) -> Any:
            return _note(VARIABLES, key, super().resolve_or_missing(key), Use.MENTIONED)

        def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            result = super().call(function, *args, **kwargs)
            if (trace := _trace()) is not None:
                # The keywords that begin with an underscore are Jinja's own.
                keywords = [value for name, value in kwargs.items() if not name.startswith("_")]
                trace.note_call(function, [*args, *keywords], result)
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


def _note(record: Any, name: Any, value: Any, use: int, is_in_part: bool = False) -> Any:
    # isinstance() would ask a proxy such as current_user for its class, and so load it.
    if not issubclass(type(value), Undefined) and (trace := _trace()) is not None:
        trace.reads.append(Read(record, name, value, use, is_in_part))
    return value


@pass_context
def _read_variable(context: Any, value: Any, name: str, *how: Any) -> Any:
    """Asking for the context keeps Jinja from running this on a constant while it compiles."""
    return _note(VARIABLES, name, value, *how)


@pass_environment
def _read_attribute(environment: Environment, record: Any, name: str, *how: Any) -> Any:
    return _note(record, name, environment.getattr(record, name), *how)


@pass_environment
def _read_item(environment: Environment, record: Any, key: Any, *how: Any) -> Any:
    return _note(record, key, environment.getitem(record, key), *how)


@pass_context
def _begin(context: Any, nothing: None) -> int:
    return len(trace.reads) if (trace := _trace()) is not None else 0


@pass_context
def _made(context: Any, first_read: int, result: Any) -> Any:
    if (trace := _trace()) is not None:
        trace.note_result(first_read, result)
    return result


@pass_context
def _compared(context: Any, first_read: int, result: Any, texts: list[str]) -> Any:
    if (trace := _trace()) is not None:
        # Any test tells that a text is empty.
        trace.note_hidden(first_read, Use.COMPARED, lambda text: text not in ("", *texts))
    return result


_FILTERS: dict[str, Any] = {
    COMPARED: _compared,
    BEGIN: _begin,
    MADE: _made,
    VARIABLE: _read_variable,
    ATTRIBUTE: _read_attribute,
    ITEM: _read_item,
}
