"""Read a file of cases in the format of Google's webmcp-evals, and refuse what we cannot check."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from .._envelope import Json
from .expectation import COMPARISONS, JSON_TYPES, AnyOrder, ExpectedCall, Steps, is_constraint

_OPERAND_TYPES = {
    "$pattern": "string",
    "$contains": "string",
    "$type": "string",
    **dict.fromkeys(COMPARISONS, "number"),
}

# The keys that each kind of object may have, with the JSON types that each key takes.
_ANYTHING = ("absent", *JSON_TYPES.values())
_KEYS: dict[str, dict[str, tuple[str, ...]]] = {
    "a case": {
        "name": ("string", "absent"),
        "messages": ("array",),
        "expectedCall": ("array", "null"),
    },
    "a message": {"role": ("string",), "type": _ANYTHING, "content": ("string",)},
    "a 'functioncall'": {
        "role": _ANYTHING,
        "type": _ANYTHING,
        "name": ("string",),
        "arguments": ("object",),
    },
    "a 'functionresponse'": {
        "role": _ANYTHING,
        "type": _ANYTHING,
        "name": ("string",),
        "response": _ANYTHING,
    },
    "an ordered group": {"ordered": ("array",)},
    "an unordered group": {"unordered": ("array",)},
    "an expected call": {
        "functionName": ("string",),
        "arguments": ("object", "null", "absent"),
        "optional": ("boolean", "absent"),
        "mockOutput": _ANYTHING,
    },
}


class CaseError(Exception):
    """The cases cannot be run as they are written."""


@dataclass(frozen=True)
class Case:
    name: str
    #: The messages so far, in the form that ``Model.stream`` takes.
    conversation: list[Json]
    steps: Steps
    #: The case's ``expectedCall`` as it was written, for reports.
    expected: list[Json]


def read_cases(content: bytes) -> list[Case]:
    try:
        entries = json.loads(content)
    except ValueError as error:
        raise CaseError(f"The cases are not valid JSON. {error}.") from None
    if not (isinstance(entries, list) and entries):
        raise CaseError("The file must hold a JSON array with at least one case.")

    cases = []
    for number, entry in enumerate(entries, 1):
        try:
            cases.append(_case(entry, number))
        except CaseError as error:
            name = entry.get("name") if isinstance(entry, dict) else None
            label = f"Case {number} ({name})" if name else f"Case {number}"
            raise CaseError(f"{label}: {error}") from None
    return cases


def _case(entry: Any, number: int) -> Case:
    _check_keys(entry, "a case")
    expected = entry["expectedCall"] or []
    name = entry.get("name") or f"Case {number}"
    return Case(name, _conversation(entry["messages"]), _steps(expected), expected)


def _conversation(messages: list[Any]) -> list[Json]:
    conversation: list[Json] = []
    unanswered: list[Json] = []
    for number, message in enumerate(messages):
        kind = message.get("type", "message") if isinstance(message, dict) else "message"
        if kind == "message":
            conversation.append(_text_message(message))
        elif kind == "functioncall":
            call = _earlier_call(message, f"call_{number}")
            # Calls that follow one another were made in one reply.
            if not (conversation and "tool_calls" in conversation[-1]):
                conversation.append({"role": "assistant", "content": "", "tool_calls": []})
            conversation[-1]["tool_calls"].append(call)
            unanswered.append(call)
        elif kind == "functionresponse":
            conversation.append(_earlier_result(message, unanswered))
        else:
            raise CaseError(
                f"The message type {kind!r} is not supported."
                " Use 'message', 'functioncall' or 'functionresponse'."
            )
    if unanswered:
        name = unanswered[0]["function"]["name"]
        raise CaseError(f"The 'functioncall' of {name!r} has no 'functionresponse'.")
    if not conversation or conversation[-1]["role"] == "assistant":
        raise CaseError("'messages' must end with the user's message or a 'functionresponse'.")
    return conversation


def _text_message(message: Any) -> Json:
    _check_keys(message, "a message")
    if message["role"] not in ("user", "model"):
        raise CaseError(f"The role {message['role']!r} is not supported. Use 'user' or 'model'.")
    if not message["content"].strip():
        raise CaseError("A message's 'content' is empty.")
    role = "user" if message["role"] == "user" else "assistant"
    return {"role": role, "content": message["content"]}


def _earlier_call(message: Json, call_id: str) -> Json:
    _check_keys(message, "a 'functioncall'")
    function = {"name": message["name"], "arguments": _as_text(message["arguments"])}
    return {"id": call_id, "type": "function", "function": function}


def _earlier_result(message: Json, unanswered: list[Json]) -> Json:
    _check_keys(message, "a 'functionresponse'")
    name, response = message["name"], message.get("response", {})
    call = next((call for call in unanswered if call["function"]["name"] == name), None)
    if call is None:
        raise CaseError(f"The 'functionresponse' of {name!r} follows no 'functioncall'.")
    unanswered.remove(call)
    # Google's harness unwraps a result in the same way.
    if isinstance(response, dict) and response.get("result") is not None:
        response = response["result"]
    return {"role": "tool", "tool_call_id": call["id"], "content": _as_text(response)}


def _steps(nodes: list[Any]) -> Steps:
    steps: list[ExpectedCall | AnyOrder] = []
    for node in nodes:
        if isinstance(node, dict) and "ordered" in node:
            _check_keys(node, "an ordered group")
            steps += _steps(node["ordered"])
        elif isinstance(node, dict) and "unordered" in node:
            _check_keys(node, "an unordered group")
            steps.append(AnyOrder(tuple(_steps([member]) for member in node["unordered"])))
        else:
            steps.append(_expected_call(node))
    return tuple(steps)


def _expected_call(node: Any) -> ExpectedCall:
    if isinstance(node, dict) and "result" in node:
        raise CaseError("'result' is not supported, because no tool is run. Use ToolClient for it.")
    _check_keys(node, "an expected call")
    arguments = node.get("arguments") or {}
    _check_constraints(arguments)
    mock_output = _as_text(node["mockOutput"]) if "mockOutput" in node else None
    return ExpectedCall(node["functionName"], arguments, node.get("optional", False), mock_output)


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


def _check_keys(value: Any, what: str) -> None:
    allowed = _KEYS[what]
    if not isinstance(value, dict):
        raise CaseError(f"Write {what} as a JSON object, not as {_as_text(value)[:60]}.")
    for key in value:
        if key not in allowed:
            raise CaseError(f"{key!r} is not supported in {what}. Use: {', '.join(allowed)}.")
    for key, types in allowed.items():
        found = JSON_TYPES[type(value[key])] if key in value else "absent"
        if found not in types:
            wanted = " or ".join(name for name in types if name != "absent")
            raise CaseError(f"In {what}, {key!r} must be a JSON {wanted}.")


def _as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
