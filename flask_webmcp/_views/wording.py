"""Find texts in a page, each in a time that does not grow with the page."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from .._schema import MASK

_TAG = re.compile(r"<[^<>]*>")
#: A number, a word or any other character. Chinese and Japanese have no spaces between words.
_TOKEN = re.compile(r"\d+|[^\W\d_\u2e80-\u9fff]+|\S")


class Wording:
    """A page's words. ``in`` finds a text as whole words, in the markup or across it."""

    def __init__(self, page: str) -> None:
        self._page = page

    def __contains__(self, text: str) -> bool:
        return self.reads(text) or html.unescape(text) in self._with_markup

    def reads(self, text: str) -> bool:
        """Whether the text stands between the page's tags, any of which may part two words."""
        return text in self._parted_by_tags or text in self._without_tags

    def quotes(self, text: str) -> bool:
        """Whether the text is a whole attribute, or a whole string in a script."""
        return f'"{text}"' in self._with_markup

    @cached_property
    def _with_markup(self) -> _Index:
        return _Index(html.unescape(self._page))

    @cached_property
    def _parted_by_tags(self) -> _Index:
        return _Index(html.unescape(_TAG.sub(" ", self._page)))

    @cached_property
    def _without_tags(self) -> _Index:
        return _Index(html.unescape(_TAG.sub("", self._page)))


class _Index:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, token in enumerate(self._tokens):
            self._places[token].append(place)

    def __contains__(self, text: str) -> bool:
        """Look only where the text's rarest token is."""
        if not (wanted := _TOKEN.findall(text)):
            return False
        places = [self._places.get(token, ()) for token in wanted]
        rarest = min(range(len(wanted)), key=lambda index: len(places[index]))
        starts = (place - rarest for place in places[rarest] if place >= rarest)
        return any(self._tokens[start : start + len(wanted)] == wanted for start in starts)


def mask_removed(data: Any, first_page: str, final_page: str) -> Any:
    """A copy of the data, with a mask for each value that only the first page shows."""
    before, after = Wording(first_page), Wording(final_page)

    def mask(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: mask(item) for key, item in value.items()}
        if isinstance(value, list):
            return [mask(item) for item in value]
        is_removed = value is not None and str(value) in before and str(value) not in after
        return MASK if is_removed else value

    return mask(data)
