"""Recognise a reply that spells a call out as text. Nothing ran, though it reads as if it had."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._protocol import Json
from .prompt import api_name

#: How chat templates mark a call, and a call as JSON, whatever its tool.
_MARKED = (
    r"</?(?:tool_call|function|invoke)|<\W?(?:python_tag|tool\W?call)|\[TOOL_CALLS\]|```tool_"
    r"""|\{\s*["'](?:name|tool|function)["']\s*:[^{}]{0,200}?["'](?:arguments|parameters|args)["']"""
)
_UNFINISHED_WORD = re.compile(r"(?<![\w.-])[\w.-]+\Z", re.ASCII)


class WrittenCalls:
    """:param tools: The definitions that the model was given."""

    def __init__(self, tools: list[Json]) -> None:
        names = {name for tool in tools for name in (tool["name"], api_name(tool["name"]))}
        name = _any_of(names)
        # A name such as "search" is also a word, but one such as "search_flights" is not.
        identifier = _any_of(each for each in names if not each.isalpha())
        parameter = _any_of(
            each for tool in tools for each in tool["parameters"].get("properties", ())
        )
        forms = [
            _MARKED,
            rf"{identifier}\(",
            rf"""{name}\(\s*(?:[){{"']|\w+\s*[=:])""",
            rf"""\{{[^{{}}]{{0,200}}?["']{name}["']""",
            rf"""\{{\s*["']?{parameter}["']?\s*:""",
            rf"""{identifier}[\s\S]{{0,80}}?(?:\{{|{parameter}["'`*]*\s*[=:])""",
        ]
        self._call = re.compile("|".join(forms), re.ASCII)
        self._beginning = re.compile(rf"[{{<`]|\[TOOL|{name}\(|{identifier}", re.ASCII)

    def are_in(self, text: str) -> bool:
        return self._call.search(text) is not None

    def safe_part(self, draft: str) -> str:
        """The beginning of an unfinished reply, up to where a call might start."""
        found = self._beginning.search(draft) or _UNFINISHED_WORD.search(draft)
        return (draft[: found.start()] if found else draft).strip()


def _any_of(words: Iterable[str]) -> str:
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(words))) or '(?!)'})(?!\w)"
