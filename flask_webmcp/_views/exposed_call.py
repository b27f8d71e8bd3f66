"""The real request of a call to an exposed view."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from flask import Request, Response
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from .._calls import errors, gate
from .._calls.body import read_json
from .._calls.call import PageChange, Stage
from .._calls.outcome import outcome_of_data
from .._definition import Definition
from .._envelope import SUCCESSES, Json
from .._schema import Reading, Rejected
from . import follow, slots
from .call import ViewCall
from .edit import changes_in
from .exposed import Exposed
from .parts import Shape, given_only
from .readers import json_body, page_text, pagination


class ExposedCall(ViewCall):
    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.app, view.tool, request)
        self.view = view
        self.mark = view.mark
        self._labels: dict[str, str] = {}
        self._next_page_of_template: int | None = None

    def before_view(self) -> ResponseReturnValue | None:
        if (guards := self.view.guards) is None:
            return None if self.mark.has_gate else super().before_view()
        reply = self.app.make_response(self.app.ensure_sync(guards)(**self.request.view_args or {}))
        # The gate gives an empty reply, so any other is a guard's.
        has_passed = self.stage >= Stage.RUNNING and reply.status_code == 200 and not reply.response
        return None if has_passed else reply

    def has_gate_at(self, tool: Definition) -> bool:
        return tool is self.tool

    def pass_gate(self) -> None:
        """Read the input from the request, so that the person confirms what the view will get."""
        gate.check_offered(self)
        view = self.view
        query, body = view.shapes(sending=False)
        echo, values, given = view.paths.echo(self.url_values), dict(self.url_values), []
        for shape in filter(None, (query, body)):
            is_body = shape is body and view.method != "GET"
            reading = self._read_body(shape) if is_body else self._read_query(shape)
            is_partial = view.method == "PATCH" or (is_body and self.mark.edit)
            echo |= given_only(reading.echo, reading.given) if is_partial else reading.echo
            values = _fields_of(reading.value) | values
            given.append(reading.given)
            self._labels |= shape.labels
        self.accept(echo)
        gate.admit(self, given, self._arguments_for_confirm(values))

    def labels(self) -> Mapping[str, str]:
        return self._labels

    def before_template(self, variables: Json) -> None:
        if self.mark.returns is not None:
            self.mark.returns.keep_iterators(variables)

    def after_template(self, variables: Json) -> None:
        super().after_template(variables)
        if self._has_declared_data:
            names = self.mark.returns.names if self.mark.returns else None
            self._next_page_of_template = pagination.next_page_of_template(variables, names)

    def read(self, response: Response) -> Json:
        is_declared = self._has_declared_data and response.status_code != 204
        envelope = self._read_declared(response) if is_declared else super().read(response)
        page = self._next_page_of_template
        if response.is_json:
            page = pagination.next_page_of_json(response)
        if envelope["status"] == "ok" and page:
            note = f"This is one page of several. Ask for page {page} to see the next."
            return envelope | {"status": "partial", "message": note}
        return envelope

    @property
    def _has_declared_data(self) -> bool:
        return self.mark.returns is not None or self.mark.text is not None

    def error_variable(self, response: Response) -> str | None:
        """With ``returns``, a variable that the model does not name stays on the server."""
        text = super().error_variable(response)
        is_private = text and self.mark.returns and not page_text.shows(response, text)
        return None if is_private else text

    def page_change(self, response: Response, envelope: Json) -> PageChange:
        has_run = self.stage >= Stage.RUNNING or not self.writes
        is_success = envelope["status"] in SUCCESSES and has_run and self.early_answer is None
        if self.mark.follow and is_success and not envelope.get("_page"):
            return follow.page_change(self, response, self.mark)
        return super().page_change(response, envelope)

    def _read_query(self, shape: Shape) -> Reading:
        return shape.input.read(shape.decode(self.request.args))

    def _read_body(self, shape: Shape) -> Reading:
        request = self.request
        if shape.slots is None:
            return shape.input.read(read_json(request))
        if not request.mimetype and (self.mark.edit or shape.files):
            # An older runtime does not know how to write this body, and sends none.
            raise Rejected({"": "The page is out of date, so nothing was done. Reload it."})
        if self.mark.edit:
            changed = shape.only(changes_in(request)).slots or ()
            return shape.input.read(slots.decode(changed, request.form))
        return shape.input.read(shape.decode(request.form))

    def _read_declared(self, response: Response) -> Json:
        """The envelope whose data is what ``returns`` or ``text`` declares, and nothing else."""
        page_text.buffer(response)
        if self.writes:
            is_in_doubt = super().read(response)["status"] == "submitted"
        else:
            # A page that the view did not make may be a guard's as well as a cache's.
            is_not_views = self.stage < Stage.RUNNING and not response.is_json
            is_in_doubt = (
                is_not_views or response.status_code == 202 or self.may_be_refusal(response)
            )
        try:
            data = self._declared_data(response)
        except Exception as error:
            self.app.logger.error(
                "The reply of %r does not fit the tool: %r", self.tool.name, error
            )
            # A view that refuses often renders another page, which need not fit.
            return self.submitted(response, None) if is_in_doubt else errors.broken(self)
        return self.submitted(response, data) if is_in_doubt else outcome_of_data(data, self.tool)

    def _declared_data(self, response: Response) -> Any:
        if self.mark.returns is None:
            from .readers import markdown

            return markdown.read(page_text.html_of(response), self.mark.text or "") or None
        source = json_body.read(response) if response.is_json else self.template_variables
        if source is None:
            raise ValueError("The view gave no JSON and rendered no template. Is it cached?")
        return self.mark.returns.read(source)

    def _arguments_for_confirm(self, values: Json) -> Json:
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


def _fields_of(value: Any) -> Json:
    return dict(value) if isinstance(value, dict | BaseModel) else dict(vars(value))
