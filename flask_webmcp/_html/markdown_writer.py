"""Write Markdown from start to end. Nothing written changes, so a reader can stop anywhere."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_SPACES = re.compile(r"[ \t\n\r\f]+")


@dataclass
class _Mark:
    """What stands around some words, such as the two halves of a link."""

    start: str
    end: str
    is_open: bool = False


@dataclass
class _Indent:
    """What begins each line of a quotation or of a list's item. The first line has a bullet."""

    first_line: str
    other_lines: str
    is_used: bool = False


class MarkdownWriter:
    """Spaces, breaks, bullets and marks wait for the next word, so that none is written in vain."""

    def __init__(self) -> None:
        self.length = 0
        self._parts: list[str] = []
        self._marks: list[_Mark] = []
        self._indents: list[_Indent] = []
        self._breaks = 0
        self._has_space = False
        self._is_at_line_start = True
        #: Whether this is in a heading or a table's cell, where a break can only be a space.
        self.is_on_one_line = False
        self._is_in_cell = False

    def __str__(self) -> str:
        return "".join(self._parts)

    def text(self, text: str) -> None:
        """Write running text, in which any white space is one space."""
        words = _SPACES.sub(" ", text)
        self._has_space |= words.startswith(" ")
        self.exact(words.strip(" "))
        self._has_space |= words.endswith(" ")

    def lines(self, text: str) -> None:
        """Write text whose line breaks and indentation count."""
        if self.is_on_one_line:
            return self.text(text)
        for number, line in enumerate(text.split("\n")):
            self._breaks += bool(number)
            self.exact(line)

    def exact(self, text: str) -> None:
        if not text:
            return
        if self._breaks or not self.length:
            self._begin_line()
        elif self._has_space and not self._is_at_line_start:
            self._put(" ")
        for mark in self._marks:
            if not mark.is_open:
                self._put(mark.start)
                mark.is_open = True
        self._put(text.replace("|", "\\|") if self._is_in_cell else text)
        self._has_space = self._is_at_line_start = False

    def space(self) -> None:
        self._has_space = True

    def line_break(self) -> None:
        self.separate(min(self._breaks + 1, 2))

    def separate(self, breaks: int) -> None:
        """End the line with 1, or the paragraph with 2."""
        self._has_space = True
        is_before_bullet = self._indents and not self._indents[-1].is_used
        if not (self.is_on_one_line or is_before_bullet):
            self._breaks = max(self._breaks, breaks)

    def syntax(self, text: str) -> None:
        """Write a table's bars or a fence, which stand outside all marks."""
        self._close_marks()
        if self._breaks or not self.length:
            self._begin_line()
        self._put(text)
        self._has_space, self._is_at_line_start = False, True

    @contextmanager
    def marked(self, start: str, end: str) -> Iterator[None]:
        # Bold inside bold is only bold, but a power may have a power of its own.
        if start != "^" and any(mark.start == start for mark in self._marks):
            yield
            return
        self._marks.append(mark := _Mark(start, end))
        yield
        self._marks.pop()
        if mark.is_open:
            self._put(end)

    @contextmanager
    def indented(self, first_line: str, other_lines: str) -> Iterator[None]:
        if self.is_on_one_line:
            self.text(first_line if first_line[:1].isdigit() else " ")
            yield
            return
        self._indents.append(_Indent(first_line, other_lines))
        yield
        self._indents.pop()

    @contextmanager
    def on_one_line(self, *, is_cell: bool = False) -> Iterator[None]:
        before = self.is_on_one_line, self._is_in_cell
        self.is_on_one_line, self._is_in_cell = True, is_cell or self._is_in_cell
        yield
        self.is_on_one_line, self._is_in_cell = before

    def _begin_line(self) -> None:
        self._close_marks()
        if self.length:
            blank = "".join(one.other_lines for one in self._indents if one.is_used).rstrip()
            self._put(f"\n{blank}" * (self._breaks - 1) + "\n")
        for indent in self._indents:
            self._put(indent.other_lines if indent.is_used else indent.first_line)
            indent.is_used = True
        self._breaks = 0

    def _close_marks(self) -> None:
        for mark in reversed(self._marks):
            if mark.is_open:
                self._put(mark.end)
                mark.is_open = False

    def _put(self, text: str) -> None:
        self._parts.append(text)
        self.length += len(text)
