"""The two requests of a call to an exposed view."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn
from urllib.parse import quote, unquote, urlencode, urlsplit

from flask import Flask, Request, Response, abort
from pydantic import BaseModel
from werkzeug.exceptions import HTTPException
from werkzeug.routing import RequestRedirect, Rule

from .. import _wire
from .._calls import gate as _gate
from .._calls.body import read_body
from .._calls.call import Answered, Call
from .._calls.errors import broken, turned_away
from .._calls.wrappers import wrap_innermost
from .._envelope import Json
from .._page import routes as _routes
from .._registry import Registry
from .._schema import Input, Reading, Rejected, parse, refuse_unknown
from .call import ViewCall
from .exposed import Exposed, find_exposed
from .parts import Shape


def set_up(app: Flask, registry: Registry) -> None:
    def start(request: Request) -> Call | None:
        for view in registry.by_name.get(request.headers.get(_wire.TOOL, ""), ()):
            if isinstance(view, Exposed) and view.endpoint == (request.view_args or {})["view"]:
                return _Preparation(view, request)
        return None

    # The dispatcher answers this route, through ``start``.
    _routes.add_route(
        app, "/views/<path:view>", "prepare", lambda **_: abort(404), methods=["POST"]
    )
    registry.starters["webmcp.prepare"] = start
    registry.finders.append(partial(find_exposed, make_call=_ExposedCall))


class _Preparation(Call):
    """Validates the input, and tells the runtime what to send to the real URL."""

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.tool, request)
        self.view = view

    def run(self, dispatch: Callable[[], Any]) -> Any:
        view, sent = self.view, parse(read_body(self.request))
        problems: dict[str, str] = {}
        path = _read(view.paths.input, sent, problems)
        target = None if path is None else self._match(path.value)
        if target and (view.has_wtforms or view.tool.when):
            if (refusal := self._enter_blueprints(*target[1:])) is not None:
                return refusal
            _gate.check_offered(self)
        prepare = partial(self._prepare, sent, problems, path, target[0] if target else None)
        if target and target[2] and view.has_factory:
            return self._beneath_decorators(prepare)
        return prepare()

    def _beneath_decorators(self, prepare: Callable[[], NoReturn]) -> Any:
        """A factory may load the record that the URL names, so the view's guards come first."""

        def instead(*args: Any, **kwargs: Any) -> NoReturn:
            with self.noting():
                prepare()

        app, request, method = self.view.app, self.request, self.view.method
        request.method = method
        guarded = wrap_innermost(app.view_functions[self.view.endpoint], method, lambda _: instead)
        return app.ensure_sync(guarded)(**(request.view_args or {}))

    def _prepare(
        self, sent: Json, problems: dict[str, str], path: Reading | None, url: str | None
    ) -> NoReturn:
        view = self.view
        query, body = view.shapes(sending=True)
        shapes = [shape for shape in (query, body) if shape]
        readings = [_read(shape.input, sent, problems) for shape in shapes]
        schemas = [view.paths.input.schema, *(shape.input.schema for shape in shapes)]
        problems |= refuse_unknown(sent, [name for part in schemas for name in part["properties"]])
        if problems or path is None or url is None:
            raise Rejected(problems)
        parts = [
            (shape, reading) for shape, reading in zip(shapes, readings, strict=True) if reading
        ]
        self.input = path.echo | {name: v for _, read in parts for name, v in read.echo.items()}
        _gate.check_declined(self)
        raise Answered({"status": "submitted", "_page": {"send": self._send(url, parts, body)}})

    def interpret(self, response: Response, failed: Json | None) -> Json:
        return failed or turned_away(self, response) or broken(self)

    def _match(self, values: Json) -> tuple[str, Rule, Json]:
        """The view's path for these values, once it is certain to lead to the view."""
        view = self.view
        adapter = view.app.create_url_adapter(self.request)
        assert adapter is not None
        path = view.paths.build(values)
        for _attempt in range(2):
            try:
                rule, matched = adapter.match(unquote(path), view.method, return_rule=True)
            except RequestRedirect as redirect:
                path = urlsplit(redirect.new_url).path.removeprefix(quote(self.request.script_root))
                continue
            except HTTPException as error:
                if error.description != type(error).description:
                    raise
                break
            if rule.endpoint == view.endpoint:
                return path, rule, dict(matched)
        raise view.paths.misfit(values)

    def _enter_blueprints(self, rule: Rule, values: Json) -> Any:
        """Run the view's blueprints' preprocessors, which ``when`` and a form may count on."""
        app, request = self.view.app, self.request
        request.url_rule, request.view_args = rule, values
        for name in reversed(request.blueprints):
            for preprocess in app.url_value_preprocessors.get(name, ()):
                preprocess(request.endpoint, values)
        for name in reversed(request.blueprints):
            for before in app.before_request_funcs.get(name, ()):
                if (reply := app.ensure_sync(before)()) is not None:
                    return reply
        return None

    def _send(self, path: str, parts: list[tuple[Shape, Reading]], body: Shape | None) -> Json:
        method, headers = self.view.method, {_wire.TOOL: self.tool.name}
        send: Json = {"method": method, "headers": headers}
        query = []
        for shape, reading in parts:
            if shape is not body or method == "GET":
                query += shape.encode(reading)
            elif shape.slots is None:
                headers["Content-Type"] = "application/json"
                values = _for_method(method, shape.values(reading), reading)
                send["body"] = json.dumps(values, ensure_ascii=False)
            else:
                headers["Content-Type"] = "application/x-www-form-urlencoded"
                send["body"] = urlencode(shape.encode(reading))
        url = quote(self.request.script_root) + path
        return {**send, "url": f"{url}?{urlencode(query)}" if query else url}


class _ExposedCall(ViewCall):
    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.tool, request)
        self.view = view

    def admit(self) -> None:
        """Read the input back, so that what the person confirms is what the view will get."""
        view, request = self.view, self.request
        _gate.check_offered(self)
        query, body = view.shapes()
        readings = [query.input.read(query.decode(request.args))] if query else []
        if body is not None and body.slots is None:
            readings.append(body.input.read(parse(read_body(request))))
        elif body is not None:
            sent = request.args if view.method == "GET" else request.form
            readings.append(body.input.read(body.decode(sent)))

        self.input, values = view.paths.echo(self.url_values), dict(self.url_values)
        for reading in readings:
            self.input |= _for_method(view.method, reading.echo, reading)
            values = _fields_of(reading.value) | values
        _gate.admit(self, [reading.given for reading in readings], self._for_confirm(values))

    def _for_confirm(self, values: Json) -> Json:
        if self.tool.confirm is None:
            return {}
        parameters = inspect.signature(self.tool.confirm).parameters.values()
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            return values
        return {
            parameter.name: values.get(parameter.name)
            for parameter in parameters
            if parameter.name in values or parameter.default is parameter.empty
        }


def _read(input: Input, sent: Json, problems: dict[str, str]) -> Reading | None:
    try:
        return input.read({name: sent[name] for name in input.schema["properties"] if name in sent})
    except Rejected as rejected:
        problems |= rejected.fields
        return None


def _for_method(method: str, values: Json, reading: Reading) -> Json:
    """In a PATCH, a default would overwrite a value that the agent meant to leave alone."""
    return {key: values[key] for key in values if method != "PATCH" or key in reading.given}


def _fields_of(value: Any) -> Json:
    return dict(value) if isinstance(value, dict | BaseModel) else dict(vars(value))
