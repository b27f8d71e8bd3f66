"""The state of the call that the current request carries. Only ``Call``'s methods change it."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from enum import IntEnum
from time import perf_counter
from typing import Any, NamedTuple

from flask import Flask, Request, Response, has_request_context, session
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from .._definition import Definition
from .._envelope import invalid
from .._integrations.flask_internals import current_request, set_waiting_flashes, waiting_flashes
from .._protocol import Envelope, Instructions, Json, Question
from .._schema import Rejected
from .._text import plain_text

ENVIRON_KEY = "flask_webmcp.call"


class Stage(IntEnum):
    """How far a call has come. What a failure means follows from the stage that it interrupts."""

    ARRIVED = 0
    #: The input is valid.
    VALIDATED = 1
    #: The gate is passed, by this request or by an earlier one with the same id.
    RUNNING = 2
    #: A tool's function has returned its data.
    RETURNED = 3


class Answered(HTTPException):
    """Ends a request with this envelope, without running the app's function or view.

    It has a response, so that an extension's own error handling, such as Flask-RESTful's, lets it
    pass.
    """

    def __init__(self, envelope: Envelope) -> None:
        # No description, so that a decorator that reports ``str(error)`` gives nothing away.
        super().__init__(response=Response())
        self.envelope = envelope


class Flash(NamedTuple):
    category: str
    text: str


class PageChange(NamedTuple):
    """What the runtime is to do with the person's page."""

    instructions: Instructions
    #: Whether the person will see the call's flashes, which must then stay in the session.
    shows_flashes: bool = False


class Call:
    """One request of a call. Each kind of tool has a subclass."""

    #: Whether the app's code is an ordinary view. A view may write before it refuses, and its
    #: error handlers' messages are meant for whoever requests it.
    is_view = False
    #: Whether the developer has declared the tool on the server. If not, anyone may have marked the
    #: request, so the answer must tell no more than the app's reply does.
    is_declared = True
    #: Whether the request only prepares the call's real request.
    is_step = False

    def __init__(self, app: Flask, tool: Definition, request: Request) -> None:
        self.app = app
        self.tool = tool
        self.request = request
        self.started = perf_counter()
        self.writes = tool.effect != "read_only"
        #: The path of the call's real request.
        self.path = request.script_root + request.path
        #: The URL's variables and the session as they arrived, before the app changed them.
        self.url_values: Json = dict(request.view_args or ())
        self.session_before: Json = deepcopy(dict(session)) if self.is_view or self.writes else {}

        self.stage = Stage.ARRIVED
        #: The validated input, with secrets masked.
        self.input: Json | None = None
        #: The tag of the user for whom a write reached the gate.
        self.user: str | None = None
        #: The extension's own answer, given instead of running the app's code.
        self.early_answer: Envelope | None = None
        #: The answer that the app stated. It stands unless something fails afterwards.
        self.outcome: Envelope | None = None
        #: The exception that decides the answer, and whether no error handler took it.
        self.error: Exception | None = None
        self.crashed = False
        #: Whether Flask-Login has turned the person away.
        self.needs_sign_in = False
        self.flashes: list[Flash] = []
        #: Whether a view rendered a template, which may have used up the waiting flashes.
        self.rendered_page = False
        #: The final answer, and the HTTP status code that it is sent with.
        self.envelope: Envelope | None = None
        self.code: int | None = None
        self._when_answered: list[Callable[[], None]] = []

    @property
    def may_have_written(self) -> bool:
        return self.writes and self.stage >= Stage.RUNNING

    def advance(self, stage: Stage) -> None:
        self.stage = max(self.stage, stage)

    def accept(self, input: Json) -> None:
        self.input = input
        self.advance(Stage.VALIDATED)

    def note_user(self, tag: str) -> None:
        self.user = tag

    def state_outcome(self, outcome: Envelope) -> None:
        self.outcome = outcome

    def note_flash(self, flash: Flash) -> None:
        self.flashes.append(flash)

    def note_sign_in_needed(self) -> None:
        self.needs_sign_in = True

    def note_error(self, error: Exception) -> None:
        """Once a write may have begun, the first exception decides: a decorator may replace it."""
        if isinstance(error, Answered):
            self.early_answer = error.envelope
        elif self.error is None or not self.may_have_written:
            self.error = error

    def note_crash(self, error: Exception) -> None:
        self.error, self.crashed = error, True

    def watch(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a function, and note its exception before the app's decorators can swallow it."""
        if not self.may_have_written:
            self.error = None  # A decorator may be trying again.
        try:
            return function(*args, **kwargs)
        except Rejected as rejected:
            self.note_error(answer := Answered(invalid(rejected.fields)))
            raise answer from None
        except Exception as error:
            self.note_error(error)
            raise

    def when_answered(self, callback: Callable[[], None]) -> None:
        """Run ``callback`` once the ``after_request`` functions are done."""
        self._when_answered.append(callback)

    def close(self, envelope: Envelope, code: int) -> None:
        self.envelope, self.code = envelope, code
        for callback in self._when_answered:
            callback()

    # Subclasses override the rest.

    def before_view(self) -> ResponseReturnValue | None:
        """Runs after the ``before_request`` functions. ``None`` lets Flask go on to the view."""
        return None

    @property
    def is_body_input(self) -> bool:
        """Whether our limit on input applies to the body. If not, the app's own limit does."""
        return True

    def question(self) -> Question | None:
        """What the person is to confirm. ``None`` if an earlier request has asked them."""
        raise NotImplementedError

    def interpret(self, response: Response, failed: Envelope | None) -> Envelope:
        """The envelope for the app's reply. ``failed`` is what its exception or code shows."""
        raise NotImplementedError

    def page_change(self, response: Response, envelope: Envelope) -> PageChange:
        return PageChange(envelope.get("_page", {}))

    def note_reply(self, reply: Response) -> None:
        """See a view's reply before the ``after_request`` functions can change it."""

    def finish_reply(self, response: Response) -> None:
        """Run the reply that those functions have left, if it is streamed."""

    def redacted(self, envelope: Envelope, response: Response) -> Envelope:
        """The envelope without what those functions have taken out of the reply."""
        return envelope

    def one_part(self, envelope: Envelope, response: Response) -> Envelope:
        """The envelope with the part of its data that was asked for, and the way to the rest."""
        return envelope

    def may_quote(self, text: str, response: Response) -> bool:
        """Whether the agent may read this message of the app's."""
        return True


def current_call() -> Call | None:
    if not has_request_context():
        return None
    call: Call | None = current_request().environ.get(ENVIRON_KEY)
    return call


def note_flash(app: Flask, message: object, category: str, **extra: Any) -> None:
    """Receives ``message_flashed``."""
    if (call := current_call()) is not None:
        call.note_flash(Flash(category, plain_text(message)))


def quotable_flashes(call: Call, response: Response) -> list[Flash]:
    """The flashes that the agent may read. None that holds an exception's text is among them."""
    error_text = "" if isinstance(call.error, HTTPException | None) else str(call.error)
    return [
        flash
        for flash in call.flashes
        if not (error_text and error_text in flash.text) and call.may_quote(flash.text, response)
    ]


def withdraw_flashes(call: Call) -> None:
    """Leave the person only the flashes that were waiting for them before the call."""
    if call.rendered_page:
        set_waiting_flashes(waiting_flashes(call.session_before))
    elif call.flashes:
        set_waiting_flashes(waiting_flashes()[: -len(call.flashes)])
