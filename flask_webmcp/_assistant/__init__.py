"""The model that an app's settings name, and one turn of a conversation with it."""

from __future__ import annotations

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date

from flask import Flask

from .._protocol import Json
from .._settings import require_package
from .prompt import api_name, request_messages, request_tool
from .reply import ModelError, Reply, ReplyCutOff


@dataclass(frozen=True)
class Model:
    name: str
    url: str
    key: str = field(repr=False)

    @classmethod
    def from_app(cls, app: Flask) -> Model:
        """Read the settings, or raise :exc:`ModelError` to say what is missing."""
        name, url, key = (
            # from_prefixed_env() turns a key made of digits into a number.
            str(app.config[setting] or "").strip()
            for setting in ("WEBMCP_MODEL", "WEBMCP_MODEL_URL", "WEBMCP_MODEL_KEY")
        )
        if not name:
            raise ModelError(
                "No model is set. Set 'WEBMCP_MODEL' to a model's name, and 'WEBMCP_MODEL_URL' to"
                " the base URL of its OpenAI-compatible API."
            )
        if not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
            raise ModelError(
                "Set 'WEBMCP_MODEL_URL' to the base URL of the model's OpenAI-compatible API,"
                " such as http://127.0.0.1:11434/v1 for Ollama."
            )
        if not (key.isascii() and key.isprintable()):
            raise ModelError("'WEBMCP_MODEL_KEY' holds a character that no key has. Copy it again.")
        require_package("openai", "Asking a model", ModelError)
        return cls(name, url, key)

    def stream(
        self, conversation: Sequence[Json], tools: Sequence[Json], *, today: date | None = None
    ) -> Generator[str | Json, None, None]:
        """Yield the reply's text as it arrives, and last the whole assistant message.

        A chunk without text gives an empty string, so that a caller can stop while the model thinks
        or writes a call. Closing the generator closes the connection, which stops the model.

        :param conversation: Messages in the Chat Completions format, without a system message.
            A user's message may have a ``page``, with the ``title`` and ``url`` that were open.
        :param tools: The page's tools, each with ``name``, ``description`` and ``inputSchema``.
        :param today: The date to tell the model. The default is the server's.
        :raises ModelError: If there is no complete reply.
        """
        from .openai import stream_choices

        # Nothing optional is sent. Some models refuse a temperature, and the APIs disagree on
        # what the limit on tokens is called.
        messages = request_messages(conversation, today or date.today())
        request: Json = {"model": self.name, "messages": messages}
        if tools:
            request["tools"] = [request_tool(tool) for tool in tools]

        reply, finish_reason = Reply(), None
        with closing(stream_choices(self.url, self.key, request)) as choices:
            for choice in choices:
                finish_reason = choice.get("finish_reason") or finish_reason
                yield reply.add(choice.get("delta") or {})
        _require_finished(finish_reason)
        yield reply.message({api_name(tool["name"]): tool["name"] for tool in tools})


def _require_finished(finish_reason: str | None) -> None:
    if finish_reason is None:
        raise ModelError(
            "The model's endpoint did not send a whole reply. Try again, and check that"
            " 'WEBMCP_MODEL_URL' is the base URL of an OpenAI-compatible API."
        )
    if finish_reason == "length":
        raise ReplyCutOff(
            "The model's reply was cut off, because its context is full or the reply is too long."
        )
    if finish_reason == "content_filter":
        raise ModelError("The model's provider withheld the reply. Put the question another way.")
