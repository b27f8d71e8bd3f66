"""``POST /_webmcp/ask``: take the person's words or the tools' results, and stream the next reply.

Each line of the response is an :class:`~.._protocol.AskEvent`. The last has a reply or a problem.
"""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from contextlib import closing
from datetime import date
from typing import TYPE_CHECKING, cast

from flask import Flask, Response, abort, current_app, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import RequestEntityTooLarge

from .._calls import user
from .._page.seals import is_sealed
from .._protocol import AskEvent, Json, Problem, ToolEntry, is_same_origin
from .._registry import registry_of
from .._settings import assistant_on, chat_on, inspector_on
from .._store import StoreError
from .address import without_secrets
from .budget import Budget
from .conversation import Conversation, Question
from .model import Model
from .problems import NoReply

if TYPE_CHECKING:
    from .step import Step

PATH = "/ask"

MAX_REQUEST_BYTES = 1_000_000

#: The status code of each problem that is known before the model is asked. Any other is a 503.
_CODES: dict[Problem, int] = {
    "unreadable": 400,
    "notOffered": 403,
    "otherUser": 409,
    "outdated": 409,
    "expired": 410,
    "tooLong": 413,
}


class _Sent(BaseModel, extra="forbid", defer_build=True):
    pass


class _Words(_Sent):
    text: str = Field(pattern=r"\S")
    title: str
    url: str


class _SealedTools(_Sent):
    tools: list[Json]
    seal: str


class _Asked(_Sent):
    """All that a page can say. None of it is taken as an instruction, a tool or a reply."""

    #: From the last reply. A new conversation has none.
    ticket: str | None = None
    #: Whom the page is for.
    owner: str = ""
    #: The envelope of each call in the last reply.
    results: list[Json] = []
    #: Earlier words, whose reply the person stopped half-way.
    stopped: _Words | None = None
    question: _Words | None = None
    today: date = Field(lt=date(9999, 1, 1))
    manifests: list[_SealedTools]
    #: The names of the tools that the page has now. A form may have left it.
    offered: list[str]


def is_offered(app: Flask) -> bool:
    """Whether this request's visitor has the assistant."""
    setting = app.config["WEBMCP_ASSISTANT"]
    if not assistant_on(app):
        return False
    if not callable(setting):
        return setting == "everyone" or bool(user.page_tag())
    try:
        return bool(app.ensure_sync(setting)())
    except Exception as error:
        # The page works without the assistant, so nothing here may break it.
        app.logger.warning("'WEBMCP_ASSISTANT' raised %r, so it is not offered.", error)
        return False


def ask(**host: str) -> Response:
    """Answer with the model's next reply. ``CSRFProtect`` checks this view like any other."""
    app = registry_of(current_app).app
    if not chat_on(app):
        abort(404)
    try:
        step = _prepare(app)
    except (NoReply, StoreError) as error:
        event = _problem(app, error)
        return _respond(_CODES.get(event["problem"], 503), [_line(event)])
    # Only a real server names itself, and the test client has one thread too.
    if "SERVER_SOFTWARE" in request.environ and not request.is_multithread:
        app.logger.warning(
            "This worker can serve nothing else until the model has replied. Give the server"
            " threads, as with gunicorn's --threads."
        )
    return _respond(200, _stream(app, step))


def _prepare(app: Flask) -> Step:
    if not is_same_origin(request):
        raise NoReply("Only this site's own pages can ask the model.", "notOffered")
    asked = _read_body()
    if asked.owner != (owner := user.occupant()):
        raise NoReply("The page is not that of the user who is signed in.", "otherUser")
    if not (inspector_on(app) or is_offered(app)):
        raise NoReply("'WEBMCP_ASSISTANT' does not offer it to this visitor.", "notOffered")
    tools = _sealed_tools(app, asked)
    conversation = _conversation(app, asked, owner)
    # This names a package that is missing, before the import would fail over it.
    model = Model.from_app(app)
    from .step import Step

    budget = Budget(app, user.visitor(), user.user_id() if user.user_tag() else None)
    return Step(app, model, conversation, tools, asked.today, budget)


def _read_body() -> _Asked:
    # Another site cannot make a browser send JSON without the server's permission.
    if not request.is_json:
        raise NoReply("The request is not application/json.", "unreadable")
    # Werkzeug cuts a chunked body off at the limit, so one more byte is needed to notice that.
    limit = MAX_REQUEST_BYTES + 1
    request.max_content_length = min(limit, request.max_content_length or limit)
    try:
        if len(body := request.get_data()) > MAX_REQUEST_BYTES:
            raise RequestEntityTooLarge
        return _Asked.model_validate_json(body)
    except RequestEntityTooLarge:
        raise NoReply("The request is too large.", "tooLong") from None
    except ValidationError:
        raise NoReply("The request is not one that our script sends.", "unreadable") from None


def _sealed_tools(app: Flask, asked: _Asked) -> list[ToolEntry]:
    """As in the page, the first tool of a name wins, and a form comes after any other."""
    tools: list[ToolEntry] = []
    for manifest in asked.manifests:
        if not is_sealed(app, manifest.tools, manifest.seal):
            raise NoReply("The page's tools are not as this app wrote them.", "outdated")
        tools += cast("list[ToolEntry]", manifest.tools)
    by_name: dict[str, ToolEntry] = {}
    for tool in sorted(tools, key=lambda tool: bool(tool.get("form"))):
        by_name.setdefault(tool["name"], tool)
    return [by_name[name] for name in by_name.keys() & asked.offered]


def _conversation(app: Flask, asked: _Asked, owner: str) -> Conversation:
    """The conversation that the ticket stands for, with the results and the question added."""
    store = registry_of(app).store
    conversation = Conversation.load(store, asked.ticket) if asked.ticket else Conversation()
    if conversation is None or conversation.owner not in ("", owner):
        raise NoReply("The conversation has expired, or is someone else's.", "expired")
    conversation.owner = owner

    calls = conversation.open_calls
    if len(asked.results) != len(calls) or not (calls or asked.question):
        raise NoReply("The request's results do not match the model's calls.", "unreadable")
    for call, envelope in zip(calls, asked.results, strict=True):
        call.answer(envelope, app.config["WEBMCP_MAX_OUTPUT_CHARS"])
    if asked.question:
        if asked.stopped:
            conversation.add_stopped_question(_as_question(asked.stopped, asked.today))
        conversation.add_question(_as_question(asked.question, asked.today))
    return conversation


def _as_question(words: _Words, today: date) -> Question:
    url = without_secrets(words.url, current_app, request)
    return Question.on_page(words.text, words.title, url, today)


def _stream(app: Flask, step: Step) -> Generator[str, None, None]:
    """The server closes this generator when the page hangs up, and that stops the model."""
    try:
        with closing(step.run()) as events:
            yield from map(_line, events)
    except (NoReply, StoreError) as error:
        yield _line(_problem(app, error))


def _problem(app: Flask, error: NoReply | StoreError) -> AskEvent:
    if isinstance(error, StoreError):
        error = NoReply(f"The call store is down. {error}")
    # With %r, a line break in what an endpoint said cannot start a line in the log.
    app.logger.warning("The assistant gave no reply: %r", str(error))
    event: AskEvent = {"problem": error.problem}
    return {**event, "cause": str(error)} if inspector_on(app) else event


def _respond(status: int, lines: Iterable[str]) -> Response:
    # Without the second header, nginx holds the reply back until it is complete.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return Response(lines, status, headers, mimetype="application/x-ndjson")


def _line(event: AskEvent) -> str:
    return json.dumps(event) + "\n"
