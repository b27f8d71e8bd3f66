"""An annotated form that an agent submits. The runtime sends it as the browser would, marked."""

from __future__ import annotations

from contextlib import suppress
from typing import Literal
from urllib.parse import unquote, urljoin

from flask import Request, Response, abort, current_app
from pydantic import BaseModel, Field, ValidationError
from werkzeug.routing import RequestRedirect

from .. import _wire
from .._calls import gate as _gate
from .._calls.call import Call
from .._definition import NAME, Definition
from .._envelope import Json
from .._schema import masked
from .._views import landing as _landing
from .._views.call import ViewCall
from .._views.readers import redirect_of


class _Marker(BaseModel):
    """The server keeps no record of a page's forms, so the runtime names the tool's fields."""

    name: str = Field(pattern=f"^{NAME.pattern}$")
    fields: dict[str, Literal["string", "password", "number", "boolean", "array"]]


def start_submission(request: Request) -> Call | None:
    if request.method not in ("GET", "POST"):
        return None
    # The browser follows this redirect with the same method and body, and the view has not run.
    if isinstance(request.routing_exception, RequestRedirect):
        return None
    try:
        marker = _Marker.model_validate_json(unquote(request.headers[_wire.FORM]))
    except ValidationError:
        abort(400)
    return _Submission(marker, request)


class _Submission(ViewCall):
    dotted_fields = False

    def __init__(self, marker: _Marker, request: Request) -> None:
        effect: Literal["read_only", "write"] = "read_only" if request.method == "GET" else "write"
        super().__init__(Definition(name=marker.name, effect=effect), request)
        self._fields = marker.fields

    def admit(self) -> None:
        request = self.request
        if request.mimetype != "multipart/form-data":
            request.get_data()  # Keeps the raw body for a view that wants it.
        sent = request.args if request.method == "GET" else request.form
        values = {name: _typed(kind, sent.getlist(name)) for name, kind in self._fields.items()}
        given = {name: value for name, value in values.items() if value is not None}
        passwords = [name for name, kind in self._fields.items() if kind == "password"]
        self.input = masked(given, passwords)
        _gate.admit(self, given, {})

    def deliver(self, response: Response, envelope: Json) -> Json:
        """Say where the person would have ended up, unless the answer itself moves the page."""
        # A form carries its own token, so there is none to renew.
        page = {key: value for key, value in envelope.get("_page", {}).items() if key != "csrf"}
        if not page and self.verdict is None:
            page = self._destination(response)
        return {**envelope, "_page": page}

    def _destination(self, response: Response) -> Json:
        code = response.status_code
        if code in (204, 205) or (code in (307, 308) and self.request.method != "GET"):
            return {}
        if location := redirect_of(response):
            self.shows_flashes = True
            return {"land": {"url": urljoin(self.url, location)}}
        if self.request.method == "GET":
            return {"land": {"url": self.url}}
        self.shows_flashes = True
        token = _landing.keep(current_app, self.request, response)
        return {"land": {"url": self.url, "cookie": token}} if token else {}


def _typed(kind: str, values: list[str]) -> object:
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
