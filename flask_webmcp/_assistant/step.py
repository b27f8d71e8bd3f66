"""One step of a conversation: get the model's next reply, and say what the page is to do."""

from __future__ import annotations

import time
from collections.abc import Generator
from concurrent.futures import wait
from datetime import date

from flask import Flask

from .._protocol import AskEvent, PlannedCall, ToolEntry
from .._registry import require_registry
from .._store import AllowanceSpent
from .._store.base import Charge, key_for
from .budget import Meter
from .conversation import SECONDS_KEPT, Conversation, Question, Reply, ToolCall
from .model import Arrival, Model
from .problems import ContextFull, ModelError, NoReply
from .prompt import Prompt, definitions_of, instructions_for
from .rendering import render
from .written_calls import WrittenCalls

MAX_STEPS_PER_QUESTION = 10
MAX_CALLS_PER_REPLY = 20
#: Beyond this, old parts of the conversation are dropped, since each step pays for all of it.
MAX_CONVERSATION_BYTES = 100_000

_SECONDS_BETWEEN_DRAFTS = 0.2
#: A server learns that the page has hung up only when it writes, and proxies give up on silence.
_SECONDS_OF_SILENCE = 1

_CALL_IT = (
    "(You wrote a tool call as text, so it did not run and the user has not seen it. Make it as a"
    " real tool call, in the format that you were given for calls.)"
)


class Step:
    """This is made during the request. It runs afterwards, and so holds none of its resources.

    :param conversation: It ends with a question, or with calls that have their results.
    :param retries: How often to try again after a rate limit or an outage.
    """

    def __init__(
        self,
        app: Flask,
        model: Model,
        conversation: Conversation,
        tools: list[ToolEntry],
        today: date,
        meter: Meter,
        retries: int = 0,
    ) -> None:
        self._registry = require_registry(app)
        self._model = model
        self._meter = meter
        self._retries = retries
        self._conversation = conversation
        self._tools = {tool["name"]: tool for tool in tools}
        self._instructions = instructions_for(app, today)
        self._definitions = definitions_of(tools)
        self._written_calls = WrittenCalls(self._definitions)
        self._question = conversation.questions[-1].text

    def run(self) -> Generator[AskEvent, None, None]:
        """Yield drafts, and last the reply. Closing the generator stops the model.

        :raises NoReply: The conversation is then as it was before this step.
        """
        conversation = self._conversation
        questions = len(conversation.questions)
        self._count()
        while Prompt("", conversation.messages, []).size > MAX_CONVERSATION_BYTES:
            if not (conversation.drop_old_results() or conversation.drop_old_questions()):
                break

        reply = yield from self._ask_within_context()
        if not reply.calls and self._written_calls.are_in(reply.text):
            reply = yield from self._ask_within_context(reply, Question(text=_CALL_IT))
        shown = "" if self._written_calls.are_in(reply.text) else reply.text
        _require_usable(reply, shown)

        conversation.messages.append(reply)
        calls = [self._plan(call) for call in reply.calls]
        yield {
            "reply": {
                "text": render(shown, self._question) if shown else None,
                "calls": calls,
                "is_cut_off": reply.is_cut_off,
                "has_forgotten": len(conversation.questions) < questions,
                "ticket": conversation.save(self._registry.store),
            }
        }

    def _count(self) -> None:
        """The count is kept apart from the conversation, so an older ticket does not reset it."""
        # The first step has no record, or questions that the budget refuses could fill the store.
        if isinstance(self._conversation.messages[-1], Question):
            return
        step = Charge(
            key_for("steps", self._conversation.question_id), 1, MAX_STEPS_PER_QUESTION - 1
        )
        try:
            self._registry.store.charge(step, 2 * SECONDS_KEPT)
        except AllowanceSpent:
            message = f"The model was stopped after {MAX_STEPS_PER_QUESTION} steps."
            raise NoReply(message, "tooManySteps") from None

    def _ask_within_context(self, *aside: Reply | Question) -> Generator[AskEvent, None, Reply]:
        """:param aside: Messages for this request alone."""
        conversation = self._conversation
        while True:
            prompt = Prompt(self._instructions, [*conversation.messages, *aside], self._definitions)
            try:
                return (yield from self._ask(prompt))
            except ContextFull:
                if not (
                    conversation.drop_old_results()
                    or conversation.drop_old_questions()
                    or conversation.drop_new_results()
                ):
                    raise

    def _ask(self, prompt: Prompt) -> Generator[AskEvent, None, Reply]:
        arrival, is_whole = Arrival(), False
        hold = self._meter.hold(prompt.size)
        request = self._model.ask(
            prompt, arrival, max_tokens=self._meter.max_tokens, retries=self._retries
        )
        try:
            sent, sent_at = None, 0.0
            while wait([request], _SECONDS_BETWEEN_DRAFTS).not_done:
                text, is_thinking = self._written_calls.safe_part(arrival.text), arrival.is_thinking
                if (text, is_thinking) != sent:
                    draft = render(text, self._question) if text else None
                    yield {"draft": {"text": draft, "is_thinking": is_thinking}}
                elif time.monotonic() - sent_at > _SECONDS_OF_SILENCE:
                    yield {}
                else:
                    continue
                sent, sent_at = (text, is_thinking), time.monotonic()
            reply = request.result()
            is_whole = True
            return reply
        finally:
            request.cancel()
            self._meter.settle(hold, arrival, is_whole=is_whole)

    def _plan(self, call: ToolCall) -> PlannedCall:
        planned = PlannedCall(
            name=call.name, arguments=call.arguments, is_offered=False, writes=False, asks=False
        )
        if (tool := self._tools.get(call.name)) is None:
            return planned
        # The page may be older than the app, so what the tool is now counts too.
        current = [placement.tool for placement in self._registry.by_name.get(call.name, ())]
        effects = {tool["effect"], *(each.effect for each in current)}
        if form := tool.get("form"):
            # Many a GET form changes something. Without autosubmit, the person sends it anyway.
            effects = {"write" if form["autosubmit"] else "consequential"}
        planned["is_offered"] = True
        planned["writes"] = effects != {"read_only"}
        planned["asks"] = "write" in effects and self._conversation.has_untrusted_content
        if "untrustedContentHint" in tool["annotations"] or any(
            each.untrusted_content for each in current
        ):
            self._conversation.has_untrusted_content = True
        return planned


def _require_usable(reply: Reply, shown: str) -> None:
    if len(reply.calls) > MAX_CALLS_PER_REPLY:
        raise ModelError(f"The model asked for more than {MAX_CALLS_PER_REPLY} calls at once.")
    if shown or reply.calls:
        return
    if reply.text:
        message = "The model wrote a call as text, twice. Check its server's chat template."
        raise ModelError(message, "confused")
    if reply.is_cut_off:
        raise ModelError("The model reached its limit on output before it answered.", "confused")
    raise ModelError("The model's reply was empty.", "confused")
