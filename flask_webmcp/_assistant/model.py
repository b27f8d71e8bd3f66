"""The model that an app's settings name, and one request to it.

The model library is asynchronous, and a view is not. So each process has one thread with an event
loop, in which all requests to the model run, while each view watches its own.
"""

from __future__ import annotations

import asyncio
import os
import re
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.util import find_spec

from flask import Flask

from .conversation import Reply
from .problems import ModelError
from .prompt import Prompt

#: How long one reply may take. A local model on a CPU needs minutes to read its first prompt.
MAX_SECONDS = 600
#: How many tokens one reply may have, with the thinking that comes before it.
MAX_OUTPUT_TOKENS = 4096
#: How often a command or a test asks again. It waits for as long as ``Retry-After`` says.
PATIENT_RETRIES = 4

#: By process, since a fork does not inherit the thread.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


@dataclass
class Arrival:
    """What is known of a reply so far."""

    text: str = ""
    is_thinking: bool = False
    #: How many bytes the model has written, with its thoughts and its calls.
    size: int = 0
    #: Whether the request was turned down, so that it costs nothing.
    is_refused: bool = False
    #: The tokens read and written, by the endpoint's own count. Zero if it gave none.
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Model:
    name: str
    #: The base URL of an OpenAI-compatible API. Without one, the name says which provider to ask.
    url: str
    key: str = field(repr=False)

    @classmethod
    def from_app(cls, app: Flask) -> Model:
        """Read the settings, or raise :exc:`ModelError` to say what is missing."""
        name, url, key = (
            # from_prefixed_env() turns a key made of digits into a number.
            str(app.config.get(setting) or "").strip()
            for setting in ("WEBMCP_MODEL", "WEBMCP_MODEL_URL", "WEBMCP_MODEL_KEY")
        )
        if not name:
            raise ModelError("No model is set. Set 'WEBMCP_MODEL' to 'provider:name'.")
        if url and not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
            raise ModelError("'WEBMCP_MODEL_URL' must begin with http:// or https://.")
        if not url and ":" not in name:
            raise ModelError(
                "Put the provider before the name in 'WEBMCP_MODEL', as in 'anthropic:name'. Or set"
                " 'WEBMCP_MODEL_URL' to the base URL of an OpenAI-compatible API, such as"
                " http://127.0.0.1:11434/v1 for Ollama."
            )
        if not (key.isascii() and key.isprintable()):
            raise ModelError("'WEBMCP_MODEL_KEY' holds a character that no key has. Copy it again.")
        if not (find_spec("pydantic_ai") and find_spec("markdown_it")):
            raise ModelError(
                "Asking a model needs the 'model' extra. Run: pip install"
                " 'pydantic-ai-slim[openai]' markdown-it-py"
            )
        return cls(name, url, key)

    def ask(
        self,
        prompt: Prompt,
        arrival: Arrival,
        *,
        max_tokens: int = MAX_OUTPUT_TOKENS,
        retries: int = 0,
    ) -> Future[Reply]:
        """Start a request. Cancelling it closes the connection, which stops the model.

        :param arrival: Is kept up to date while the reply arrives.
        :param retries: How often to try again after a rate limit or an outage.
        :returns: The reply, or a :exc:`ModelError`.
        """
        from .streaming import Limits, request_reply

        request = request_reply(self, prompt, arrival, Limits(max_tokens, MAX_SECONDS, retries))
        return asyncio.run_coroutine_threadsafe(request, _shared_loop())


def _shared_loop() -> asyncio.AbstractEventLoop:
    if (process := os.getpid()) not in _loops:
        # Under gevent, a lock that was made before the patching would stop the whole worker.
        loop = asyncio.new_event_loop()
        if _loops.setdefault(process, loop) is loop:
            threading.Thread(target=loop.run_forever, name="webmcp-model", daemon=True).start()
        else:
            loop.close()
    return _loops[process]
