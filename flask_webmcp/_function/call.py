"""One call of a function."""

from __future__ import annotations

import inspect
import re
from collections.abc import Awaitable, Mapping
from typing import Any

from flask import Flask, Request
from flask import Response as AppResponse
from werkzeug.wrappers import Response

from .._calls import errors, gate
from .._calls.body import read_json
from .._calls.call import Call, Stage
from .._calls.confirm import titles_in
from .._calls.outcome import outcome_of
from .._definition import Definition
from .._envelope import Json
from .._schema import Reading, Signature
from .._schema.output import Output


class FunctionCall(Call):
    _reading: Reading

    def __init__(
        self, app: Flask, tool: Definition, request: Request, signature: Signature
    ) -> None:
        super().__init__(app, tool, request)
        self._signature = signature

    def invoke(
        self, function: Any, output: Output, positional: tuple[Any, ...], url_values: Json
    ) -> Any:
        """Pass the gate and run the function. This is the body of the tool's view."""
        signature = self._signature
        if positional or not signature.from_agent.isdisjoint(url_values):
            raise TypeError(
                f"A decorator passes an argument to the tool {self.tool.name!r}, whose arguments"
                " are the agent's to give. Have it put the value in 'g', and read it from there."
            )
        gate.check_offered(self)
        self._reading = reading = signature.input.read(read_json(self.request))
        self.accept(reading.echo)
        arguments = signature.arguments(reading.value, self.url_values | url_values)
        gate.admit(self, reading.given, arguments)

        value = function(**arguments)
        if inspect.iscoroutine(value):
            try:
                value = self.app.ensure_sync(_wait_for)(value)
            except BaseException:
                value.close()
                raise
        if _is_reply(value, output):
            return value
        self.advance(Stage.RETURNED)
        self.state_outcome(outcome_of(value, output, self.tool))
        # The decorators get an empty response, which the envelope replaces later.
        return self.app.response_class(content_type="application/json")

    def input_to_confirm(self) -> Json:
        return self._signature.input.repeatable(self._reading)

    def labels(self) -> Mapping[str, str]:
        return titles_in(self._signature.input.schema)

    def interpret(self, response: AppResponse, failed: Json | None) -> Json:
        if failed is not None:
            return failed
        # A reply with a body is a decorator's own, such as its report of a failed commit.
        if self.outcome is not None and response.status_code < 300 and not response.response:
            return self.outcome
        location = errors.redirect_of(response)
        if location and not (self.stage is Stage.RETURNED and self.may_have_written):
            elsewhere = {**errors.broken(self, errors.SENT_ELSEWHERE), "location": location}
            return errors.signed_out(response) or elsewhere
        self.app.logger.warning(
            "The tool %r was answered with an HTTP %d response, where data or a Result was"
            " expected. To cache a tool, use 'memoize' on what it calls.",
            self.tool.name,
            response.status_code,
        )
        return errors.broken(self)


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
