"""Open the page on which a person would make the call, and turn it into the real request.

Apps guard in decorators, in a view's body and in its template, and the page is the one place where
all three have spoken. Flask runs it as it would for a person.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urljoin

from flask import Request, Response
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from .. import _protocol
from .._calls import errors, gate
from .._calls.call import Answered
from .._envelope import SUCCESSES, failure
from .._integrations import wtforms
from .._protocol import Envelope, FileField, Json, NextRequest, Question
from .._registry import Absent
from .._schema import Rejected
from . import flashes
from .call_input import CallInput
from .carried import unpack_input
from .exposed import Exposed
from .exposed_call import GuardedRequest
from .prepare import file_question, real_request, request_to, with_json
from .readers import html_of
from .view_call import turned_away

if TYPE_CHECKING:
    from .fill import Filled

_NO_FORM = "The site does not offer this person that form, so nothing was sent. Tell them."
_UNUSABLE = "The site's form cannot be sent for an agent, so nothing was sent. Tell the person."


class PageStep(GuardedRequest):
    is_step = True

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view, request)
        self._query = ""
        self._sent: Json = {}
        #: The fields of the forms that the view has given its templates.
        self._shown: dict[str, Any] = {}

    def before_view(self) -> ResponseReturnValue | None:
        """Make sure that this is the page of the very record that the input names."""
        view, request = self.view, self.request
        carried = unpack_input(self)
        self._sent, self._query = carried.sent, request.query_string.decode("latin-1")
        try:
            given = view.url_values(carried)
            self._real_path, self.url_values = view.paths.locate(given)
            is_own_page = unquote(view.page_url(given, carried.sent, "")) == self.path
        except Rejected:
            is_own_page = False
        if not is_own_page:
            raise Answered(failure("not_found"))
        self.path = unquote(self._real_path)

        if _protocol.DECLINED in request.headers and gate.is_surely_offered(self):
            with gate.Write(self, self._input.given) as write:
                write.withdraw_if_declined()
        return self.run_guards(self.url_values) if self._needs_guards else None

    @property
    def _needs_guards(self) -> bool:
        """Whether ``confirm`` will run in this request, and has decorators to stand behind."""
        return bool(self.view.guards and self.view.asks_on_page and self.tool.confirm)

    def pass_gate(self) -> None:
        """Our steps come after the page."""

    def after_template(self, variables: Json) -> None:
        super().after_template(variables)
        self._shown |= wtforms.fields_by_name(variables.values())

    def question(self) -> Question:
        return self._input.question(self)

    def interpret(self, response: Response, failed: Envelope | None) -> Envelope:
        try:
            envelope: Envelope = self.watch(self._go_on, response, failed)
        except Answered as answer:
            return answer.envelope
        except HTTPException as error:
            # The tool's ``confirm`` function may refuse.
            return errors.classify(self, Response(status=error.code)) or errors.broken(self)
        return envelope

    @cached_property
    def _input(self) -> CallInput:
        try:
            input = CallInput(self.view, self.url_values, self.request, self._sent)
        except Absent:
            raise Answered(failure("forbidden")) from None
        self.accept(input.echo)
        return input

    def _go_on(self, response: Response, failed: Envelope | None) -> Envelope:
        if refusal := self._refusal(response, failed):
            if refusal["status"] != "unauthenticated" and gate.is_surely_offered(self):
                given = None
                with suppress(Rejected, Answered):
                    given = self._input.given
                self._replay(given)
            return refusal
        gate.check_offered(self)
        self._replay(self._input.given)
        request, files = self._real_request(response)
        if self.view.asks_on_page:
            with gate.Write(self, self._input.given) as write:
                try:
                    write.require_approval()
                except Answered as question:
                    instructions = question.envelope.setdefault("_page", {})
                    instructions |= file_question(self.view, files)
                    raise
                request["headers"][_protocol.APPROVAL] = write.issue_approval()
        return real_request(self.view, request, files)

    def _refusal(self, response: Response, failed: Envelope | None) -> Envelope | None:
        if self.needs_sign_in and not self.crashed:
            return errors.sign_in_needed(response, failed)
        if self._needs_guards and not self.has_entered:
            return failed or turned_away(response) or failure("forbidden")
        if failed or not (refusal := turned_away(response)):
            return failed
        # A view that redirects may say why in a flash.
        stated = flashes.stated_envelope(self.flashes, self.flash_patterns)
        if stated and stated["status"] not in SUCCESSES and refusal["status"] == "forbidden":
            return refusal | stated
        return refusal

    def _replay(self, given: object) -> None:
        """An earlier try may have run, and so be the reason why the page has changed or is gone."""
        if given is not None and gate.needs_store(self.tool):
            with gate.Write(self, given) as write:
                write.claim.replay_if_taken()

    def _real_request(self, response: Response) -> tuple[NextRequest, list[FileField]]:
        view, input, carried = self.view, self._input, self.request.headers[_protocol.INPUT]
        url = f"{self._real_path}?{self._query}".removesuffix("?")
        if input.body is None or input.body.slots is None:
            request = request_to(view, view.method, url, carried)
            if view.needs_etag and (etag := response.headers.get("ETag")):
                request["headers"]["If-Match"] = etag
            return with_json(view, request, input.body, input.readings), []

        filled = self._fill(response, url)
        input.note_page(filled.fields, filled.choices)
        request = request_to(view, view.method, filled.url, carried)
        return {**request, "fields": filled.fields, "multipart": filled.multipart}, filled.files

    def _fill(self, response: Response, url: str) -> Filled:
        # These load the HTML parser, which an app with no such tool never needs.
        from .fill import fill_page
        from .page_form import FormPage, NoForm, Unusable

        input, here = self._input, urljoin(self.request.host_url, self.url)
        assert input.body is not None
        problem = "The page %r of the tool %r %s."
        try:
            if response.mimetype != "text/html":
                raise Unusable("is not HTML. Name another with 'page=', or give 'page=False'")
            page, url = FormPage(html_of(response), here), urljoin(here, url)
            return fill_page(page, url, self.options, input.body, input.given_values, self._shown)
        except NoForm as error:
            self.app.logger.info(problem, self.request.path, self.tool.name, error)
            raise Answered(failure("forbidden", _NO_FORM)) from None
        except (Unusable, ValueError) as error:
            self.app.logger.error(problem, self.request.path, self.tool.name, error)
            raise Answered(failure("failed", _UNUSABLE)) from None
