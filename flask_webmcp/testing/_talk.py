"""What came of a sentence, and how a failed test shows it."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_MAX_ANSWER_SHOWN = 300


class Call(NamedTuple):
    name: str
    #: The model's arguments. They are its very text if that is not a JSON object.
    input: Any
    envelope: dict[str, Any]

    def __repr__(self) -> str:
        rest = {key: v for key, v in self.envelope.items() if key not in ("status", "input")}
        answer = _as_json(rest) if rest else ""
        if len(answer) > _MAX_ANSWER_SHOWN:
            answer = f"{answer[:_MAX_ANSWER_SHOWN]}..."
        return f"{self.name} {_as_json(self.input)} -> {self.envelope['status']} {answer}".rstrip()


@dataclass(eq=False, repr=False, kw_only=True)
class Talk:
    """What came of one sentence. :meth:`ToolClient.ask` gives it, and its ``repr`` is a transcript.

    .. code-block:: python

        talk = tools.ask("Which post is about tea?")
        assert [call.name for call in talk.calls] == ["list_posts"], repr(talk)
        talk = talk.ask("Pin it.")

    :param sentence: What the person said.
    :param text: The model's last reply to it, in Markdown.
    :param calls: The model's calls, each with its ``name``, ``input`` and ``envelope``.
    :param tokens: How many the model read and wrote for this sentence, over all of its requests.
    :param page: The path and the query of the page that the person is on afterwards.
    :param problem: Why the model did not finish, such as too many steps or a wait for signing in.
        ``None`` if it did.
    """

    sentence: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    tokens: int = 0
    page: str = ""
    problem: str | None = None
    _earlier: Talk | None
    _ask: Callable[[str, bool | None], Talk]

    def ask(self, sentence: str, confirm: bool | None = None) -> Talk:
        """Continue the conversation, and give what came of this sentence.

        .. code-block:: python

            talk = talk.ask("Yes, delete it.", confirm=True)

        :param sentence: What the person says next.
        :param confirm: Whether they agree from now on. The default is as before.
        """
        return self._ask(sentence, confirm)

    def __repr__(self) -> str:
        lines = [repr(self._earlier)] if self._earlier else []
        lines.append(f"Person: {self.sentence}")
        lines += [f"  {call!r}" for call in self.calls] or ["  (no call)"]
        if self.text:
            lines.append(f"Model: {self.text}")
        if self.problem:
            lines.append(f"Problem: {self.problem}")
        return "\n".join([*lines, f"(on {self.page}, after {self.tokens:,} tokens)"])


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
