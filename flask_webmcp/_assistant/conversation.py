"""What has been said, and how it is kept between requests.

Each reply saves the whole conversation under a new random ticket, which only the page gets. So a
stopped reply changes nothing, and a duplicated tab goes its own way. The record is enciphered with
the ticket: a page that forgets the ticket has erased the conversation. The budget bounds what is
stored, since all of it has just been sent to the model.
"""

from __future__ import annotations

import json
import secrets
import zlib
from datetime import date
from typing import Annotated, Literal, NoReturn

from pydantic import BaseModel, Field

from .._protocol import Json
from .._store import Store
from .._store.base import cipher, key_for
from .problems import NoReply

SECONDS_KEPT = 24 * 60 * 60
MAX_QUESTION_CHARS = 10_000
_MAX_TITLE_CHARS = 200

_DROPPED = "This result was removed to make room. Do not guess what it said."
_STOPPED = "(The user stopped this reply. That request is withdrawn, unless they repeat it.)"


class _Kept(BaseModel, defer_build=True):
    pass


class Question(_Kept):
    kind: Literal["question"] = "question"
    text: str
    #: The page that was open, and the person's date. A note of our own has none.
    title: str = ""
    url: str = ""
    today: date | None = None

    @classmethod
    def on_page(cls, text: str, title: str, url: str, today: date) -> Question:
        if len(text) > MAX_QUESTION_CHARS:
            raise NoReply(f"The question is over {MAX_QUESTION_CHARS:,} characters.", "tooLong")
        return cls(text=text, title=title[:_MAX_TITLE_CHARS], url=url, today=today)


class ToolCall(_Kept):
    id: str
    name: str
    #: As the model wrote them, which need not be JSON.
    arguments: str
    result: str | None = None

    @property
    def input(self) -> Json | None:
        """The arguments, or ``None`` if they are not a JSON object."""
        try:
            found = json.loads(self.arguments.strip() or "{}", parse_constant=_refuse_constant)
        except (ValueError, RecursionError):
            return None
        return found if isinstance(found, dict) else None

    def answer(self, envelope: Json, limit: int) -> None:
        """The server keeps its answers within ``limit``, but a page's script may add to them."""
        self.result = json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))
        if len(self.result) > 2 * limit:
            status = str(envelope.get("status"))[:40]
            self.result = json.dumps(
                {"status": status, "message": "The result is too long to read."}
            )


class Reply(_Kept):
    kind: Literal["reply"] = "reply"
    text: str = ""
    calls: list[ToolCall] = []
    #: Whether it ended at the output limit. It then has no calls.
    is_cut_off: bool = False
    #: The bytes that the model thought first. It may read them again, so they count in a prompt.
    size_of_thoughts: int = 0
    #: The reply as the model library writes it, with the signatures that providers want back.
    original: Json | None = None


Message = Annotated[Question | Reply, Field(discriminator="kind")]


class Conversation(_Kept):
    #: Whose it is. It is empty while they are signed out, and signing in then keeps it.
    owner: str = ""
    messages: list[Message] = []
    #: Stands for the last question, whose steps are counted in the store.
    question_id: str = ""
    #: Whether the model has been given other people's text, which may have misled it since.
    has_untrusted_content: bool = False

    @classmethod
    def load(cls, store: Store, ticket: str) -> Conversation | None:
        if (record := store.get(key_for("conversation", ticket))) is None:
            return None
        return cls.model_validate_json(zlib.decompress(cipher(record, ticket)))

    def save(self, store: Store) -> str:
        """Return the ticket that loads the conversation as it is now."""
        ticket = secrets.token_urlsafe()
        record = cipher(zlib.compress(self.model_dump_json().encode()), ticket)
        store.put(key_for("conversation", ticket), record, SECONDS_KEPT)
        return ticket

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for call in _calls_in(self.messages[-1:]) if call.result is None]

    @property
    def questions(self) -> list[Question]:
        return [message for message in self.messages if isinstance(message, Question)]

    def add_question(self, question: Question) -> None:
        self.messages.append(question)
        self.question_id = secrets.token_urlsafe()

    def add_stopped_question(self, question: Question) -> None:
        self.messages += [question, Reply(text=_STOPPED)]

    def drop_old_results(self) -> bool:
        """Drop the older half of the results that the model has read, if there are any."""
        return _drop_first_half(_calls_in(self.messages[:-1]))

    def drop_old_questions(self) -> bool:
        """Drop the older half of the questions before the last, with their replies."""
        starts = [index for index, each in enumerate(self.messages) if isinstance(each, Question)]
        del self.messages[: starts[len(starts) // 2]]
        return len(starts) > 1

    def drop_new_results(self) -> bool:
        """Drop half of the results that the model has yet to read, as a last resort."""
        return _drop_first_half(_calls_in(self.messages[-1:]))


def _calls_in(messages: list[Message]) -> list[ToolCall]:
    return [call for message in messages if isinstance(message, Reply) for call in message.calls]


def _drop_first_half(calls: list[ToolCall]) -> bool:
    """The status stays, so that the model does not repeat a write."""
    whole = [call for call in calls if call.result and _DROPPED not in call.result]
    for call in whole[: (len(whole) + 1) // 2]:
        status = json.loads(call.result or "{}").get("status")
        call.result = json.dumps({"status": status, "message": _DROPPED})
    return bool(whole)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON.")
