"""What is known about the call that the current request carries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from blinker import Namespace
from flask import Request, Response, has_request_context, render_template, request

from .._definition import Definition
from .._envelope import Json, invalid
from .._result import Result
from .._schema import Rejected
from .._schema.output import Output

KEY = "flask_webmcp.call"

tool_called = Namespace().signal(
    "webmcp-tool-called",
    doc="""Sent by the app after each call, with ``name``, ``effect``, ``status``, ``input``
    (secrets masked, ``None`` before validation passed) and ``duration`` in seconds.""",
)


class Answered(Exception):
    """Ends a call with this envelope, before the app's own code has run."""

    def __init__(self, envelope: Json) -> None:
        # No arguments, so that a guard that reports ``str(error)`` gives nothing away.
        super().__init__()
        self.envelope = envelope


@dataclass(eq=False)
class Call:
    """One call, from the request's arrival to its envelope. Each kind of tool has a subclass."""

    tool: Definition
    request: Request
    started: float = field(default_factory=perf_counter)
    #: The URL's variables and the session as they arrived, before the app changed them.
    url_values: Json = field(default_factory=dict)
    session: Json | None = None
    #: The masked input, once it is valid.
    input: Json | None = None

    #: Whether the app's function was entered, and whether it came back with an answer.
    began: bool = False
    returned: bool = False
    #: Whether an earlier request claimed this call, and so may have run it.
    repeated: bool = False
    #: The extension's own refusal, which nothing overrides.
    verdict: Json | None = None
    #: What the app's function answered. It stands unless something fails afterwards.
    outcome: Json | None = None
    #: The exception that decides the answer, and whether no error handler took it.
    error: Exception | None = None
    crashed: bool = False
    flashes: list[str] = field(default_factory=list)
    flashed_error: bool = False
    #: Whether a view rendered a page, which takes the flashes that were waiting for the person.
    rendered: bool = False
    #: Whether the person is about to see the page that shows them, so that they must stay.
    shows_flashes: bool = False

    #: What is left to write to the store, once the envelope is final.
    endings: tuple[Callable[[Json], None], ...] = ()
    #: The session as the app's function left it, before any ``after_request`` function.
    session_left: Json | None = None

    #: Whether the app's code is an ordinary view. That may render a page, may write before it
    #: refuses, and has error handlers whose words are meant for its callers.
    is_view = False

    @property
    def may_have_written(self) -> bool:
        return (self.began or self.repeated) and self.tool.effect != "read_only"

    def note(self, error: Exception) -> None:
        if isinstance(error, Answered):
            self.verdict = error.envelope
        elif isinstance(error, Rejected):
            self.verdict = invalid(error.fields)
        elif self.error is None or not self.may_have_written:
            self.error = error

    @contextmanager
    def noting(self) -> Iterator[None]:
        """See an exception before the app's decorators do, since they may swallow or replace it."""
        try:
            yield
        except Exception as error:
            self.note(error)
            raise

    def to_confirm(self) -> Json:
        """The input for the default confirmation text."""
        return self.input or {}

    def run(self, dispatch: Callable[[], Any]) -> Any:
        """Run the view, once the app's ``before_request`` functions have let the request by."""
        return dispatch()

    def interpret(self, response: Response, failed: Json | None) -> Json:
        """The envelope for the app's reply, given the failure that its code or exception shows."""
        raise NotImplementedError

    def deliver(self, response: Response, envelope: Json) -> Json:
        """A last look at the app's reply, before the envelope takes its place."""
        return envelope


def current_call() -> Call | None:
    call: Call | None = request.environ.get(KEY) if has_request_context() else None
    return call


def outcome_of(value: Any, output: Output, tool: Definition) -> Json:
    """The envelope for what a function returned."""
    if isinstance(value, Result):
        return _outcome_of_result(value, output, tool)
    data = None if value is None else output.dump(value)
    if data is not None and data != []:
        return {"status": "ok", "data": data}
    return {"status": "ok" if data is None and tool.effect != "read_only" else "empty"}


def _outcome_of_result(result: Result[Any], output: Output, tool: Definition) -> Json:
    envelope = outcome_of(result.data, output, tool)
    if result._status != "ok":
        envelope["status"] = result._status
    if result.message:
        envelope["message"] = str(result.message)

    page: Json = {}
    if result.show:
        page["show"] = [
            [part.selector, render_template(part.template, **part.context)] for part in result.show
        ]
    if result.url:
        page["url"] = result.url
    if result.navigate:
        page["navigate"] = result.navigate
    if page:
        envelope["_page"] = page
    return envelope
