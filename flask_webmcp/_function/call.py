"""One call of a function."""

from __future__ import annotations

import inspect
import re
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from flask import Request
from flask import Response as AppResponse
from werkzeug.wrappers import Response

from .._calls import gate as _gate
from .._calls.body import read_body
from .._calls.call import Call, outcome_of
from .._calls.errors import broken, turned_away
from .._envelope import Json
from .._schema import Reading, parse
from .._schema.output import Output

if TYPE_CHECKING:
    from .routes import Route


class FunctionCall(Call):
    reading: Reading

    def __init__(self, route: Route, request: Request) -> None:
        super().__init__(route.tool, request)
        self.route = route

    def to_confirm(self) -> Json:
        return self.route.signature.input.repeatable(self.reading)

    def invoke(self, url_values: Json, positional: tuple[Any, ...] = ()) -> Any:
        app, function, signature = self.route.app, self.route.function, self.route.signature
        if positional or (url_values and not signature.from_agent.isdisjoint(url_values)):
            raise TypeError(
                f"A decorator passes an argument to the tool {self.tool.name!r}, whose arguments"
                " are the agent's to give. Have it put the value in 'g', and read it from there."
            )
        if not self.may_have_written:
            self.error = None  # A decorator may be trying again.
        _gate.check_offered(self)
        self.reading = reading = signature.input.read(parse(read_body(self.request)))
        self.input = reading.echo
        arguments = signature.arguments(reading.value, self.url_values | url_values)
        _gate.admit(self, reading.given, arguments)

        value = function.function(**arguments)
        if inspect.iscoroutine(value):
            try:
                value = app.ensure_sync(_wait_for)(value)
            except BaseException:
                value.close()
                raise
        if _is_reply(value, function.output):
            return value
        self.returned = True
        self.outcome = outcome_of(value, function.output, self.tool)
        return app.response_class()

    def interpret(self, response: AppResponse, failed: Json | None) -> Json:
        if failed is not None:
            return failed
        if self.outcome is not None and response.status_code < 300:
            return self.outcome
        if not (self.returned and self.may_have_written) and (
            bounce := turned_away(self, response)
        ):
            return bounce
        self.route.app.logger.warning(
            "The tool %r was answered with an HTTP %d response, where data or a Result was"
            " expected. To cache a tool, use 'memoize' on what it calls.",
            self.tool.name,
            response.status_code,
        )
        return broken(self)


async def _wait_for(value: Awaitable[Any]) -> Any:
    return await value


def _is_reply(value: Any, output: Output) -> bool:
    """Whether a value is a view's reply, as a guard stacked below ``@tool`` gives."""
    if type(value) is tuple and len(value) in (2, 3):
        body, status = value[:2]
        is_code = isinstance(status, int) and 200 <= status < 600
        is_status = is_code or (isinstance(status, str) and re.match(r"[2-5]\d\d [A-Z]", status))
        is_pair = bool(is_status) and not isinstance(body, int | float)
        return isinstance(body, Response) or (is_pair and not output.takes_tuples)
    return isinstance(value, Response)
