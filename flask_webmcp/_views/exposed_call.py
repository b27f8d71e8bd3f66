"""The requests of an exposed view's call that reach the app's views: its page's, and its own."""

from __future__ import annotations

from typing import Any

from flask import Request, Response
from flask.typing import ResponseReturnValue

from .. import _protocol
from .._calls import errors, gate
from .._calls.call import PageChange, Stage, current_call
from .._calls.outcome import outcome_of_data
from .._definition import Definition
from .._envelope import SUCCESSES
from .._protocol import Envelope, Json, Question
from .._schema import Rejected
from . import follow, readers
from .call_input import CallInput
from .carried import unpack_input
from .exposed import Exposed
from .view_call import ViewCall


def note_output(text: str) -> None:
    if isinstance(call := current_call(), ExposedCall):
        call.last_output = text


class GuardedRequest(ViewCall):
    """A request before which ``expose_endpoint``'s decorators may run."""

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.app, view.tool, request)
        self.view = view
        self.options = view.options

    def run_guards(self, url_values: Json) -> Response | None:
        """Pass the gate behind the decorators. Give their reply, unless it is the gate's."""
        assert self.view.guards is not None
        reply = self.app.make_response(self.app.ensure_sync(self.view.guards)(**url_values))
        is_gates = self.has_entered and reply.status_code == 200 and not reply.response
        return None if is_gates else reply


class ExposedCall(GuardedRequest):
    """The real request."""

    _input: CallInput
    _next_page_of_template: int | None = None
    #: What Jinja rendered last, and what the template of ``template_variables`` did.
    last_output = _template_output = ""
    #: The reply that stands in the place of that output, if they differ.
    _other_page: str | None = None

    @property
    def is_body_input(self) -> bool:
        """A form's body also holds what its page does, and the person's files."""
        return self.view.body is None or self.view.body.is_json

    def before_view(self) -> ResponseReturnValue | None:
        if self.view.guards is not None:
            return self.run_guards(self.request.view_args or {})
        return None if self.options.has_gate else super().before_view()

    def has_gate_at(self, tool: Definition) -> bool:
        return tool is self.tool

    def pass_gate(self) -> None:
        gate.check_offered(self)
        request, body = self.request, self.view.body
        carried = unpack_input(self).sent if _protocol.INPUT in request.headers else None
        self._input = input = CallInput(self.view, self.url_values, request, carried)
        if carried is not None and body is not None and body.is_json:
            self._input = CallInput(self.view, self.url_values, request, None)
        self.accept(self._input.echo)
        # The page's request knows the call by what it carried.
        gate.admit(self, input.given)

    def question(self) -> Question | None:
        if self.view.asks_on_page:
            return None
        # The guards have read the request, so ``confirm`` must not be given anything else.
        if self.tool.confirm is not None and not self._input.is_held_by(self.request):
            raise Rejected({"": "The request does not hold the call's input."})
        return self._input.question(self)

    def before_template(self, variables: Json) -> None:
        if self.options.returns is not None:
            self.options.returns.keep_iterators(variables)

    def after_template(self, variables: Json) -> None:
        super().after_template(variables)
        self._template_output, self.last_output = self.last_output, ""
        if self._has_declared_data:
            names = self.options.returns.names if self.options.returns else None
            self._next_page_of_template = readers.next_page_of_template(variables, names)

    def note_reply(self, reply: Response) -> None:
        super().note_reply(reply)
        if self.options.returns is not None and self._template_output:
            is_html = reply.mimetype == "text/html"
            text = self._page_as_rendered if is_html else readers.plain_data(reply)
            self._other_page = None if text is None or self._template_output in text else text

    def read(self, response: Response) -> Envelope:
        is_declared = self._has_declared_data and response.status_code != 204
        envelope = self._read_declared(response) if is_declared else super().read(response)
        page = self._next_page_of_template
        if response.is_json:
            page = readers.next_page_of_json(response)
        if envelope["status"] == "ok" and page:
            note = f"This is one page of several. Ask for page {page} to see the next."
            return envelope | {"status": "partial", "message": note}
        return envelope

    @property
    def _has_declared_data(self) -> bool:
        return self.options.returns is not None or self.options.text is not None

    def error_variable(self, response: Response) -> str | None:
        """With ``returns``, a variable that the model does not name stays on the server."""
        text = super().error_variable(response)
        is_private = text and self.options.returns and not readers.shows(response, text)
        return None if is_private else text

    def page_change(self, response: Response, envelope: Envelope) -> PageChange:
        has_run = self.stage >= Stage.RUNNING or not self.writes
        is_success = envelope["status"] in SUCCESSES and has_run and self.early_answer is None
        if self.options.follow and is_success and not envelope.get("_page"):
            return follow.page_change(self, response, self.options)
        return super().page_change(response, envelope)

    def _read_declared(self, response: Response) -> Envelope:
        """The envelope whose data is what ``returns`` or ``text`` declares, and nothing else."""
        readers.buffer(response)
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
        # A guard may run the view, and only then find that the person must not see its page.
        page = self._other_page
        if page is not None and readers.mask_removed(data, self._template_output, page) != data:
            return self.submitted(response, None)
        return self.submitted(response, data) if is_in_doubt else outcome_of_data(data, self.tool)

    def _declared_data(self, response: Response) -> Any:
        if self.options.returns is None:
            from .._html import markdown

            return markdown.read(readers.html_of(response), self.options.text or "") or None
        source = readers.json_of(response) if response.is_json else self.template_variables
        if source is None:
            raise ValueError("The view gave no JSON and rendered no template. Is it cached?")
        return self.options.returns.read(source)
