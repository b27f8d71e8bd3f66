"""A model's reply, put together from the pieces in which it is streamed, or why there is none."""

from __future__ import annotations

import json
import secrets
from typing import NoReturn

from .._protocol import Json


class ModelError(Exception):
    """The model gave no usable reply. The message is for a person, and never holds the key."""


class ContextFull(ModelError):
    """The conversation is too long for the model, so asking again will not help."""


class ReplyCutOff(ContextFull):
    """The model read the conversation, but ran out of room before it finished its reply."""


class Reply:
    """One assistant message, as it arrives.

    Fields that we do not know are kept, because APIs want them back with the next request. Gemini
    refuses a call that has lost its ``extra_content``, which holds the thought signature.
    """

    def __init__(self) -> None:
        self._text = ""
        self._other_fields: Json = {}
        self._calls: list[Json] = []
        self._calls_by_index: dict[int | None, Json] = {}

    def add(self, delta: Json) -> str:
        """Take in one chunk's ``delta``, and return the text that it adds."""
        fields = {key: value for key, value in delta.items() if value and key != "role"}
        text: str = fields.pop("content", "") + fields.pop("refusal", "")
        self._text += text
        for piece in fields.pop("tool_calls", ()):
            self._add_to_call(piece)
        for key, value in fields.items():
            if key in self._other_fields and isinstance(value, str | list):
                value = self._other_fields[key] + value
            self._other_fields[key] = value
        return text

    def message(self, tool_names: dict[str, str]) -> Json:
        """Return the whole message. ``tool_names`` maps the model's names to the page's."""
        for call in self._calls:
            # A result is matched to its call by the id, which some servers leave out.
            call.setdefault("id", f"call_{secrets.token_hex(8)}")
            function = call["function"]
            function["name"] = tool_names.get(function["name"], function["name"])
        message = {**self._other_fields, "role": "assistant", "content": self._text}
        return {**message, "tool_calls": self._calls} if self._calls else message

    def _add_to_call(self, piece: Json) -> None:
        fields = {key: value for key, value in piece.items() if value not in (None, "")}
        index, function = fields.pop("index", None), fields.pop("function", {})
        call = self._calls_by_index.get(index)
        # OpenAI and llama.cpp number the calls, and send each in pieces of which the first has the
        # name. Gemini sends each call whole, and the index does not tell its calls apart.
        is_same_id = call is not None and "id" in fields and fields["id"] == call.get("id")
        if call is None or (function.get("name") and call["function"]["name"] and not is_same_id):
            call = {"type": "function", "function": {"name": "", "arguments": ""}}
            self._calls.append(call)
            self._calls_by_index[index] = call
        call.update(fields)
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""


def arguments_of(call: Json) -> Json | None:
    """Return the input of an entry in ``tool_calls``, or ``None`` if it is not a JSON object."""
    try:
        text = call["function"]["arguments"].strip() or "{}"
        arguments = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON.")
