"""The requests of an exposed view's call that reach the app's views: its page's, and its own."""

from __future__ import annotations

from flask import Request, Response, session
from flask.typing import ResponseReturnValue

from .. import _protocol
from .._calls import errors, gate
from .._calls.call import PageChange, Stage
from .._calls.outcome import outcome_of_data
from .._calls.user import user_id
from .._definition import Definition
from .._envelope import SUCCESSES, failure
from .._integrations.flask_internals import without_flashes
from .._integrations.marshmallow import ITEMS
from .._protocol import Envelope, Json, Question
from .._schema import Rejected
from . import flashes, follow, pieces
from .call_input import CallInput
from .carried import unpack_input
from .exposed import Exposed
from .page_data import PageData
from .paging import Position
from .view_call import ViewCall

_MAY_BE_SIGN_UP = (
    "Nobody is signed in, and the site sends the person to sign in. Ask them to. If this tool needs"
    " no sign-in, it may have taken effect."
)
_NO_NEXT_PAGE = "The site gave an earlier page again, so the rest cannot be read. Tell the person."


class GuardedRequest(ViewCall):
    """A request before which ``expose_endpoint``'s decorators may run."""

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.app, view.tool, request)
        self.view = view
        self.options = view.options
        self.flash_patterns = view.options.flashes
        self.form_class = view.wtforms.form_class if view.wtforms else None
        # A model of a form has the names of the HTML, prefix and all.
        self.dotted_fields = view.wtforms is not None or view.body is None or view.body.is_json

    def run_guards(self, url_values: Json) -> Response | None:
        """Pass the gate behind the decorators. Give their reply, unless it is the gate's."""
        assert self.view.guards is not None
        reply = self.app.make_response(self.app.ensure_sync(self.view.guards)(**url_values))
        is_gates = self.has_entered and reply.status_code == 200 and not reply.response
        return None if is_gates else reply


class ExposedCall(GuardedRequest):
    """The real request."""

    _input: CallInput

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view, request)
        self._data = PageData(view, self.url)
        #: What the agent gave, and where it asked to read from.
        self._sent: Json = {}
        self._position = Position()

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
        view, request, body = self.view, self.request, self.view.body
        carried = unpack_input(self) if _protocol.INPUT in request.headers else None
        self._input = input = CallInput(view, self.url_values, request, carried and carried.sent)
        if carried is not None and body is not None and body.is_json:
            self._input = CallInput(view, self.url_values, request, None)
        added: Json = {}
        if carried is not None and view.paging is not None:
            added, self._position = view.paging.read(carried.paging)
        self._sent = (carried.sent if carried else self._input.echo) | added
        self.accept(self._input.echo | added)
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
        self._data.before_template(variables)

    def after_template(self, variables: Json) -> None:
        super().after_template(variables)
        self._data.after_template(variables)

    def note_reply(self, reply: Response) -> None:
        super().note_reply(reply)
        self._data.note_reply(reply)

    def read(self, response: Response) -> Envelope:
        is_declared = self._data.is_declared and response.status_code != 204
        return self._read_declared(response) if is_declared else super().read(response)

    def one_part(self, envelope: Envelope, response: Response) -> Envelope:
        paging = self.view.paging
        if paging is None or envelope["status"] not in SUCCESSES or self.input is None:
            return envelope
        page = self._position.page or self.input.get(paging.page_name or "")
        next_page = None
        if envelope["status"] in ("ok", "empty") and self.outcome is None:
            next_page = self._data.next_page(response, envelope.get("data"), page, self.url_values)
        if page is not None and next_page is not None and next_page.is_not_after(page):
            self.app.logger.error(
                "The view of %r does not take its page's number as 'page'. If it takes 'p' or"
                " 'page_number', describe that with 'query='.",
                self.tool.name,
            )
            return failure("failed", _NO_NEXT_PAGE)
        whole = Envelope(status=envelope["status"], input=self.input) | envelope
        return paging.answer(whole, self._sent, self._position, next_page, self._output_limit)

    @property
    def _output_limit(self) -> int:
        return int(self.app.config["WEBMCP_MAX_OUTPUT_CHARS"])

    def errors_in_json(self, response: Response) -> dict[str, str]:
        fields = super().errors_in_json(response)
        if not (self.has_entered and self._input.body):
            return fields
        prefix = f"{ITEMS}." if self._input.body.is_list else ""
        return {f"{prefix}{path}".removesuffix("."): text for path, text in fields.items()}

    def refusal_in_doubt(self, response: Response) -> Envelope | None:
        """Unlike Flask-Login's, an app's own guard after the gate shows only by its redirect."""
        if not self.app.config["WEBMCP_LOGIN_VIEW"] or self.view.page is not None:
            return None
        before = without_flashes(self.session_before)
        has_done_something = any(session.get(key) != value for key, value in before.items())
        stated = flashes.stated_envelope(self.flashes, self.flash_patterns)
        is_success = stated is not None and stated["status"] in SUCCESSES
        if is_success or has_done_something or user_id(self.session_before) is not None:
            return None
        refusal = errors.signed_out(response)
        return refusal and {**refusal, "error": _MAY_BE_SIGN_UP}

    def error_variable(self, response: Response) -> str | None:
        """With ``returns``, a variable that the model does not name stays on the server."""
        text = super().error_variable(response)
        is_private = text and self.options.returns and text not in self.wording_of(response)
        return None if is_private else text

    def page_change(self, response: Response, envelope: Envelope) -> PageChange:
        has_run = self.stage >= Stage.RUNNING or not self.writes
        is_success = envelope["status"] in SUCCESSES and has_run and self.early_answer is None
        is_same_page = bool(self._position.place)
        if self.options.follow and is_success and not (is_same_page or envelope.get("_page")):
            return follow.page_change(self, response, self.options)
        return super().page_change(response, envelope)

    def _read_declared(self, response: Response) -> Envelope:
        """The envelope whose data is what ``returns`` or ``text`` declares, and nothing else."""
        if self.writes:
            is_in_doubt = super().read(response)["status"] == "submitted"
        else:
            # A page that the view did not make may be a guard's as well as a cache's.
            is_not_views = self.stage < Stage.RUNNING and not response.is_json
            is_in_doubt = (
                is_not_views or response.status_code == 202 or self.may_be_refusal(response)
            )
        # Text is read only as far as this answer can reach. What a write gives is cut at the limit.
        length = sum(self._position.place[:1]) + pieces.MAX_SHIFT + self._output_limit + 1
        try:
            data = self._data.read(response, self.wording_of(response), length)
        except Exception as error:
            self.app.logger.error(
                "The reply of %r does not fit the tool: %r", self.tool.name, error
            )
            # A view that refuses often renders another page, which need not fit.
            return self.submitted(response, None) if is_in_doubt else errors.broken(self)
        if self._data.is_withheld(data):
            return self.submitted(response, None)
        if is_in_doubt:
            return self.submitted(response, data)
        envelope = outcome_of_data(data, self.tool)
        return envelope | {"message": self._data.note} if self._data.note else envelope
