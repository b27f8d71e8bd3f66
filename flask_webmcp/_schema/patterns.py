"""The regular expressions that agents are shown. llama.cpp refuses one that is not anchored."""

from __future__ import annotations

import re

_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?"
_OFFSET = "(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])?"

#: An escape, a character class or a single character.
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)
#: Inline flags and back-references, whose meaning would change inside another group.
_FIXED_IN_PLACE = re.compile(r"\(\?[a-zA-Z-]+\)|\\[1-9]")


def time_pattern(*, with_date: bool, with_offset: bool) -> str:
    """Return a pattern for an ISO 8601 time, in which an offset is optional or is not allowed."""
    return f"^{_DATE + 'T' if with_date else ''}{_TIME}{_OFFSET if with_offset else ''}$"


def anchored(pattern: str) -> str:
    """Return a pattern from ``^`` to ``$`` that matches the same single lines as this one."""
    if _FIXED_IN_PLACE.search(pattern):
        return pattern
    whole = [_whole_line(tokens) for tokens in _alternatives(pattern)]
    return f"^{whole[0]}$" if len(whole) == 1 else f"^({'|'.join(whole)})$"


def _alternatives(pattern: str) -> list[list[str]]:
    """Split the pattern's tokens at each ``|`` that is outside all groups."""
    alternatives: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(pattern):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token == "|" and depth == 0:
            alternatives.append([])
        else:
            alternatives[-1].append(token)
    return alternatives


def _whole_line(tokens: list[str]) -> str:
    """Drop the anchor at each end, or put ``.*`` there if there is none."""
    tokens = tokens[1:] if tokens[:1] in (["^"], [r"\A"]) else [".*", *tokens]
    tokens = tokens[:-1] if tokens[-1:] in (["$"], [r"\z"], [r"\Z"]) else [*tokens, ".*"]
    return "".join(tokens)
