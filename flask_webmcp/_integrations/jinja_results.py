"""Judge whether a filter or a function has kept a text whole. We cannot see into its code."""

from __future__ import annotations

import html
import re
from functools import cached_property
from urllib.parse import unquote

_WORD = re.compile(r"[^\W_]+")
#: Markdown's numbered lists lose their numbers on the way to HTML.
_LIST_NUMBER = re.compile(r"^[ \t>]*\d{1,9}[.)] ", re.MULTILINE)
#: SQLite gives dates and decimals as text. They are still shown, in whatever format.
_DATE_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?|-?\d+\.\d+")


class Made:
    """What a filter or a function gave.

    :param is_looped: Whether the template goes through its items, as after ``tags.split(",")``.
    """

    def __init__(self, result: object, *, is_looped: bool) -> None:
        if is_looped and type(result) is list:
            result = " ".join(item for item in result if type(item) is str)
        self._text = result if issubclass(type(result), str) else ""

    def hides_part_of(self, text: str) -> bool:
        """A mask or a hash loses words. Markdown, capitals, escapes and spaces do not."""
        if text == self._text or _DATE_OR_DECIMAL.fullmatch(text):
            return False
        words = _words_of(_LIST_NUMBER.sub("", text))
        if sum(map(len, words)) > len(self._letters):
            return True
        return any(word not in self._letters for word in set(words) - self._distinct_words)

    @cached_property
    def _words(self) -> list[str]:
        return _words_of(str(self._text))

    @cached_property
    def _distinct_words(self) -> set[str]:
        return set(self._words)

    @cached_property
    def _letters(self) -> str:
        return "".join(self._words)


def _words_of(text: str) -> list[str]:
    return _WORD.findall(unquote(html.unescape(text)).casefold())
