"""Hold each request to the model within the day's tokens, and report what it has cost.

The most that a request can cost is taken from the budget before it is sent, and the rest is given
back afterwards. So requests that run at once cannot spend the same tokens, and one that a dying
worker leaves behind is paid for.
"""

from __future__ import annotations

import math
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from blinker import Namespace
from flask import Flask

from .._protocol import Problem
from .._registry import registry_of
from .._settings import budget_of
from .._store import AllowanceSpent, StoreError
from .._store.base import Charge, key_for
from .model import MAX_OUTPUT_TOKENS, Arrival
from .problems import NoReply

assistant_replied = Namespace().signal(
    "webmcp-assistant-replied",
    doc="""Sent by the app for each request to the model that has cost tokens.

    The person's request has ended by then, so a receiver has only an app context.

    .. code-block:: python

        @assistant_replied.connect_via(app)
        def count(app, user, input_tokens, output_tokens, **extra):
            app.logger.info("%s spent %d tokens", user, input_tokens + output_tokens)

    :param user: The id of the user who asked, or ``None`` if they are not signed in.
    :param input_tokens: How many tokens the model read.
    :param output_tokens: How many it wrote, with its thinking.
    :param estimated: Whether the counts are ours, because the endpoint gave none.
    """,
)

#: This is on the dear side for English, and about right for JSON and for Chinese.
_BYTES_PER_TOKEN = 3
#: How fast a model is taken to have thought and written, if it was stopped before it could say.
_TOKENS_PER_SECOND = 200
_SECONDS_KEPT = 2 * 24 * 60 * 60


class Hold(NamedTuple):
    """The tokens that are set aside for one request."""

    charges: list[Charge]
    expected_input: int
    began: float


class Meter:
    """Counts the tokens of requests to the model, and sets no limit on them."""

    def __init__(self) -> None:
        #: The limit on one reply.
        self.max_tokens = MAX_OUTPUT_TOKENS
        self.tokens = 0

    def hold(self, prompt_size: int) -> Hold:
        """Note that a prompt of this many bytes is about to be sent."""
        return Hold([], _estimate(prompt_size), time.monotonic())

    def settle(self, hold: Hold, arrival: Arrival, *, is_whole: bool) -> None:
        """Note what the request has cost.

        :param is_whole: Whether the reply came to its end. If not, the model may have thought
            more than we saw, so the time that it had counts too.
        """
        if not arrival.is_refused:
            self.tokens += sum(self._cost(hold, arrival, is_whole))

    def _cost(self, hold: Hold, arrival: Arrival, is_whole: bool) -> tuple[int, int]:
        """The tokens read and written, by the endpoint's count or else by ours."""
        seconds = 0 if is_whole else time.monotonic() - hold.began
        unseen = min(self.max_tokens, math.ceil(seconds * _TOKENS_PER_SECOND))
        return (
            arrival.input_tokens or hold.expected_input,
            arrival.output_tokens or max(_estimate(arrival.size), unseen),
        )


class Budget(Meter):
    """The site's budget and one person's.

    :param visitor: Stands for the user, or else for their address, which outlasts their cookies.
    :param user: The user's id, for the signal.
    """

    def __init__(self, app: Flask, visitor: str, user: object) -> None:
        super().__init__()
        self._app = app
        self._store = registry_of(app).store
        self._visitor = visitor
        self._user = user
        self._limits = budget_of(app)
        # A small budget would otherwise have no room for any reply.
        self.max_tokens = max(1, min(MAX_OUTPUT_TOKENS, min(self._limits.values()) // 4))

    def hold(self, prompt_size: int) -> Hold:
        """Set tokens aside for a prompt of this many bytes, or raise :exc:`NoReply`."""
        hold = super().hold(prompt_size)
        # No token is shorter than a byte. That much is held, though only the estimate has to fit.
        most = prompt_size + self.max_tokens
        margin = prompt_size - hold.expected_input
        day = datetime.now(UTC).date()
        accounts: list[tuple[str, str, Problem]] = [
            ("person", self._visitor, "personSpent"),
            ("site", "site", "siteSpent"),
        ]
        for whose, account, problem in accounts:
            limit = self._limits[whose]
            charge = Charge(key_for("tokens", f"{day} {account}"), most, limit + margin)
            try:
                self._store.charge(charge, _SECONDS_KEPT)
            except AllowanceSpent:
                self._keep_only(hold, 0)
                raise NoReply(
                    f"The {whose}'s {limit:,} tokens for today have no room for this request. They"
                    " are set in 'WEBMCP_ASSISTANT_BUDGET'.",
                    problem,
                ) from None
            hold.charges.append(charge)
        return hold

    def settle(self, hold: Hold, arrival: Arrival, *, is_whole: bool) -> None:
        """Give back what the request has not cost."""
        if arrival.is_refused:
            return self._keep_only(hold, 0)
        input_tokens, output_tokens = self._cost(hold, arrival, is_whole)
        self._keep_only(hold, input_tokens + output_tokens)
        try:
            with self._app.app_context():
                assistant_replied.send(
                    self._app,
                    _async_wrapper=self._app.ensure_sync,
                    user=self._user,
                    input_tokens=input_tokens,
                    output_tokens=output_tokens,
                    estimated=not (arrival.input_tokens and arrival.output_tokens),
                )
        except Exception:
            self._app.logger.exception("A receiver of 'assistant_replied' raised.")

    def _keep_only(self, hold: Hold, tokens: int) -> None:
        """If the store is down, what was held stays spent."""
        for key, held, _ in hold.charges:
            with suppress(StoreError):
                self._store.charge(Charge(key, tokens - held, sys.maxsize), _SECONDS_KEPT)


def _estimate(size: int) -> int:
    return math.ceil(size / _BYTES_PER_TOKEN)
