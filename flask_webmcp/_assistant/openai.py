"""Send one chat request to an OpenAI-compatible API. Only this file knows the openai package."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Generator
from typing import Any

import openai

from .._protocol import Json
from .reply import ContextFull, ModelError

#: How long one reply may take. A local model on a CPU needs minutes to read its first prompt.
MAX_SECONDS = 600

# No status code stands for these two faults. Gemini answers a wrong key with 400, and each API
# has its own words for a full context: OpenAI's, llama.cpp's and Gemini's are here, in that order.
_WRONG_KEY = re.compile(r"\bapi[ _]key", re.IGNORECASE)
_CONTEXT_FULL = re.compile(
    r"context[ _]length|context[ _]size|maximum number of tokens", re.IGNORECASE
)


def stream_choices(url: str, key: str, request: Json) -> Generator[Json, None, None]:
    """Yield the ``choices`` entry of each streamed chunk, or raise :exc:`ModelError`."""
    deadline = time.monotonic() + MAX_SECONDS
    try:
        with _client(url) as client:
            stream = client.chat.completions.create(
                **request, stream=True, extra_headers=_headers(client, key)
            )
            # The client's timeout only limits silence, and servers send keep-alive comments.
            timer = threading.Timer(deadline - time.monotonic(), stream.close)
            timer.daemon = True
            timer.start()
            try:
                for chunk in stream:
                    fields: Json = chunk.to_dict(warnings=False)
                    yield from fields.get("choices") or ()
            finally:
                timer.cancel()
    except Exception as error:
        # A broken stream raises the HTTP library's and the JSON parser's errors, besides openai's.
        if time.monotonic() >= deadline:
            raise ModelError(f"The model did not finish within {MAX_SECONDS} seconds.") from None
        # The cause is left out of tracebacks, because an endpoint's error may quote the key.
        raise _explained(error, key) from None


def _client(url: str) -> openai.OpenAI:
    return openai.OpenAI(
        base_url=url,
        # Without a value here, the package reads OPENAI_API_KEY. _headers sends the real key.
        api_key="unused",
        timeout=MAX_SECONDS,
        max_retries=0,
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )


def _headers(client: openai.OpenAI, key: str) -> dict[str, Any]:
    """Replace the package's headers, to which OPENAI_* variables add another account's secrets."""
    return {
        **dict.fromkeys(client.default_headers, openai.Omit()),
        "Accept": "application/json",
        "Content-Type": "application/json",
        "Authorization": f"Bearer {key}" if key else openai.Omit(),
    }


def _explained(error: Exception, key: str) -> ModelError:
    if isinstance(error, openai.APIConnectionError):
        return ModelError(
            "The model's endpoint cannot be reached, or it dropped the connection."
            " Check that it is running, and that 'WEBMCP_MODEL_URL' is its address."
        )
    if not isinstance(error, openai.APIError):
        return ModelError("The model's reply broke off or could not be read. Try again.")

    status = error.status_code if isinstance(error, openai.APIStatusError) else None
    detail = _detail(error.body)
    if status == 429:
        return ModelError("The model's rate limit or quota is used up (HTTP 429). Try again later.")
    if status in (401, 403) or _WRONG_KEY.search(detail):
        return ModelError("The model's endpoint refused the key. Check 'WEBMCP_MODEL_KEY'.")
    if _CONTEXT_FULL.search(f"{error.code} {detail}"):
        return ContextFull("The conversation no longer fits in the model's context.")
    if key:
        detail = detail.replace(key, "[key]")
    message = "The model's endpoint reported an error" + (f" (HTTP {status})." if status else ".")
    if status is not None and (status == 404 or status < 400):
        message += " Check 'WEBMCP_MODEL', and 'WEBMCP_MODEL_URL', which often ends in /v1."
    return ModelError(f"{message} It said: {detail[:300]}" if detail else message)


def _detail(body: object) -> str:
    """Find the message in an error's JSON body. Gemini wraps the body in a list."""
    match body:
        case [first, *_]:
            return _detail(first)
        case {"error": inner}:
            return _detail(inner)
        case {"message": str(message)}:
            return message
    return ""
