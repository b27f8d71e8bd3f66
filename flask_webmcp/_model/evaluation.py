"""Give a model one case and a page's tools, and judge its calls. No tool is run."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from .._envelope import Json
from .._schema import Rejected
from .cases import Case, CaseError
from .chat import Model
from .errors import ReplyCutOff
from .expectation import Progress, calls_in
from .page import OpenPage
from .reply import arguments_of

_CALL_AS_TEXT = re.compile(r'"name":\s*"[^"]+",\s*"arguments":')


@dataclass
class Outcome:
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


def run_case(case: Case, model: Model, page: OpenPage) -> Outcome:
    """Raise :exc:`ModelError` if the endpoint fails, since that says nothing about the tools."""
    outcome = Outcome(case)
    try:
        _converse(outcome, model, page)
    except (_Failed, ReplyCutOff) as failure:
        outcome.failure = str(failure)
    return outcome


def _converse(outcome: Outcome, model: Model, page: OpenPage) -> None:
    about_page = {"title": page.title, "url": page.url}
    conversation = [
        {**message, "page": about_page} if message["role"] == "user" else message
        for message in outcome.case.conversation
    ]
    progress = Progress(outcome.case.steps)
    # Each round uses up an expected call or ends the case, so the loop is bounded.
    while True:
        *_, reply = model.stream(conversation, list(page.tools.values()), today=page.today)
        assert isinstance(reply, dict)
        conversation.append(reply)
        calls = reply.get("tool_calls", [])
        outcome.text = reply["content"]
        outcome.calls += map(_as_reported, calls)
        # Such a reply would otherwise pass a case that expects no call.
        if not calls and _CALL_AS_TEXT.search(outcome.text):
            raise _Failed("The model wrote a call as text. Check its server's chat template.")

        has_result_to_read = False
        for call in calls:
            name = call["function"]["name"]
            step = progress.advance(name, _checked_arguments(call, page))
            if step is None:
                raise _Failed(f"The call of {name} is not an expected one.")
            has_result_to_read |= step.mock_output is not None
            result = step.mock_output or "{}"
            conversation.append({"role": "tool", "tool_call_id": call["id"], "content": result})

        if progress.is_complete and not has_result_to_read:
            return
        if not calls:
            raise _Failed("The model left out an expected call.")


def _checked_arguments(call: Json, page: OpenPage) -> Json:
    name, arguments = call["function"]["name"], arguments_of(call)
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


def _as_reported(call: Json) -> Json:
    arguments = arguments_of(call)
    return {
        "functionName": call["function"]["name"],
        "arguments": call["function"]["arguments"] if arguments is None else arguments,
    }
