"""One request to a model: put our messages in Pydantic AI's terms, and read what it streams."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pydantic_ai import messages, models
from pydantic_ai.direct import model_request_stream
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from . import providers
from .conversation import Question, Reply, ToolCall
from .problems import ModelError
from .prompt import Prompt, api_name, wording_of

if TYPE_CHECKING:
    from .model import Arrival, Model

#: A reply that has more bytes than this for each token allowed is past the limit in any language.
_MOST_BYTES_PER_TOKEN = 8


class Limits(NamedTuple):
    tokens: int
    seconds: float
    retries: int


async def request_reply(model: Model, prompt: Prompt, arrival: Arrival, limits: Limits) -> Reply:
    try:
        async with providers.connect(model) as connected:
            response = await _stream(connected, prompt, arrival, limits)
    except Exception as error:
        arrival.is_refused = not arrival.size and providers.is_refusal(error)
        # The cause is left out of tracebacks, because an endpoint's error may quote the key.
        raise providers.explain(error, model.key) from None
    arrival.input_tokens = response.usage.input_tokens
    arrival.output_tokens = response.usage.output_tokens
    return _reply_from(response, {api_name(tool["name"]): tool["name"] for tool in prompt.tools})


async def _stream(
    model: models.Model, prompt: Prompt, arrival: Arrival, limits: Limits
) -> messages.ModelResponse:
    tools = [
        ToolDefinition(
            name=api_name(tool["name"]),
            description=tool["description"],
            parameters_json_schema=tool["parameters"],
            strict=False,
        )
        for tool in prompt.tools
    ]
    async with model_request_stream(
        model,
        list(_history(prompt)),
        model_settings=ModelSettings(
            max_tokens=limits.tokens, request_timeout=limits.seconds, max_retries=limits.retries
        ),
        model_request_parameters=models.ModelRequestParameters(function_tools=tools),
    ) as stream:
        async for event in stream:
            _note(event, arrival)
            # Some servers ignore the limit.
            if arrival.size > limits.tokens * _MOST_BYTES_PER_TOKEN:
                return messages.ModelResponse(stream.get().parts, finish_reason="length")
        return stream.get()


def _history(prompt: Prompt) -> Iterator[messages.ModelMessage]:
    parts: list[messages.ModelRequestPart] = [messages.SystemPromptPart(prompt.instructions)]
    for message in prompt.messages:
        if isinstance(message, Question):
            parts.append(messages.UserPromptPart(wording_of(message)))
            continue
        yield messages.ModelRequest(parts)
        yield _response_from(message)
        parts = [
            messages.ToolReturnPart(api_name(call.name), call.result, call.id)
            for call in message.calls
        ]
    yield messages.ModelRequest(parts)


def _response_from(reply: Reply) -> messages.ModelMessage:
    if reply.original is not None:
        return messages.ModelMessagesTypeAdapter.validate_python([reply.original])[0]
    text = [messages.TextPart(reply.text)] if reply.text else []
    calls = [messages.ToolCallPart(api_name(c.name), c.arguments, c.id) for c in reply.calls]
    return messages.ModelResponse([*text, *calls])


def _note(event: messages.ModelResponseStreamEvent, arrival: Arrival) -> None:
    if isinstance(event, messages.PartStartEvent):
        piece: object = event.part
    elif isinstance(event, messages.PartDeltaEvent):
        piece = event.delta
    else:
        return
    match piece:
        case messages.TextPart(content=added) | messages.TextPartDelta(content_delta=added):
            arrival.text = _after_thoughts(arrival.text + added)
            arrival.is_thinking = False
        case messages.ThinkingPart(content=idea) | messages.ThinkingPartDelta(content_delta=idea):
            added = idea or ""
            arrival.is_thinking = True
        case messages.ToolCallPart(args=written) | messages.ToolCallPartDelta(args_delta=written):
            added = str(written or " ")
        case _:
            return
    arrival.size += len(added.encode(errors="replace"))


def _reply_from(response: messages.ModelResponse, tool_names: dict[str, str]) -> Reply:
    """:param tool_names: Maps the model's names to the page's."""
    text = _after_thoughts(response.text or "").strip()
    if response.finish_reason == "length":
        return Reply(text=text, is_cut_off=True)
    if response.finish_reason == "content_filter":
        raise ModelError("The model's provider withheld the reply.", "withheld")
    # The library has no name for a reason such as Gemini's "content_filter: PROHIBITED_CONTENT".
    if response.finish_reason not in ("stop", "tool_call"):
        reason = str((response.provider_details or {}).get("finish_reason"))
        if "filter" in reason or response.finish_reason == "error":
            raise ModelError(f"The model's provider ended the reply with {reason!r}.", "withheld")
    calls = [
        ToolCall(
            id=call.tool_call_id,
            name=tool_names.get(call.tool_name, call.tool_name),
            arguments=call.args if isinstance(call.args, str) else call.args_as_json_str(),
        )
        for call in response.tool_calls
    ]
    for call, part in zip(calls, response.tool_calls, strict=True):
        # llama.cpp and Ollama refuse a conversation that holds arguments which are not JSON.
        if call.input is None:
            part.args = "{}"
    (original,) = messages.ModelMessagesTypeAdapter.dump_python([response], mode="json")
    size_of_thoughts = len((response.thinking or "").encode(errors="replace"))
    return Reply(text=text, calls=calls, size_of_thoughts=size_of_thoughts, original=original)


def _after_thoughts(text: str) -> str:
    """The library finds thoughts between two tags, but some chat templates write the first one."""
    return text.rpartition("</think>")[2]
