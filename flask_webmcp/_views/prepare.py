"""Begin a call of an exposed view: check its input, and tell the runtime which request comes next.

A call begins at our own route, which knows none of the view's guards and none of what its blueprint
loads. ``when`` and a WTForms form may need that. Unless the call has a page to open, they are left
to one more request, to the view's URL, which ends before the view.
"""

from __future__ import annotations

import json
from contextlib import suppress
from typing import NoReturn
from urllib.parse import urlencode

from flask import Request, Response

from .. import _protocol
from .._calls import errors, gate
from .._calls.call import Answered, Call
from .._envelope import failure, step
from .._integrations import flask_babel, flask_wtf, htmx
from .._integrations.marshmallow import ITEMS
from .._protocol import Envelope, FileField, Instructions, Json, NextRequest
from .._registry import Absent
from .._schema import Reading, Rejected
from .carried import Carried, pack_input, unpack_input
from .exposed import Exposed
from .parts import Shape, given_only, read_parts
from .view_call import turned_away


class Preparation(Call):
    is_step = True

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.app, view.tool, request)
        self.view = view
        self._is_at_view = request.endpoint == view.endpoint

    def before_view(self) -> NoReturn:
        view = self.view
        is_offered = gate.is_surely_offered(self)
        if not self._is_at_view:
            carried = self._first_input()
        elif is_offered:
            carried = unpack_input(self)
        else:
            raise Answered(failure("forbidden", gate.HIDDEN))

        try:
            url_values = view.url_values(carried)
            path = view.paths.locate(url_values)[0]
            # The query's defaults are part of the definition.
            query = view.query_string(carried) if is_offered else ""
            has_page = is_offered and view.page is not None
            page_url = view.page_url(url_values, carried.sent, query) if has_page else ""
        except Rejected as rejected:
            self._reject(carried.sent | carried.paging, rejected, is_offered)
        url = f"{path}?{query}" if query else path
        if not is_offered or (view.wtforms and view.page is None and not self._is_at_view):
            raise Answered(self._step("prepare", view.method, url, carried, is_offered))
        if view.page is None:
            raise Answered(self._real_request(url, url_values, carried))
        if view.wtforms is None:
            self._read(url_values, carried.sent, *view.shapes())
        raise Answered(self._step("page", "GET", page_url, carried, True))

    def interpret(self, response: Response, failed: Envelope | None) -> Envelope:
        return failed or turned_away(response) or errors.broken(self)

    def _first_input(self) -> Carried:
        sent, paging = gate.read_json(self.request), self.view.paging
        added = {name: sent.pop(name) for name in paging.names if name in sent} if paging else {}
        return Carried(sent, self.request.args.to_dict(), added)

    def _step(
        self, name: str, method: str, url: str, carried: Carried, is_offered: bool
    ) -> Envelope:
        request = request_to(self.view, method, url, pack_input(self, carried))
        if not is_offered:
            # The app's own headers are part of the tool, which this person may not be offered.
            for header in self.view.options.headers:
                del request["headers"][header]
        elif name == "page" and self.view.options.page:
            # Asked as by htmx, many pages give only their list, and not the form beside it.
            request["headers"] = htmx.without_own_headers(request["headers"])
        request["headers"][_protocol.STEP] = name
        return step({"request": {**request, "is_real": False}})

    def _real_request(self, url: str, url_values: Json, carried: Carried) -> Envelope:
        view = self.view
        try:
            query, body = view.shapes(with_token=True)
        except Absent:
            raise Answered(failure("forbidden")) from None
        readings = self._read(url_values, carried.sent, query, body)
        is_needed = view.wtforms or view.paging
        request = request_to(
            view, view.method, url, pack_input(self, carried) if is_needed else None
        )
        if body is None or body.slots is None:
            return real_request(view, with_json(view, request, body, readings), [])
        pairs = body.encode(readings[-1])
        if view.method == "GET":
            request["url"] += f"{'&' if '?' in url else '?'}{urlencode(pairs)}" if pairs else ""
            return real_request(view, request, [])
        request["fields"] = [*pairs, *((file["name"], None) for file in body.files)]
        request["multipart"] = bool(body.files)
        return real_request(view, request, body.files)

    def _read(self, url_values: Json, sent: Json, *shapes: Shape | None) -> list[Reading]:
        view = self.view
        parts = list(filter(None, shapes))
        known = [*view.url_names, *(view.paging.names if view.paging else ())]
        readings = read_parts(sent, parts, known, not view.options.edit)
        self.accept(view.paths.echo(url_values) | view.echo_of(readings))
        return readings

    def _reject(self, sent: Json, rejected: Rejected, is_offered: bool) -> NoReturn:
        """With no URL there are no guards to ask, so say no more than the tool's schema does."""
        if not is_offered:
            raise Answered(failure("invalid_input"))
        try:
            with suppress(Absent):
                self.view.check_input(sent)
        except Rejected as others:
            raise Rejected(rejected.fields | others.fields) from None
        raise rejected


def request_to(view: Exposed, method: str, url: str, input: str | None) -> NextRequest:
    """A request of the view's call, with no body yet. ``input`` is the header that carries that."""
    headers = {**view.options.headers, _protocol.TOOL: view.tool.name}
    if input:
        headers[_protocol.INPUT] = input
    if method != "GET" and (csrf_header := flask_wtf.header_name(view.app)):
        headers[csrf_header] = flask_wtf.token()
    return NextRequest(method=method, url=url, headers=headers, is_real=True)


def with_json(
    view: Exposed, request: NextRequest, body: Shape | None, readings: list[Reading]
) -> NextRequest:
    if body is not None:
        values, given = body.values(readings[-1]), readings[-1].given
        values = given_only(values, given) if view.method == "PATCH" else values
        request["body"] = json.dumps(values[ITEMS] if body.is_list else values, ensure_ascii=False)
        request["headers"]["Content-Type"] = "application/json"
    return request


def real_request(view: Exposed, request: NextRequest, files: list[FileField]) -> Envelope:
    return step({"request": request, **file_question(view, files)})


def file_question(view: Exposed, files: list[FileField]) -> Instructions:
    """The person is asked for files only if the form cannot be sent without."""
    if not any(file["required"] for file in files):
        return {}
    return {"files": {"files": files, "title": view.tool.heading, "locale": flask_babel.locale()}}
