"""The agent's input as the requests after the first one read it, and as the person is shown it."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

from flask import Request
from pydantic import BaseModel
from werkzeug.datastructures import MultiDict

from .. import _protocol
from .._calls import gate
from .._calls.call import Call
from .._calls.confirm import labels_in, question_for
from .._integrations.marshmallow import ITEMS
from .._protocol import Json, Question
from .._schema import MASK, Rejected
from .exposed import Exposed
from .parts import given_only, read_parts
from .slots import Entry, Path, decode, entries


class CallInput:
    """A call's validated input. The URL's share of it is read from the request, as guards read it.

    :param sent: Holds the body's share. With ``None``, that too is read from the request.
    """

    def __init__(
        self, view: Exposed, url_values: Json, request: Request, sent: Json | None
    ) -> None:
        self._view, self._url_values, self._sent = view, url_values, sent or {}
        self._query, self.body = view.shapes()
        self.readings = []
        known = list(dict.fromkeys([*view.paths.variables, *view.url_names]))
        if self._query:
            self.readings.append(self._query.read(self._query.decode(request.args)))
            known += self._query.schema["properties"]
        if self.body:
            if sent is None and self.body.slots is None:
                sent = gate.read_json(request, ITEMS if self.body.is_list else None)
            elif sent is None:
                sent = self.body.decode(self._pairs_of(request))
            self.readings += read_parts(sent, [self.body], known, not view.options.edit)
        #: The input as it was sent, which tells this call from others.
        self.given = [reading.given for reading in self.readings]
        self.echo = view.paths.echo(url_values) | view.echo_of(self.readings)
        #: The values and the labels of the page's options that the input stands for.
        self._choices: Mapping[Path, Mapping[str, str]] = {}

    @property
    def given_values(self) -> Json:
        """What the agent gave for the body, as it is to be sent."""
        assert self.body is not None
        return given_only(self.body.values(self.readings[-1]), self.readings[-1].given)

    def is_held_by(self, request: Request) -> bool:
        if self.body is None or self.body.slots is None:
            return True
        pairs = self._pairs_of(request)
        return all(
            [text.splitlines() for text in entry.texts(self.body.fields)]
            == [text.splitlines() for text in pairs.getlist(entry.name)]
            for entry in self._entries(self.given_values)
            if entry.value is not None and _protocol.INPUT in request.headers
        )

    def note_page(
        self, fields: list[tuple[str, str | None]], choices: Mapping[Path, Mapping[str, str]]
    ) -> None:
        """Learn which options were meant, and what the page has in place of the defaults."""
        assert self.body is not None
        body, given = self.body, self.readings[-1].given
        defaults = {key for key, field in body.schema["properties"].items() if "default" in field}
        slots = [slot for slot in body.slots or () if slot.key in defaults - given.keys()]
        pairs = MultiDict([(name, text or "") for name, text in fields])
        with suppress(Rejected):
            self.readings[-1] = body.read(given | decode(slots, pairs))
        self._choices = choices

    def question(self, call: Call) -> Question:
        view = self._view
        url_values = view.paths.echo(self._url_values)
        shown = url_values | view.echo_of(self.readings)
        shown = _replaced(shown, dict(self._labels_of_choices(shown)))
        question = question_for(call, self._arguments(), shown, self._labels_of_parameters())
        if view.page is not None:
            query = call.request.query_string.decode("latin-1")
            # The real request need not carry the URL variables that only the page has.
            with suppress(Rejected):
                question["link"] = view.page_url(url_values, self._sent, query)
        return question

    def _labels_of_parameters(self) -> dict[str, str]:
        """A WTForms field's label is written for people, so it beats the text in ``params``."""
        view = self._view
        described = {name: {"description": text} for name, text in view.options.params.items()}
        best_first = [
            self.body.labels if view.wtforms and self.body else {},
            labels_in({"properties": described}),
            labels_in(view.paths.input.schema),
            *(shape.labels for shape in (self._query, self.body) if shape),
        ]
        return {name: text for labels in best_first[::-1] for name, text in labels.items() if text}

    def _labels_of_choices(self, shown: Json) -> Iterator[tuple[Path, Any]]:
        """The words on the page, or else those in the tool's definition."""
        for entry in self._entries(shown):
            if entry.value in (None, ""):
                continue
            if chosen := self._choices.get(entry.path):
                yield entry.path, entry.one_or_all(chosen.values())
            elif written := entry.slot.labels:
                values = entry.value if entry.slot.kind == "many" else [entry.value]
                yield entry.path, entry.one_or_all(written.get(str(v), v) for v in values)

    def _values_of_choices(self) -> Iterator[tuple[Path, Any]]:
        """The values of the choices that the definition does not list, which may come by label."""
        fields = self.body.fields if self.body else {}
        for entry in self._entries(self.readings[-1].given):
            chosen, field = self._choices.get(entry.path), fields.get(entry.first_name)
            if chosen and field is not None and not entry.slot.labels:
                takes_numbers = getattr(field, "coerce", None) is int
                values = (int(v) if takes_numbers and v.isdecimal() else v for v in chosen)
                yield entry.path, entry.one_or_all(values)

    def _arguments(self) -> Json:
        """Those of the input's values that the tool's ``confirm`` function asks for by name."""
        if (confirm := self._view.tool.confirm) is None:
            return {}
        values = dict(self._url_values)
        for reading in self.readings:
            part = reading.value
            fields = dict(part if isinstance(part, dict | BaseModel) else vars(part))
            if reading is self.readings[-1]:
                fields = _replaced(fields, dict(self._values_of_choices()))
            values = fields | values
        parameters = inspect.signature(confirm).parameters.values()
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            return values
        return {
            parameter.name: values.get(parameter.name)
            for parameter in parameters
            if parameter.name in values or parameter.default is parameter.empty
        }

    def _entries(self, values: Json) -> Iterator[Entry]:
        slots = self.body.slots if self.body else None
        return entries(slots or (), values)

    def _pairs_of(self, request: Request) -> MultiDict[str, str]:
        return request.args if self._view.method == "GET" else request.form


def _replaced(values: Json, changes: Mapping[Path, Any]) -> Json:
    """A copy of the values with these changes. What is masked stays so."""
    values = deepcopy(values) if changes else values
    for (*outer, key), value in changes.items():
        holder: Any = values
        for step in outer:
            holder = holder if holder == MASK else holder[step]
        if holder != MASK and holder[key] != MASK:
            holder[key] = value
    return values
