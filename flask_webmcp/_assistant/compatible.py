"""A model at an OpenAI-compatible API, with what Pydantic AI leaves to its user there."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import openai
from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings

#: To these headers, the OPENAI_* variables would add the secrets of another account.
_PLAIN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host"}


@asynccontextmanager
async def connect_to_url(name: str, url: str, key: str) -> AsyncIterator[Model]:
    async def send_only_our_key(request: Any) -> None:
        for header in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[header]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    http_client = openai.DefaultAsyncHttpxClient(
        follow_redirects=False, event_hooks={"request": [send_only_our_key]}
    )
    async with openai.AsyncOpenAI(
        base_url=url, api_key="unused", http_client=http_client
    ) as client:
        yield _model_for(name, OpenAIProvider(openai_client=client))


def _model_for(name: str, provider: OpenAIProvider) -> Model:
    known = provider.model_profile(name) or {}
    # In Chat Completions, OpenAI's newer models take tools only while they do not reason.
    must_not_reason = known.get("openai_chat_function_tools_require_reasoning_off")
    if must_not_reason and known.get("thinking_always_enabled"):
        return OpenAIResponsesModel(name, provider=provider)
    profile = OpenAIModelProfile(
        # Other servers know the limit on tokens by its old name, which those models refuse.
        openai_chat_supports_max_completion_tokens=bool(known.get("openai_supports_reasoning")),
        openai_chat_streaming_requires_finish_reason=True,
    )
    settings = ModelSettings(thinking=False) if must_not_reason else None
    return _ChatModel(name, provider=provider, profile=profile, settings=settings)


class _Stream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        """Keep apart the calls that Gemini sends whole, each with its own id and the same index."""
        ids: list[str] = []
        renumbered: dict[int, int] = {}
        async for chunk in super().validate_chunks():
            for choice in chunk.choices or ():
                for call in (choice.delta and choice.delta.tool_calls) or ():
                    if call.function and call.function.name and not (call.id and call.id in ids):
                        renumbered[call.index] = len(ids)
                        ids.append(call.id or "")
                    call.index = renumbered.get(call.index, call.index)
            yield chunk


class _ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream
