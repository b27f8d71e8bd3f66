"""Pass the inspector's conversation to the model, and stream the reply back to the page.

The relay keeps nothing and runs no tool: the page holds the conversation and makes the calls. Each
line of the response is a JSON object. Any number of ``{"text"}`` lines are followed by either
``{"message"}``, which is the whole reply, or ``{"error", "tooLong"}``.
"""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from contextlib import closing
from datetime import date
from typing import Annotated, Any, Literal

from flask import Flask, Response, abort, current_app, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import RequestEntityTooLarge

from .._assistant import Model
from .._assistant.reply import ContextFull, ModelError
from .._protocol import Json, is_same_origin
from .._settings import inspector_on

PATH = "/ask"

MAX_REQUEST_BYTES = 1_000_000
MAX_REPLY_CHARS = 100_000
MAX_CALLS_PER_REPLY = 20
MAX_STEPS_PER_QUESTION = 10


def is_on(app: Flask) -> bool:
    has_route = "webmcp.ask" in app.view_functions
    return has_route and inspector_on(app) and bool(app.config["WEBMCP_MODEL"])


def ask(**host: str) -> Response:
    """Answer with the model's next reply. ``CSRFProtect`` checks this view like any other."""
    if not is_on(current_app):
        abort(404)
    if not is_same_origin(request):
        return _refuse(403, "Only this site's own pages can ask the model.")
    # Another site cannot make a browser send JSON without the server's permission.
    if not request.is_json:
        return _refuse(415, "Send the conversation as application/json.")
    try:
        turn = Turn.model_validate_json(_read_body())
    except RequestEntityTooLarge:
        return _refuse(413, "The conversation is too large to send.")
    except ValidationError:
        return _refuse(400, "The conversation could not be read. Clear it, and ask again.")
    if turn.count_steps() >= MAX_STEPS_PER_QUESTION:
        return _refuse(
            429,
            f"The model was stopped after {MAX_STEPS_PER_QUESTION} steps for one question."
            " Tell it to go on, or ask for less.",
        )
    try:
        model = Model.from_app(current_app)
    except ModelError as error:
        return _refuse(503, str(error))
    return _respond(200, _stream_reply(model, turn))


def _read_body() -> bytes:
    # Werkzeug cuts a chunked body off at the limit, so one more byte is needed to notice that.
    limit = MAX_REQUEST_BYTES + 1
    request.max_content_length = min(limit, request.max_content_length or limit)
    body = request.get_data()
    if len(body) > MAX_REQUEST_BYTES:
        raise RequestEntityTooLarge
    return body


def _stream_reply(model: Model, turn: Turn) -> Generator[str, None, None]:
    """The server closes this generator when the page hangs up, and that stops the model."""
    sent = turn.model_dump(exclude_unset=True)
    length = 0
    try:
        with closing(model.stream(sent["messages"], sent["tools"], today=turn.today)) as pieces:
            for piece in pieces:
                if isinstance(piece, str):
                    length += len(piece)
                    _require_short(length)
                    yield _line({"text": piece})
                else:
                    _require_short(len(json.dumps(piece, ensure_ascii=False)))
                    _require_few_calls(piece)
                    yield _line({"message": piece})
    except ModelError as error:
        yield _line({"error": str(error), "tooLong": isinstance(error, ContextFull)})


def _require_short(length: int) -> None:
    if length > MAX_REPLY_CHARS:
        raise ModelError(f"The model's reply was stopped at {MAX_REPLY_CHARS:,} characters.")


def _require_few_calls(message: Json) -> None:
    if len(message.get("tool_calls", ())) > MAX_CALLS_PER_REPLY:
        raise ModelError(
            f"The model asked for more than {MAX_CALLS_PER_REPLY} calls at once, so none was run."
        )


def _refuse(status: int, message: str) -> Response:
    return _respond(status, _line({"error": message}))


def _respond(status: int, lines: str | Iterable[str]) -> Response:
    # Without the second header, nginx holds the reply back until it is complete.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return Response(lines, status, headers, mimetype="application/x-ndjson")


def _line(event: Json) -> str:
    return json.dumps(event) + "\n"


class _OpenPage(BaseModel):
    title: str
    url: str


class _Question(BaseModel):
    role: Literal["user"]
    content: str
    page: _OpenPage


class _Function(BaseModel):
    name: str
    arguments: str


# A model's replies and calls keep the fields that we do not know, such as Gemini's thought
# signatures, because its API wants them back.
class _ToolCall(BaseModel, extra="allow"):
    id: str
    function: _Function


class _Reply(BaseModel, extra="allow"):
    role: Literal["assistant"]
    content: str
    tool_calls: list[_ToolCall] = []
    #: Only a question can say which page was open.
    page: None = None


class _ToolResult(BaseModel):
    role: Literal["tool"]
    tool_call_id: str
    content: str


class _Tool(BaseModel):
    name: str
    description: str
    inputSchema: dict[str, Any]


_Message = Annotated[_Question | _Reply | _ToolResult, Field(discriminator="role")]


class Turn(BaseModel):
    """The conversation so far, and the tools on the page.

    Other keys are ignored, so the page cannot choose the model, its URL or its instructions.
    """

    messages: list[_Message] = Field(min_length=1)
    tools: list[_Tool]
    today: date

    def count_steps(self) -> int:
        """Count the model's replies since the person's last question."""
        steps = 0
        for message in self.messages:
            if message.role == "user":
                steps = 0
            elif message.role == "assistant":
                steps += 1
        return steps
