"""The template that a request has rendered last, which is taken for its page.

What an earlier template has read, as for an email, is not on that page.
"""

from __future__ import annotations

from collections.abc import Iterable

from werkzeug.local import LocalProxy

from .._integrations import jinja
from .._protocol import Json
from .reads import Reads


class LastRender:
    """Call ``begin`` and ``end`` around each render."""

    def __init__(self, trace: jinja.Trace) -> None:
        self.trace = trace
        #: This is ``None`` until a template has been rendered.
        self.variables: Json | None = None
        self.output = ""
        self._reads: list[jinja.Read] = []
        #: How many reads came before each render, by the ``id`` of its variables.
        self._starts: dict[int, int] = {}

    def begin(self, variables: Json, wanted: Iterable[str]) -> None:
        """:param wanted: The names of the variables that will be looked at afterwards."""
        for name in variables.keys() & wanted:
            # The template would use up a result such as that of ``session.scalars(...)``.
            kind = type(variables[name])
            if hasattr(kind, "__next__") and kind is not LocalProxy:
                variables[name] = list(variables[name])
        self._starts[id(variables)] = len(self.trace.reads)

    def end(self, variables: Json) -> None:
        trace = self.trace
        self.variables = variables
        self._reads = trace.reads[self._starts.pop(id(variables), len(trace.reads)) :]
        self.output, trace.output = trace.output, ""

    def reads(self) -> Reads:
        return Reads(self.variables or {}, self._reads, self.trace.results)
