"""The call of an annotated form: the request that the browser would send, with our header added.

Anyone can mark a request to any view in this way, so the answer holds only what the view's reply
shows, and what the view gives to ``set_result``.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from flask import Flask, Request, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json
from werkzeug.routing import RequestRedirect

from .. import _protocol
from .._calls import gate
from .._calls.call import Call, PageChange
from .._calls.errors import redirect_of
from .._definition import NAME, Definition
from .._envelope import SUCCESSES
from .._protocol import Effect, Envelope
from .._registry import registry_of
from .._schema import masked
from .._settings import forms_on
from .._views.follow import destination
from .._views.view_call import ViewCall

Kind = Literal["string", "password", "number", "boolean", "array"]

#: Servers refuse a header of about 8,000 characters. ``static/forms/request.js`` has this too.
_MAX_LENGTH = 6000
_MAX_JSON_BYTES = 1_000_000


def find_call(app: Flask, request: Request) -> Call | None:
    """Return the call, if this request is an annotated form that an agent has submitted."""
    header = request.environ.get(_protocol.FORM_KEY)
    if header is None or not forms_on(app) or request.method not in ("GET", "POST"):
        return None
    # The browser follows the router's redirect with the same method and body.
    if (
        isinstance(request.routing_exception, RequestRedirect)
        or _protocol.TOOL_KEY in request.environ
    ):
        return None
    named = read_header(header)
    return None if named is None else FormCall(app, named, request)


class FormCall(ViewCall):
    """A call whose input is read back from the submitted form. The view does the validation."""

    is_declared = False
    dotted_fields = False

    def __init__(self, app: Flask, header: FormHeader, request: Request) -> None:
        effect: Effect = "read_only" if request.method == "GET" else "write"
        super().__init__(app, Definition(name=header.name, effect=effect), request)
        self._fields = header.fields
        self._kept = header.kept

    def pass_gate(self) -> None:
        gate.check_offered(self)
        request = self.request
        if request.mimetype != "multipart/form-data":
            request.get_data()  # This keeps the raw body for a view that wants it.
        sent = request.args if request.method == "GET" else request.form
        fields = self._fields or {}
        values = {name: _typed(kind, sent.getlist(name)) for name, kind in fields.items()}
        given = {name: value for name, value in values.items() if value is not None}
        passwords = [name for name, kind in fields.items() if kind == "password"]
        if self._fields is not None:
            self.accept(masked(given, passwords))
        gate.admit(self, given)

    def state_outcome(self, outcome: Envelope) -> None:
        """Ignore a result that the view meant for an exposed tool which ``when`` hides."""
        registry = registry_of(self.app)
        registry.complete()
        exposed = registry.by_endpoint.get(self.request.endpoint or "", ())
        if all(gate.is_offered(self.app, view.tool) for view in exposed):
            super().state_outcome(outcome)

    def interpret(self, response: Response, failed: Envelope | None) -> Envelope:
        """Say which of the page's own values have narrowed the answer."""
        envelope = super().interpret(response, failed)
        input = self.input or {}
        kept = [f"{name} = {to_json(input[name]).decode()}" for name in self._kept if name in input]
        if not kept or envelope["status"] not in (*SUCCESSES, "not_found"):
            return envelope
        note = (
            f"The form already had {', '.join(kept)}, which may narrow this answer. To do without"
            " a value, call again and give it as empty or false."
        )
        return {**envelope, "message": f"{envelope.get('message', '')} {note}".lstrip()}

    def may_quote(self, text: str, response: Response) -> bool:
        # A flash that no page has shown yet is on its way to the person.
        is_page = response.mimetype == "text/html" and response.status_code not in (204, 205)
        may_be_waiting = bool(redirect_of(response)) or not is_page
        is_waiting = may_be_waiting and any(text in flash.text for flash in self.flashes)
        return is_waiting or text in self.wording_of(response)

    def page_change(self, response: Response, envelope: Envelope) -> PageChange:
        """Take the person where the form would have, unless the answer itself moves the page."""
        # A form carries its own CSRF token, so there is none to renew.
        page = envelope.get("_page", {}).copy()
        page.pop("csrf", None)
        if page or self.early_answer is not None:
            return PageChange(page)
        place, shows_flashes = destination(self, response)
        return PageChange({"land": place} if place else {}, shows_flashes)


def _typed(kind: Kind, values: list[str]) -> object:
    """Return a field's submitted texts as the JSON value that an agent would give, or ``None``."""
    if kind == "boolean":
        return bool(values)
    if kind == "array":
        return values or None
    if not values or not values[0]:
        return None
    if kind == "number":
        for number in (int, float):
            with suppress(ValueError):
                return number(values[0])
    return values[0]


class FormHeader(BaseModel):
    """Names the tool and its fields, since the server keeps no record of a page's forms."""

    name: str = Field(pattern=f"^{NAME.pattern}$")
    #: The kind of each parameter, by its name in the HTML. It is ``None`` if the names do not fit.
    fields: dict[str, Kind] | None = None
    #: The fields of a GET form that the agent left out, and that had a value from before the call.
    kept: list[str] = []


def read_header(header: str) -> FormHeader | None:
    """Return what a header says, or ``None`` if it is malformed."""
    try:
        return FormHeader.model_validate_json(_protocol.unpack(header, _MAX_JSON_BYTES))
    except ValueError:
        return None


def write_header(name: str, fields: dict[str, Kind], kept: Sequence[str] = ()) -> str:
    """Return the header's value, as the runtime writes it."""
    header = _protocol.pack(to_json({"name": name, "fields": fields, "kept": kept}))
    return header if len(header) <= _MAX_LENGTH else _protocol.pack(to_json({"name": name}))
