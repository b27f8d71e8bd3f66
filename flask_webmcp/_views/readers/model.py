"""Read the model that ``returns`` names from a template's variables or from JSON."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath
from werkzeug.local import LocalProxy

from ..._envelope import Json
from ..._schema.output import Output


class ModelReader:
    def __init__(self, model: Any, tool_name: str) -> None:
        self._output = Output(model, tool_name)
        #: The template variables that the model reads.
        self.names = frozenset(_names(model))

    def keep_iterators(self, variables: Json) -> None:
        """Make lists of results such as ``session.scalars(...)`` before they are used up."""
        for name in self.names & variables.keys():
            kind = type(variables[name])
            if hasattr(kind, "__next__") and kind is not LocalProxy:
                variables[name] = list(variables[name])

    def read(self, source: Any) -> Any:
        if isinstance(source, dict) and self.names:
            # The variables also hold ``config``, ``request`` and ``session``, which a model that
            # allows extra fields would pass on.
            source = {name: _without_rows(source[name]) for name in self.names & source.keys()}
        return self._output.dump(source)


def _names(model: Any) -> Iterator[str]:
    if not hasattr(model, "model_fields"):
        yield from getattr(model, "__annotations__", ())
        return
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        for choice in (name, *(alias.choices if isinstance(alias, AliasChoices) else [alias])):
            if choice is not None:
                yield str(choice.path[0]) if isinstance(choice, AliasPath) else choice


def _without_rows(value: Any) -> Any:
    """A ``sqlite3.Row`` has no attributes and is no mapping, so pydantic cannot read it."""
    if type(value) is list:
        return [_without_rows(item) for item in value]
    if type(value) is dict:
        return {key: _without_rows(item) for key, item in value.items()}
    return dict(value) if type(value) is sqlite3.Row else value
