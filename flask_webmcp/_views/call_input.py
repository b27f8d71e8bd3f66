"""The agent's input as the requests after the first one read it, and how it gets to them."""

from __future__ import annotations

import hashlib
import inspect
import secrets
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

from flask import Request
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json
from werkzeug.datastructures import MultiDict

from .. import _protocol
from .._calls import gate
from .._calls.call import Answered, Call
from .._calls.confirm import labels_in, question_for
from .._envelope import failure
from .._protocol import Json, Question
from .._registry import registry_of
from .._schema import MASK, Rejected, masked
from .._store import StoreError
from .._store.base import key_for
from .exposed import Exposed
from .parts import given_only, read_parts
from .slots import Path, decode, entries

#: Servers commonly refuse 8 KB of headers, of which cookies may take half.
_MAX_HEADER = 2000
#: This outlasts a choice of files and three confirmations.
_SECONDS_KEPT = 10 * 60
_IN_STORE = "stored "


class Carried(NamedTuple):
    """What the first request of a call was given."""

    sent: Json
    #: The URL variables that come from the person's page.
    from_page: Json


_CARRIED = TypeAdapter(Carried, config={"defer_build": True})


def pack_input(call: Call, carried: Carried) -> str:
    """The ``INPUT`` header. Input that is long, or that logs must not see, waits in the store."""
    content = to_json(carried)
    header = _protocol.pack(content)
    if len(header) <= _MAX_HEADER and masked(carried.sent) == carried.sent:
        return header
    key = secrets.token_urlsafe()
    try:
        registry_of(call.app).store.put(key_for("input", key), _cipher(content, key), _SECONDS_KEPT)
    except StoreError as error:
        raise gate.store_is_down(call, error) from None
    return _IN_STORE + key


def unpack_input(call: Call) -> Carried:
    header = call.request.headers.get(_protocol.INPUT, "")
    if header.startswith(_IN_STORE):
        key = header.removeprefix(_IN_STORE)
        try:
            content = _cipher(registry_of(call.app).store.get(key_for("input", key)) or b"", key)
        except StoreError as error:
            raise gate.store_is_down(call, error) from None
    else:
        content = _protocol.unpack(header, 2 * call.app.config["WEBMCP_MAX_INPUT_BYTES"])
    try:
        return _CARRIED.validate_json(content)
    except ValueError:
        raise Answered(failure("unavailable", "The call took too long. Make it again.")) from None


def _cipher(content: bytes, key: str) -> bytes:
    """Encipher or decipher. The key is used once and never stored, so the store cannot be read."""
    stream = hashlib.shake_256(key.encode()).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(stream)).to_bytes(len(content))


class CallInput:
    """A call's validated input. The URL's share of it is read from the request, as guards read it.

    :param sent: Holds the body's share. With ``None``, that too is read from the request.
    """

    def __init__(
        self, view: Exposed, url_values: Json, request: Request, sent: Json | None
    ) -> None:
        self._view, self._url_values = view, url_values
        self._query, self.body = view.shapes()
        self.readings = []
        known = list(view.paths.variables)
        if self._query:
            self.readings.append(self._query.read(self._query.decode(request.args)))
            known += self._query.schema["properties"]
        if self.body:
            if sent is None:
                is_json = self.body.slots is None
                sent = (
                    gate.read_json(request)
                    if is_json
                    else self.body.decode(self._pairs_of(request))
                )
            self.readings += read_parts(sent, [self.body], known, not view.options.edit)
        #: The input as it was sent, which tells this call from others.
        self.given = [reading.given for reading in self.readings]
        self.echo = view.paths.echo(url_values) | view.echo_of(self.readings)
        #: What ``confirm`` and the dialog are given in place of the input, by place in the body.
        self._values: dict[Path, Any] = {}
        self._labels: dict[Path, Any] = {}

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
            for entry in entries(self.body.slots, self.given_values)
            if entry.value is not None and _protocol.INPUT in request.headers
        )

    def note_page(
        self, pairs: MultiDict[str, str], choices: Mapping[Path, Mapping[str, str]]
    ) -> None:
        """Learn which options were meant, and what the page has in place of the defaults."""
        assert self.body is not None
        body, given = self.body, self.readings[-1].given
        defaults = {key for key, field in body.schema["properties"].items() if "default" in field}
        slots = [slot for slot in body.slots or () if slot.key in defaults - given.keys()]
        with suppress(Rejected):
            self.readings[-1] = body.read(given | decode(slots, pairs))
        for entry in entries(body.slots or (), self.readings[-1].given):
            if (chosen := choices.get(entry.path)) and not isinstance(entry.value, bool):
                is_many = entry.slot.kind == "many"
                self._labels[entry.path] = (
                    list(chosen.values()) if is_many else next(iter(chosen.values()))
                )
                if (
                    not entry.slot.labels
                    and (field := body.fields.get(entry.first_name)) is not None
                ):
                    is_number = getattr(field, "coerce", None) is int
                    values = [int(v) if is_number and v.isdecimal() else v for v in chosen]
                    self._values[entry.path] = values if is_many else values[0]

    def question(self, call: Call) -> Question:
        view = self._view
        shown = view.paths.echo(self._url_values) | view.echo_of(self.readings)
        labels = labels_in(view.paths.input.schema)
        for shape in filter(None, (self._query, self.body)):
            labels = shape.labels | {name: text for name, text in labels.items() if text}
        described = labels_in(
            {"properties": {k: {"description": v} for k, v in view.options.params.items()}}
        )
        named = self.body.labels if view.wtforms and self.body else {}
        labels |= {name: text for name, text in described.items() if not named.get(name)}
        for entry in entries((self.body and self.body.slots) or (), shown):
            if entry.slot.labels and entry.value not in (None, ""):
                written = entry.slot.labels
                self._labels.setdefault(
                    entry.path,
                    [written.get(str(v), v) for v in entry.value]
                    if entry.slot.kind == "many"
                    else written.get(str(entry.value), entry.value),
                )
        question = question_for(call, self._arguments(), _replaced(shown, self._labels), labels)
        if view.page is not None:
            question["link"] = view.page_url(
                view.paths.echo(self._url_values), call.request.query_string.decode("latin-1")
            )
        return question

    def _arguments(self) -> Json:
        """Those of the input's values that the tool's ``confirm`` function asks for by name."""
        if (confirm := self._view.tool.confirm) is None:
            return {}
        values = dict(self._url_values)
        for reading in self.readings:
            fields = (
                reading.value
                if isinstance(reading.value, dict | BaseModel)
                else vars(reading.value)
            )
            is_body = reading is self.readings[-1]
            values = _replaced(dict(fields), self._values if is_body else {}) | values
        parameters = inspect.signature(confirm).parameters.values()
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            return values
        return {
            parameter.name: values.get(parameter.name)
            for parameter in parameters
            if parameter.name in values or parameter.default is parameter.empty
        }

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
