"""A call that is a request to an ordinary view. Exposed views and annotated forms share this."""

from __future__ import annotations

from collections.abc import Iterator
from types import MappingProxyType
from typing import Any, cast
from urllib.parse import quote, urljoin

from flask import Flask, Request, Response
from flask.typing import ResponseReturnValue

from .._calls import errors, login
from .._calls.call import Answered, Call, Stage, current_call, quotable_flashes
from .._calls.outcome import outcome_of, outcome_of_data
from .._definition import Definition
from .._envelope import APPS_KEYS, SUCCESSES, failure, invalid
from .._integrations import wtforms
from .._protocol import Envelope, Json
from .._result import Result
from .._schema import Output
from .._text import plain_text
from . import flashes, readers
from .wording import Wording, mask_removed

_ANY_DATA = Output()


def set_result(result: Result[Any] | Any) -> None:
    """Give an agent an exact answer from an ordinary view. For a person this does nothing.

    .. code-block:: python

        db.session.commit()
        set_result({"id": post.id})
        return redirect(url_for("blog.index"))

    :param result: Data or a :class:`Result`, as a tool would return.
    """
    if (call := current_call()) is None or call.is_step:
        return
    if call.envelope is not None:
        call.app.logger.error(
            "'set_result' came after %r was answered, and is ignored. Call it in the view or in an"
            " 'after_request' function.",
            call.tool.name,
        )
        return
    call.state_outcome(outcome_of(result, _ANY_DATA, call.tool))


def before_template(app: Flask, context: Json, **extra: Any) -> None:
    """Receives ``before_render_template``."""
    if isinstance(call := current_call(), ViewCall):
        call.before_template(context)


def after_template(app: Flask, context: Json, **extra: Any) -> None:
    """Receives ``template_rendered``."""
    if isinstance(call := current_call(), ViewCall):
        call.after_template(context)


def own_path(request: Request) -> str:
    return quote(request.script_root + request.path, safe="/:@!$&'()*+,;=")


def turned_away(response: Response) -> Envelope | None:
    """The failure for a redirect that came before the gate, and so is a guard's."""
    if not (location := errors.redirect_of(response)):
        return None
    elsewhere = failure("forbidden", errors.SENT_ELSEWHERE, location=location)
    return errors.signed_out(response) or elsewhere


class ViewCall(Call):
    is_view = True
    #: Whether the agent names nested fields by dotted path, and not as the HTML does.
    dotted_fields = True
    #: The tool's ``flashes``, and the WTForms class of its ``form``.
    flash_patterns: flashes.Patterns = MappingProxyType({})
    form_class: type | None = None

    def __init__(self, app: Flask, tool: Definition, request: Request) -> None:
        super().__init__(app, tool, request)
        self.has_entered = False
        #: A template's ``error`` variable, by which many views without WTForms refuse.
        self._error_variable: str | None = None
        #: The errors that a write's template lists. On a page that is read, they may be data.
        self._listed_errors: list[str] = []
        self._forms: list[Any] = []
        self._wording: tuple[Response, Wording] | None = None
        self._page_as_rendered = ""

    @property
    def url(self) -> str:
        path, query = own_path(self.request), self.request.query_string.decode("latin-1")
        return f"{path}?{query}" if query else path

    @property
    def is_body_input(self) -> bool:
        return self.request.mimetype != "multipart/form-data"  # Only a person can attach a file.

    def pass_gate(self) -> None:
        """Read the input and have the call admitted."""
        raise NotImplementedError

    def enter(self) -> None:
        """Pass the gate once. A decorator may catch its refusal, or a fault, and try again."""
        if self.early_answer is not None:
            raise Answered(self.early_answer)
        if not self.has_entered:
            self.watch(self.pass_gate)
            self.has_entered = True

    def before_view(self) -> ResponseReturnValue | None:
        self.enter()
        return None

    def has_gate_at(self, tool: Definition) -> bool:
        """Whether this call passes the gate where that tool's ``@expose`` stands."""
        return False

    def before_template(self, variables: Json) -> None:
        """Subclasses override this to change the variables before the template sees them."""

    def after_template(self, variables: Json) -> None:
        self.rendered_page = True
        if isinstance(error := variables.get("error"), str) and error and self.error is None:
            self._error_variable = plain_text(error)
        self._listed_errors = list(_errors_in(variables)) if self.writes else []
        self._forms += wtforms.forms_in(variables.values())

    def note_reply(self, reply: Response) -> None:
        if self.rendered_page:
            self._page_as_rendered = readers.html_of(reply)

    def finish_reply(self, response: Response) -> None:
        # A write may do its work while it streams. A file that is sent as it is does none.
        if readers.is_for_reading(response) or (self.writes and not response.direct_passthrough):
            readers.read_to_end(response)

    def wording_of(self, response: Response) -> Wording:
        if self._wording is None or self._wording[0] is not response:
            self._wording = response, Wording(readers.text_of(response))
        return self._wording[1]

    def redacted(self, envelope: Envelope, response: Response) -> Envelope:
        """Mask the template's values that the page showed, and that it no longer shows."""
        before = self._page_as_rendered
        if not before or before == (after := readers.html_of(response)):
            return envelope
        quoted = {key: value for key, value in envelope.items() if key in APPS_KEYS}
        return cast(Envelope, {**envelope, **mask_removed(quoted, before, after)})

    def interpret(self, response: Response, failed: Envelope | None) -> Envelope:
        if self.outcome is not None and not self.crashed:
            # A decorator may have caught a failed commit, and replied with a 5xx.
            is_undone = self.error is not None or response.status_code >= 500
            if failed is None or not is_undone or self.outcome["status"] == "empty":
                return self.outcome
            if self.may_have_written:
                return errors.broken(self)
        if self.needs_sign_in and not self.crashed:
            return errors.sign_in_needed(response, failed)
        if failed is not None and failed["status"] != "invalid_input":
            return failed
        if refusal := self._refused_input(response, is_error=failed is not None) or failed:
            return refusal

        location = errors.redirect_of(response)
        if location and (refusal := self._refusal_by_redirect(response, location)):
            return refusal
        # For htmx, a guard's redirect comes with a 2xx code.
        is_sent_on = response.status_code >= 300 or errors.signed_out(response) is not None
        envelope = Envelope(status="submitted") if is_sent_on else self.read(response)
        if envelope["status"] == "submitted" or location:
            envelope["location"] = urljoin(self.url, location) if location else self.url
        return self._with_flash_status(envelope, response)

    def read(self, response: Response) -> Envelope:
        """The envelope for a reply with a 2xx code. It is ``submitted`` if success is in doubt."""
        if (data := readers.json_of(response)) is not None:
            doubtful = self.writes and (
                self.may_be_refusal(response) or readers.reports_failure(data)
            )
        elif (data := readers.linked_data(response)) is not None:
            is_general = bool(self.flashes) or readers.describes_page(data)
            doubtful = self.may_be_refusal(response) or (self.writes and is_general)
        elif not self.writes and (data := readers.plain_data(response)) is not None:
            doubtful = self.may_be_refusal(response)
        else:
            doubtful = self.may_be_refusal(response) or response.status_code not in (201, 204)

        if doubtful or response.status_code == 202:
            return self.submitted(response, data)
        envelope = outcome_of_data(data, self.tool)
        return {**envelope, "location": response.location} if response.location else envelope

    def submitted(self, response: Response, data: Any) -> Envelope:
        message = self.error_variable(response)
        if message is None and data is None:
            message = errors.message_in(response)
        said = {"status": "submitted", "message": message, "data": data}
        return cast(Envelope, {key: v for key, v in said.items() if v not in (None, "")})

    def may_be_refusal(self, response: Response) -> bool:
        """Whether the view has shown an error, or a decorator has answered a write in its place."""
        shows_error = flashes.has_error(quotable_flashes(self, response), self.flash_patterns)
        never_ran = self.writes and self.stage < Stage.RUNNING
        return shows_error or never_ran or self.error_variable(response) is not None

    def error_variable(self, response: Response) -> str | None:
        shown = [text for text in self._listed_errors if text in self.wording_of(response)]
        texts = [self._error_variable] if self._error_variable else shown
        return " ".join(text for text in texts if self.may_quote(text, response)) or None

    def _refused_input(self, response: Response, is_error: bool) -> Envelope | None:
        """The failure that a form's errors, or those of a JSON refusal, show."""
        forms, is_certain = self._own_forms()
        if any(map(wtforms.has_csrf_error, forms)):
            return failure("forbidden", errors.CSRF_REFUSED)
        messages: dict[str, dict[str, None]] = {}
        for form in forms:
            for name, text in wtforms.errors_of(form, dotted=self.dotted_fields):
                is_meant = is_certain or text in self.wording_of(response)
                if is_meant and self.may_quote(text, response):
                    messages.setdefault(name, {})[text] = None
        fields = {name: " ".join(texts) for name, texts in messages.items()}
        if is_error and not fields:
            fields = self.errors_in_json(response)
        return invalid(fields) if fields else None

    def errors_in_json(self, response: Response) -> dict[str, str]:
        return readers.field_errors(readers.json_of(response), self.input or {})

    def _own_forms(self) -> tuple[list[Any], bool]:
        """The forms that the call may have sent, and whether it surely did.

        A view may validate each form of its page, and show the errors of only the one that came.
        """
        if not any(form.errors for form in self._forms):
            return [], False
        request = self.request
        sent = {*request.form, *request.files, *request.args, *(self.input or ())}
        return wtforms.forms_that_fit(self._forms, sent, self.form_class)

    def _refusal_by_redirect(self, response: Response, location: str) -> Envelope | None:
        if self.stage < Stage.RUNNING:
            return turned_away(response)
        # Signing up and signing out also end at the login view, but do not ask to come back.
        if self.may_have_written and not login.leads_back(location):
            return self.refusal_in_doubt(response)
        return errors.signed_out(response)

    def refusal_in_doubt(self, response: Response) -> Envelope | None:
        """The failure for a write's redirect that may be a guard's or the view's own."""
        return None

    def _with_flash_status(self, envelope: Envelope, response: Response) -> Envelope:
        """Apply what the app says of its flashes. A failure wins, and a success ends doubt."""
        stated = flashes.stated_envelope(quotable_flashes(self, response), self.flash_patterns)
        if stated is None or envelope["status"] not in SUCCESSES:
            return envelope
        if stated["status"] not in SUCCESSES:
            return (
                {**stated, "location": envelope["location"]} if "location" in envelope else stated
            )
        is_contradicted = self.may_be_refusal(response) or response.status_code == 202
        is_contradicted = is_contradicted or readers.reports_failure(envelope.get("data"))
        if envelope["status"] != "submitted" or is_contradicted:
            return envelope
        return envelope | stated


def _errors_in(variables: Json) -> Iterator[str]:
    """The texts in a list or a dict that is named like ``errors`` or ``form_errors``."""
    for name, listed in variables.items():
        if name.rpartition("_")[2] == "errors" and type(listed) in (list, dict):
            items = listed.values() if isinstance(listed, dict) else listed
            yield from (plain_text(item) for item in items if isinstance(item, str))
