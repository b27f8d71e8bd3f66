"""The page's part in a conversation with the assistant, played through a test client.

The model is asked by the assistant's own steps. The rules for running its calls are those of
``static/assistant/conversation.js``, and a test holds the two equal.
"""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from .._assistant.address import without_secrets
from .._assistant.budget import Meter
from .._assistant.conversation import Conversation, Question, Reply, ToolCall
from .._assistant.model import PATIENT_RETRIES, Model
from .._assistant.problems import NoReply
from .._envelope import failure
from .._protocol import Envelope, Instructions, Move, PlannedCall, local_path
from .._registry import require_registry
from ._browser import Visit
from ._talk import Call, Talk

if TYPE_CHECKING:
    from ._tab import Tab

_NOT_CONFIRMED = "The person did not confirm, so nothing was done."
_NOT_ASKED_AGAIN = "The user has declined, so nothing more is changed until they ask. Tell them so."
_AWAITED_SIGN_IN = "This waited while the user signed in, and was not run."
_NOT_AN_OBJECT = "The arguments were not a JSON object, so the call was not run."
_LEAVING = "Another page is about to load. Wait two seconds, then list the tools again."

#: These say nothing of how well the model uses the tools, so a test must not go on after them.
_FAULTS_OF_THE_ENDPOINT = ("failed", "busy")


class Chat:
    def __init__(self, tab: Tab, page: str, confirms: bool) -> None:
        self._tab = tab
        self._app = tab.client.application
        self._confirms = confirms
        require_registry(self._app)
        try:
            self._model = Model.from_app(self._app)
        except NoReply as error:
            raise RuntimeError(str(error)) from None
        self._visit = Visit(tab.client, page)
        if not self._visit.tools:
            raise RuntimeError(
                f"The page {page} has no tools. It led to {self._path}, which answered with"
                f" {self._visit.response.status}. Sign in first, or name another 'page'."
            )
        self._conversation = Conversation()
        self._last: Talk | None = None
        #: Where the page goes once the calls of the model's reply have run.
        self._exit: Move = {}
        self._awaits_sign_in = False

    def ask(self, sentence: str, confirm: bool | None = None) -> Talk:
        if confirm is not None:
            self._confirms = confirm
        if self._awaits_sign_in:
            self._visit, self._awaits_sign_in = self._visit.go_to(self._visit.url), False
        talk = self._last = Talk(sentence=sentence, _earlier=self._last, _ask=self.ask)
        meter, messages = Meter(), self._conversation.messages
        try:
            url = without_secrets(self._visit.url, self._app, self._visit.response.request)
            question = Question.on_page(sentence, self._visit.title, url, date.today())
            self._conversation.add_question(question)
            self._answer(talk, meter)
        except NoReply as error:
            talk.problem = str(error)
            # A question that got no reply is withdrawn, so that the model does not act on it later.
            if messages and isinstance(messages[-1], Question):
                messages.pop()
            if error.problem in _FAULTS_OF_THE_ENDPOINT:
                raise RuntimeError(f"{error}\n{self._finished(talk, meter)!r}") from None
        return self._finished(talk, meter)

    def _finished(self, talk: Talk, meter: Meter) -> Talk:
        talk.tokens, talk.page = meter.tokens, self._path
        return talk

    @property
    def _path(self) -> str:
        return urlsplit(self._visit.url)._replace(scheme="", netloc="").geturl()

    def _answer(self, talk: Talk, meter: Meter) -> None:
        """Ask the model and run its calls in turn, until it replies without any."""
        # This needs the packages of the "model" extra, which Model.from_app has looked for.
        from .._assistant.step import Step

        conversation, limit = self._conversation, self._app.config["WEBMCP_MAX_OUTPUT_CHARS"]
        while not self._awaits_sign_in:
            tools = list(self._visit.tools.values())
            *_, last = Step(
                self._app, self._model, conversation, tools, date.today(), meter, PATIENT_RETRIES
            ).run()
            plan, reply = last["reply"], conversation.messages[-1]
            assert isinstance(reply, Reply)
            talk.text = reply.text if plan["text"] else ""
            if not reply.calls:
                talk.problem = "The model's reply was cut off." if reply.is_cut_off else None
                return
            for call, planned in zip(reply.calls, plan["calls"], strict=True):
                envelope = dict(self._run(call, planned, talk))
                call.answer(envelope, limit)
                input = call.arguments if call.input is None else call.input
                talk.calls.append(Call(call.name, input, envelope))
            self._leave()
        talk.problem = "The assistant waits for the person to sign in."

    def _run(self, call: ToolCall, planned: PlannedCall, talk: Talk) -> Envelope:
        if self._awaits_sign_in:
            return failure("cancelled", _AWAITED_SIGN_IN, retryable=True)
        if planned["writes"] and any(c.envelope["status"] == "declined" for c in talk.calls):
            return failure("cancelled", _NOT_ASKED_AGAIN, retryable=False)
        if not planned["is_offered"]:
            return failure("not_found", f"This page has no tool {call.name}.")
        if call.input is None:
            return failure("invalid_input", _NOT_AN_OBJECT)
        if planned["asks"] and not self._confirms:
            return failure("declined", _NOT_CONFIRMED)

        envelope = self._tab.call(self._visit, call.name, call.input, self._confirms, {})
        self._note_move(envelope.pop("_page", {}))
        self._awaits_sign_in = envelope["status"] == "unauthenticated" and "login_url" in envelope
        if self._exit:
            envelope["navigating"] = (
                local_path(self._exit["url"], self._visit.response.request) or ""
            )
            envelope["message"] = f"{envelope.get('message', '')} {_LEAVING}".lstrip()
        return envelope

    def _note_move(self, page: Instructions) -> None:
        """As in the runtime, the last move wins, and none leaves the site."""
        if address := self._on_site(page.get("url")):
            self._visit.url = address
        move = page.get("follow") or page.get("land") or {}
        if destination := self._on_site(page.get("navigate") or move.get("url")):
            self._exit = {**move, "url": destination}
        elif move.get("reload") or page.get("reload"):
            self._exit = {"url": self._visit.url}

    def _on_site(self, target: str | None) -> str | None:
        url = urljoin(self._visit.url, target or "")
        return url if target and urlsplit(url).netloc == urlsplit(self._visit.url).netloc else None

    def _leave(self) -> None:
        move, self._exit = self._exit, {}
        if "cookie" in move:
            name, _, token = move["cookie"].partition("=")
            self._tab.client.set_cookie(name, token, domain=urlsplit(move["url"]).hostname or "")
        if move:
            self._visit = self._visit.go_to(move["url"])
