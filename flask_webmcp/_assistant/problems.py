"""Why a question got no reply."""

from __future__ import annotations

from .._protocol import Problem


class NoReply(Exception):
    """The visitor reads the page's sentence for ``problem``. The message is for the developer."""

    def __init__(self, message: str, problem: Problem = "failed") -> None:
        super().__init__(message)
        self.problem = problem


class ModelError(NoReply):
    """The fault is the model's, its endpoint's or its settings'. The message holds no key."""


class ContextFull(ModelError):
    def __init__(self) -> None:
        super().__init__("The conversation does not fit in the model's context.", "tooLong")
