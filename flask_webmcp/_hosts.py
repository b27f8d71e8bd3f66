"""How much the browsers and agents that people have will take from one page.

The figures for ChatGPT's browser are third parties' readings of the app, so none is an error.
"""

from __future__ import annotations

from collections.abc import Iterable

from pydantic_core import to_json

from ._protocol import Json, Limit, ToolEntry

#: Four fifths of what ChatGPT's browser takes. It adds some bytes of its own to each tool, and the
#: page's scripts may register more. ``static/core/registration.js`` has this too.
_BYTES_WITH_ROOM = 52_000

#: A form's longer list of choices is not listed. It is matched against the page's options.
MAX_CHOICES_IN_A_SCHEMA = 50
UNLISTED_NOTE = "Give a choice's label or its value."

LIMITS = [
    Limit(
        unit="tools",
        warned_above=30,
        consequence="Brave's Leo takes only 30 tools from a page.",
    ),
    Limit(
        unit="tools",
        warned_above=80,
        consequence="ChatGPT's browser turns every tool off if a page has more than 100.",
    ),
    Limit(
        unit="bytes",
        warned_above=_BYTES_WITH_ROOM,
        consequence="ChatGPT's browser turns every tool off if they take more than 65,536 bytes.",
    ),
]

_DESCRIBED = ("name", "title", "description", "inputSchema", "annotations")


def registered_bytes(tools: Iterable[ToolEntry]) -> int:
    """The size of what the runtime registers. It gives output schemas only if there is room."""
    entries: list[Json] = [dict(tool) for tool in tools]
    whole = _size(entries, (*_DESCRIBED, "outputSchema"))
    return whole if whole <= _BYTES_WITH_ROOM else _size(entries, _DESCRIBED)


def _size(tools: list[Json], keys: tuple[str, ...]) -> int:
    return len(to_json([{key: tool[key] for key in keys if key in tool} for tool in tools]))
