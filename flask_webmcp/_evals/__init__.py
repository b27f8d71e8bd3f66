"""Give a model one case and a page's tools, and judge its calls. No tool is run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time

from flask import request

from .._assistant.conversation import Question, ToolCall
from .._assistant.model import PATIENT_RETRIES, Arrival, Model
from .._assistant.prompt import Prompt, definitions_of, instructions_for
from .._assistant.written_calls import WrittenCalls
from .._protocol import Json
from .._registry import Placement, require_registry
from .._schema import Rejected
from .._settings import require_package
from ..testing._browser import Visit
from ..testing._visitor import Visitor
from .cases import Case, CaseError
from .expectation import Progress, calls_in


@dataclass
class Verdict:
    case: Case
    #: The model's calls, written as a case would expect them.
    calls: list[Json] = field(default_factory=list)
    #: What the model said in its last reply.
    text: str = ""
    #: Why the case failed, or ``None`` if it passed.
    failure: str | None = None


class _Failed(Exception):
    pass


def require_expected_tools(cases: Iterable[Case], page: OpenPage) -> None:
    """A case that expects a tool which the page lacks would only measure that mistake."""
    for case in cases:
        for call in calls_in(case.steps):
            if call.name not in page.tools:
                raise CaseError(
                    f"The case {case.name!r} expects the tool {call.name!r}, but the page has only:"
                    f" {', '.join(page.tools)}. Correct the name, or choose a page with --page."
                )


def run_case(case: Case, model: Model, page: OpenPage) -> Verdict:
    """Raise :exc:`ModelError` if the endpoint fails, since that says nothing about the tools."""
    verdict = Verdict(case)
    try:
        _converse(verdict, model, page)
    except _Failed as failure:
        verdict.failure = str(failure)
    return verdict


def _converse(verdict: Verdict, model: Model, page: OpenPage) -> None:
    today = page.today or date.today()
    about_page = {"title": page.title, "url": page.url, "today": today}
    conversation = [
        message.model_copy(update=about_page) if isinstance(message, Question) else message
        for message in verdict.case.conversation
    ]
    instructions, tools = instructions_for(page.app, today), definitions_of(page.tools.values())
    progress = Progress(verdict.case.steps)
    # Each round uses up an expected call or ends the case, so the loop is bounded.
    while True:
        prompt = Prompt(instructions, conversation, tools)
        reply = model.ask(prompt, Arrival(), retries=PATIENT_RETRIES).result()
        conversation.append(reply)
        calls = reply.calls
        verdict.text = reply.text
        verdict.calls += map(_as_reported, calls)
        if reply.is_cut_off:
            raise _Failed(
                "The model's reply was cut off, as it is too long or its context is full."
            )
        # Such a reply would otherwise pass a case that expects no call.
        if not calls and WrittenCalls(tools).are_in(reply.text):
            raise _Failed("The model wrote a call as text. Check its server's chat template.")

        has_result_to_read = False
        for call in calls:
            step = progress.advance(call.name, _checked_arguments(call, page))
            if step is None:
                raise _Failed(f"The call of {call.name} is not an expected one.")
            has_result_to_read |= step.mock_output is not None
            call.result = step.mock_output or "{}"

        if progress.is_complete and not has_result_to_read:
            return
        if not calls:
            raise _Failed("The model left out an expected call.")


def _checked_arguments(call: ToolCall, page: OpenPage) -> Json:
    name, arguments = call.name, call.input
    if name not in page.tools:
        raise _Failed(f"The page has no tool {name}.")
    if arguments is None:
        raise _Failed(f"The arguments for {name} are not a JSON object.")
    try:
        page.check_input(name, arguments)
    except Rejected as rejected:
        faults = " ".join(f"{path}: {message}" for path, message in rejected.fields.items())
        raise _Failed(f"{name} would refuse this input. {faults}") from None
    return arguments


def _as_reported(call: ToolCall) -> Json:
    arguments = call.arguments if call.input is None else call.input
    return {"functionName": call.name, "arguments": arguments}


class OpenPage:
    """The page at a path, as the visitor gets it, today or on a given day."""

    def __init__(self, visitor: Visitor, path: str, today: date | None) -> None:
        self.app = visitor.app
        self._visitor = visitor
        self.today = today
        # A context of its own keeps the request's ``g`` out of the command's.
        with clock_set_to(today), self.app.app_context():
            visit = Visit(visitor.client(), path)
        _require_tools(visit, path)
        self._html = visit.html
        self.url = visit.url
        self.tools = dict(sorted(visit.tools.items()))
        self.title = visit.title

    def check_input(self, name: str, arguments: Json) -> None:
        """Raise :exc:`Rejected` if the tool's validation would. The tool itself does not run."""
        if "form" in self.tools[name]:
            from ..testing._filling import request_for

            request_for(self._html, self.url, name, arguments)
            return
        with clock_set_to(self.today), self._visitor.on_page(self.url):
            self._placement(name).check_input(arguments)

    def _placement(self, name: str) -> Placement:
        """Blueprints may each have a tool of this name, and a page offers its own blueprint's."""
        placements = require_registry(self.app).by_name[name]
        return max(placements, key=lambda placement: placement.blueprint in request.blueprints)


def _require_tools(visit: Visit, path: str) -> None:
    response = visit.response
    asked_for = response.history[0].request if response.history else response.request
    if response.status_code >= 400:
        raise CaseError(f"The page {path} is answered with {response.status}.")
    if not visit.tools:
        raise CaseError(
            f"The page {path} has no tools. Choose a page with --page, or run 'flask webmcp check'."
        )
    if asked_for.path.rstrip("/") != response.request.path.rstrip("/"):
        raise CaseError(
            f"The page {path} redirects a visitor to {response.request.path}. If that is the page"
            " to test, name it with --page. To sign in, give --user or --cookie."
        )


@contextmanager
def clock_set_to(day: date | None) -> Iterator[None]:
    """Make it noon on that day, or leave the clock alone if there is none.

    Otherwise a validator that refuses past dates would fail every case once its dates had gone by.
    """
    if day is None:
        yield
        return
    require_package("time-machine", "--today", CaseError)
    import time_machine

    with time_machine.travel(datetime.combine(day, time(12)).timestamp()):
        yield
