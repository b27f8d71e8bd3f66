"""Read a file of cases in the format of Google's webmcp-evals, and refuse what we cannot check."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Discriminator, Field, Tag, ValidationError
from pydantic_core import ErrorDetails

from .._assistant.conversation import Message, Question, Reply, ToolCall
from .._protocol import Json
from .expectation import COMPARISONS, JSON_TYPES, AnyOrder, ExpectedCall, Steps, is_constraint

_OPERAND_TYPES = {
    "$pattern": "string",
    "$contains": "string",
    "$type": "string",
    **dict.fromkeys(COMPARISONS, "number"),
}


class CaseError(Exception):
    """The cases cannot be run as they are written."""


@dataclass(frozen=True)
class Case:
    name: str
    #: The messages so far.
    conversation: list[Message]
    steps: Steps
    #: The case's ``expectedCall`` as it was written, for reports.
    expected: list[Json]


class _Written(BaseModel, extra="forbid", strict=True, defer_build=True):
    """A part of the file. A key that we do not know may be a check that we would not make."""


class _Text(_Written):
    type: Literal["message"] = "message"
    role: Literal["user", "model"]
    content: str = Field(pattern=r"\S")


class _EarlierCall(_Written):
    type: Literal["functioncall"]
    role: Any = None
    name: str
    arguments: Json


class _EarlierResult(_Written):
    type: Literal["functionresponse"]
    role: Any = None
    name: str
    response: Any = {}


class _Expected(_Written):
    functionName: str
    arguments: Json | None = None
    optional: bool = False
    mockOutput: Any = None


class _Ordered(_Written):
    ordered: list[_Node]


class _Unordered(_Written):
    unordered: list[_Node]


def _kind_of_node(node: Any) -> str:
    keys = node if isinstance(node, dict) else ()
    return next((key for key in ("ordered", "unordered") if key in keys), "call")


def _kind_of_message(message: Any) -> str:
    return str(message.get("type", "message")) if isinstance(message, dict) else "message"


_Node = Annotated[
    Annotated[_Ordered, Tag("ordered")]
    | Annotated[_Unordered, Tag("unordered")]
    | Annotated[_Expected, Tag("call")],
    Discriminator(_kind_of_node),
]
_Message = Annotated[
    Annotated[_Text, Tag("message")]
    | Annotated[_EarlierCall, Tag("functioncall")]
    | Annotated[_EarlierResult, Tag("functionresponse")],
    Discriminator(_kind_of_message),
]


class _Entry(_Written):
    name: str = ""
    messages: list[_Message]
    expectedCall: list[_Node] | None


def read_cases(content: bytes) -> list[Case]:
    try:
        entries = json.loads(content)
    except ValueError as error:
        raise CaseError(f"The cases are not valid JSON. {error}.") from None
    if not (isinstance(entries, list) and entries):
        raise CaseError("The file must hold a JSON array with at least one case.")
    return [_case(entry, f"Case {number}") for number, entry in enumerate(entries, 1)]


def _case(written: Any, label: str) -> Case:
    try:
        entry = _Entry.model_validate(written)
        conversation, steps = _conversation(entry.messages), _steps(entry.expectedCall or [])
        return Case(entry.name or label, conversation, steps, written["expectedCall"] or [])
    except ValidationError as error:
        fault = " ".join(map(_explain, error.errors()))
    except CaseError as error:
        fault = str(error)
    name = written.get("name") if isinstance(written, dict) else None
    raise CaseError(f"{label} ({name}): {fault}" if name else f"{label}: {fault}")


def _explain(fault: ErrorDetails) -> str:
    path = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{fault['loc'][-1]!r} is not supported, at {path}."
    message = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
    return f"{path or 'The case'}: {message}."


def _conversation(messages: list[_Message]) -> list[Message]:
    conversation: list[Message] = []
    unanswered: list[ToolCall] = []
    for number, message in enumerate(messages):
        if isinstance(message, _Text):
            kind = Question if message.role == "user" else Reply
            conversation.append(kind(text=message.content))
        elif isinstance(message, _EarlierCall):
            # Calls that follow one another were made in one reply.
            if not (number and isinstance(messages[number - 1], _EarlierCall)):
                conversation.append(reply := Reply())
            arguments = _as_text(message.arguments)
            unanswered.append(ToolCall(id=f"call_{number}", name=message.name, arguments=arguments))
            reply.calls.append(unanswered[-1])
        else:
            _add_result(message, unanswered)
    if unanswered:
        raise CaseError(f"The 'functioncall' of {unanswered[0].name!r} has no 'functionresponse'.")
    if not messages or (isinstance(last := messages[-1], _Text) and last.role == "model"):
        raise CaseError("'messages' must end with the user's message or a 'functionresponse'.")
    return conversation


def _add_result(message: _EarlierResult, unanswered: list[ToolCall]) -> None:
    name, response = message.name, message.response
    call = next((call for call in unanswered if call.name == name), None)
    if call is None:
        raise CaseError(f"The 'functionresponse' of {name!r} follows no 'functioncall'.")
    unanswered.remove(call)
    # Google's harness unwraps a result in the same way.
    if isinstance(response, dict) and response.get("result") is not None:
        response = response["result"]
    call.result = _as_text(response)


def _steps(nodes: list[_Node]) -> Steps:
    steps: list[ExpectedCall | AnyOrder] = []
    for node in nodes:
        if isinstance(node, _Ordered):
            steps += _steps(node.ordered)
        elif isinstance(node, _Unordered):
            steps.append(AnyOrder(tuple(_steps([member]) for member in node.unordered)))
        else:
            _check_constraints(node.arguments)
            result = _as_text(node.mockOutput) if "mockOutput" in node.model_fields_set else None
            steps.append(
                ExpectedCall(node.functionName, node.arguments or {}, node.optional, result)
            )
    return tuple(steps)


def _check_constraints(expected: Any) -> None:
    if is_constraint(expected):
        for name, operand in expected.items():
            _check_operator(name, operand)
    elif isinstance(expected, dict | list):
        for value in expected.values() if isinstance(expected, dict) else expected:
            _check_constraints(value)


def _check_operator(name: str, operand: Any) -> None:
    if name == "$any":
        return
    if name not in _OPERAND_TYPES:
        supported = ", ".join(_OPERAND_TYPES)
        raise CaseError(f"The operator {name!r} is not supported. Use {supported} or $any.")
    if JSON_TYPES[type(operand)] != _OPERAND_TYPES[name]:
        raise CaseError(f"{name!r} takes a {_OPERAND_TYPES[name]}, not {_as_text(operand)}.")
    if name == "$type" and operand not in JSON_TYPES.values():
        types = ", ".join(dict.fromkeys(JSON_TYPES.values()))
        raise CaseError(f"The '$type' {operand!r} is not supported. Use one of: {types}.")
    if name == "$pattern":
        try:
            re.compile(operand)
        except re.error as error:
            raise CaseError(f"Python cannot read the '$pattern' {operand!r}: {error}.") from None


def _as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
