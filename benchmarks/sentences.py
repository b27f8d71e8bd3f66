"""Give the configured model each task, and judge it by what the app has stored afterwards.

It reads FLASK_WEBMCP_MODEL, FLASK_WEBMCP_MODEL_URL and FLASK_WEBMCP_MODEL_KEY. The table goes to
standard output, and each conversation to standard error.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import time_machine

from flask_webmcp.testing import ToolClient

from .tasks import TASKS, TODAY, Task

#: An endpoint does not say how it counts, so the pages are counted as this model would.
_TOKENIZER = "HuggingFaceTB/SmolLM3-3B"


class Attempt(NamedTuple):
    is_solved: bool
    tokens: int
    transcript: str


def attempt(task: Task, settings: dict[str, Any]) -> Attempt:
    with TemporaryDirectory() as folder, time_machine.travel(TODAY):
        client = task.site.open(Path(folder), settings)
        expected = task.site.stored(client) | task.changes
        talks = [ToolClient(client).ask(task.sentences[0], task.pages[0], confirm=True)]
        for sentence in task.sentences[1:]:
            talks.append(talks[-1].ask(sentence))
        is_solved = task.site.stored(client) == {k: v for k, v in expected.items() if v is not None}
    return Attempt(is_solved, sum(talk.tokens for talk in talks), repr(talks[-1]))


def pages_of(task: Task) -> list[str]:
    """The HTML that a person would get for the task, without any tool in it."""
    with TemporaryDirectory() as folder, time_machine.travel(TODAY):
        client = task.site.open(Path(folder), {"WEBMCP_ENABLED": False})
        replies = [client.get(page, follow_redirects=True) for page in task.pages]
    assert all(reply.status_code == 200 for reply in replies), task.name
    return [reply.text for reply in replies]


def report(tasks: list[Task], settings: dict[str, Any], count: Callable[[str], int]) -> None:
    """Print each row when it is known, so that a failing endpoint loses none."""
    print("| Task | Solved | Tokens of the conversation | Tokens of the pages' HTML |")
    print("|---|---|---|---|")
    solved = 0
    for task in tasks:
        is_solved, tokens, transcript = attempt(task, settings)
        solved += is_solved
        print(f"{transcript}\n", file=sys.stderr)
        html_tokens = sum(map(count, pages_of(task)))
        word = "Yes" if is_solved else "No"
        print(f"| {task.name} | {word} | {tokens:,} | {html_tokens:,} |", flush=True)
    print(f"\nSolved {solved} of {len(tasks)}.")


def main() -> None:
    from tokenizers import Tokenizer

    names = ("WEBMCP_MODEL", "WEBMCP_MODEL_URL", "WEBMCP_MODEL_KEY")
    settings = {name: os.environ.get(f"FLASK_{name}") for name in names}
    tokenizer = Tokenizer.from_pretrained(_TOKENIZER).compile()
    try:
        report(TASKS, settings, lambda html: len(tokenizer.encode(html).ids))
    except RuntimeError as error:
        sys.exit(f"No score. {error}")


if __name__ == "__main__":
    main()
