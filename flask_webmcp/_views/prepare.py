"""Validate the input of an exposed view, and tell the runtime what a browser would send.

A call begins at our own route, which turns the URL variables into the view's URL. That route knows
none of the view's guards. So whatever must wait for them, be it ``when``, a WTForms form or a
refusal of the input, is done in one more request, to the view's URL. The view's body never runs.
"""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, NoReturn
from urllib.parse import quote, unquote, urlencode, urlsplit

from flask import Request, Response
from werkzeug.exceptions import HTTPException
from werkzeug.routing import RequestRedirect

from .. import _wire
from .._calls import errors, gate
from .._calls.body import read_json
from .._calls.call import Answered, Call
from .._envelope import Json, failure, step
from .._registry import Absent
from .._schema import Rejected, parse
from .call import own_path, turned_away
from .encode import request_for
from .exposed import Exposed
from .parts import read_parts

#: A longer input is not put into a header, as servers commonly refuse one of 8 KB.
_MAX_HEADER = 7000


class _Step(Call):
    is_step = True

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.app, view.tool, request)
        self.view = view

    def is_surely_offered(self) -> bool:
        try:
            return gate.is_offered(self.app, self.tool)
        except Exception:
            return False  # ``when`` needs what the view's guards load or check.

    def send(self, url: str, url_values: Json, sent: Json) -> NoReturn:
        """Answer with the real request. The runtime keeps the input, should it not get that far."""
        request, echo = request_for(self.view, url, sent)
        self.accept(self.view.paths.echo(url_values) | echo)
        raise Answered(step(send=request))

    def interpret(self, response: Response, failed: Json | None) -> Json:
        return failed or turned_away(response) or errors.broken(self)


class Preparation(_Step):
    """The request to our own route."""

    def before_view(self) -> NoReturn:
        view, sent = self.view, read_json(self.request)
        try:
            url, url_values = self._locate(sent)
        except Rejected as rejected:
            self._reject_without_url(sent, rejected)

        carried = json.dumps(sent, ensure_ascii=False)
        if view.wtforms is None and view.tool.when is None:
            try:
                self.send(url, url_values, sent)
            except Rejected:
                if view.method == "GET" and len(quote(carried)) > _MAX_HEADER:
                    raise

        headers = {_wire.TOOL: self.tool.name, _wire.STEP: "prepare"}
        if self.is_surely_offered():
            headers |= view.mark.headers
        request = {"url": url + self._query(sent), "method": view.method, "headers": headers}
        if view.method == "GET":
            headers[_wire.INPUT] = quote(carried)
        else:
            headers["Content-Type"] = "application/json"
            request["body"] = carried
        raise Answered(step(next=request))

    def _locate(self, sent: Json) -> tuple[str, Json]:
        """The view's URL and its variables, once it is certain to lead to the view."""
        view, root = self.view, quote(self.request.script_root)
        values = view.paths.page_input.read(self.request.args.to_dict()).value
        values |= read_parts(sent, [view.paths.input], also_known=sent)[0].value
        path = view.paths.build(values)
        adapter: Any = self.app.create_url_adapter(self.request)
        for _attempt in range(2):
            try:
                if adapter.match(unquote(path), view.method)[0] == view.endpoint:
                    return root + path, values
            except RequestRedirect as redirect:
                path = urlsplit(redirect.new_url).path.removeprefix(root)
            except HTTPException as error:
                # An app's own converter may refuse a value in its own words.
                if error.description != type(error).description:
                    raise
        raise view.paths.misfit(values)

    def _reject_without_url(self, sent: Json, rejected: Rejected) -> NoReturn:
        """With no URL there are no guards to ask, so say no more than the tool's schema does."""
        if not self.is_surely_offered():
            raise Answered(failure("invalid_input"))
        try:
            self.view.check_input(sent)
        except Rejected as others:
            raise Rejected(rejected.fields | others.fields) from None
        except Absent:
            pass
        raise rejected

    def _query(self, sent: Json) -> str:
        """The query string, which guards and form functions may read, if it is valid and public."""
        if self.view.query is not None and self.is_surely_offered():
            shape = self.view.query.shape(sending=True)
            with suppress(Rejected):
                pairs = shape.encode(read_parts(sent, [shape.input], also_known=sent)[0])
                return f"?{urlencode(pairs)}" if pairs else ""
        return ""


class GuardedPreparation(_Step):
    """The request to the view's URL. It stops after the ``before_request`` functions."""

    def before_view(self) -> NoReturn:
        if not self.is_surely_offered():
            raise Answered(failure("forbidden"))
        gate.check_offered(self)
        carried = self.request.headers.get(_wire.INPUT)
        sent = read_json(self.request) if carried is None else parse(unquote(carried).encode())
        self.send(own_path(self.request), self.url_values, sent)
