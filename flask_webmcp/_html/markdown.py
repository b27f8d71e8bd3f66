"""Read one element of a page as Markdown, for ``text``.

The words are those that a person sees, parted where a browser parts them. Each element is written
by a generator, which yields the generators of its children. So no depth overflows the stack, and
reading can stop once there is enough.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any
from urllib.parse import quote

from .displayed import HEADINGS, PARAGRAPHS, ROW_GROUPS, DisplayedPage, Element
from .markdown_writer import MarkdownWriter

#: Writes an element. It yields one such for each element inside it.
Writing = Iterator[Any]

_MARKS = {
    **dict.fromkeys(("b", "strong"), "**"),
    **dict.fromkeys(("i", "em"), "*"),
    **dict.fromkeys(("s", "del", "strike"), "~~"),
    **dict.fromkeys(("code", "kbd", "samp"), "`"),
    "sup": "^",
    "sub": "~",
}
#: What stands before, between and after the parts of MathML's elements.
_FORMULAS = {
    "mfrac": (" ", "/", " "),
    "msqrt": ("√(", "", ")"),
    "mroot": ("root(", ", ", ")"),
    "msub": ("", "_", " "),
    "msup": ("", "^", " "),
    **dict.fromkeys(("msubsup", "munder", "mover", "munderover", "mtable", "mtr"), (" ", " ", " ")),
}
#: A table's heading has as many columns as the widest of this many rows.
_ROWS_FOR_WIDTH = 100
_URL_CHARACTERS = "!#$%&'*+,/:;=?@[]"


def read(page: DisplayedPage, selector: str, length: int) -> str:
    """The first visible match, up to at least ``length`` characters if it has as many."""
    if (element := page.first_visible(selector)) is None:
        raise ValueError(f"The page has no visible element that matches {selector!r}.")
    out = MarkdownWriter()
    open_elements = [_Converter(page, out).write(element)]
    while open_elements and out.length < length:
        if (child := next(open_elements[-1], None)) is None:
            open_elements.pop()
        else:
            open_elements.append(child)
    return str(out)


class _Converter:
    def __init__(self, page: DisplayedPage, out: MarkdownWriter) -> None:
        self._page, self._out = page, out
        self._is_in_code = False

    def write(self, element: Element, number: int | None = None) -> Writing:
        """:param number: Its number, if it is an item of a numbered list."""
        out, tag = self._out, element.tag
        is_nested_list = tag in ("ol", "ul") and getattr(element.node.parent, "tag", "") == "li"
        breaks = 2 if tag in PARAGRAPHS and not is_nested_list else 1
        is_block = element.is_block
        if is_block:
            out.separate(breaks)
        with ExitStack() as around:
            for start, end in () if self._is_in_code else _marks(element):
                around.enter_context(out.marked(start, end))
            if tag == "li" and is_block:
                bullet = "- " if number is None else f"{number}. "
                around.enter_context(out.indented(bullet, " " * len(bullet)))
            elif tag == "blockquote" and is_block:
                around.enter_context(out.indented("> ", "> "))
            elif tag in HEADINGS and is_block:
                around.enter_context(out.indented(f"{HEADINGS[tag]} ", ""))
                around.enter_context(out.on_one_line())
            yield from self._content(element)
        if is_block:
            out.separate(breaks)

    def _content(self, element: Element) -> Writing:
        out, tag = self._out, element.tag
        if tag in ("img", "input", "meter", "progress", "select", "textarea"):
            if element.is_visible:
                self._write_value(element)
        elif tag == "br":
            out.line_break()
        elif tag == "hr" and not out.is_on_one_line:
            out.syntax("---")
        elif tag in _FORMULAS:
            yield from self._formula(element)
        elif _is_grid(element) and not (out.is_on_one_line or self._is_in_code):
            yield from self._table(element)
        elif tag == "pre" and element.is_block and not (out.is_on_one_line or self._is_in_code):
            yield from self._code(element)
        else:
            before = out.length
            yield from self._nodes(element)
            is_icon = tag in ("a", "button", "i", "span", "svg", "time") and element.is_visible
            if is_icon and out.length == before and (label := _label(element)):
                # An icon's label is all that says what it means, or where its link leads.
                out.text(f" {label} ")

    def _nodes(self, parent: Element) -> Writing:
        keeps_lines = parent.style.get("white-space", "").startswith(("pre", "break-spaces"))
        write_text = self._out.lines if keeps_lines else self._out.text
        number_of = self._numbers(parent) if parent.tag == "ol" else None
        for child in self._page.content(parent):
            if isinstance(child, str):
                write_text(child)
            else:
                yield self.write(
                    child, number_of(child) if number_of and child.tag == "li" else None
                )

    def _numbers(self, list_: Element) -> Callable[[Element], int]:
        """Gives the number of each item of a list, when it is called for them in turn."""
        step = -1 if "reversed" in list_.attributes else 1
        first = 1 if step > 0 else sum(child.tag == "li" for child in self._page.children(list_))
        last = list_.number("start", first) - step

        def number_of(item: Element) -> int:
            nonlocal last
            last = item.number("value", last + step)
            return last

        return number_of

    def _formula(self, element: Element) -> Writing:
        before, between, after = _FORMULAS[element.tag]
        self._out.text(before)
        for number, part in enumerate(self._page.children(element)):
            is_compound = bool(between) and part.tag not in ("mi", "mn", "mo", "mtext")
            self._out.text((between if number else "") + "(" * is_compound)
            yield self.write(part)
            self._out.text(")" * is_compound)
        self._out.text(after)

    def _code(self, element: Element) -> Writing:
        out, text = self._out, element.node.text()
        if not (text.strip() and element.is_visible):
            return
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        out.separate(2)
        out.syntax(fence)
        out.separate(1)
        self._is_in_code = True
        yield from self._nodes(element)
        self._is_in_code = False
        out.separate(1)
        out.syntax(fence)
        out.separate(2)

    def _table(self, table: Element) -> Writing:
        """The first row is the heading, since Markdown has no table without one."""
        out = self._out
        out.separate(2)
        for caption in self._page.children(table):
            if caption.tag == "caption":
                yield self.write(caption)
                out.separate(2)
        rows = self._page.rows(table)
        first_rows = list(islice(rows, _ROWS_FOR_WIDTH))
        width = max((len(cells) for _, cells in first_rows), default=0)
        for number, (row, cells) in enumerate(chain(first_rows, rows)):
            out.syntax("|")
            for cell in cells + [None] * (width - len(cells)):
                out.syntax(" ")
                if cell is not None:
                    yield self._cell(row, cell)
                out.syntax(" |")
            out.separate(1)
            if number == 0:
                out.syntax("|" + " --- |" * width)
                out.separate(1)

    def _cell(self, row: Element, cell: Element) -> Writing:
        with self._out.on_one_line(is_cell=True), ExitStack() as marks:
            for start, end in _marks(row):
                marks.enter_context(self._out.marked(start, end))
            yield self.write(cell)

    def _write_value(self, element: Element) -> None:
        """Write an image or a control, apart from the words around it."""
        out, attributes = self._out, element.attributes
        out.space()
        if element.tag == "textarea":
            out.lines(element.node.text())
        elif element.tag == "img":
            text, source = attributes.get("alt") or "", attributes.get("src") or ""
            is_linked = source and not source.startswith("data:")
            out.text(f"![{text}]({quote(source, _URL_CHARACTERS)})" if is_linked else text)
        else:
            out.text(_value_of(element))
        out.space()


def _is_grid(element: Element) -> bool:
    """A table of one row that holds code only sets line numbers beside it. A cell has no lines."""
    if element.tag not in ("table", *ROW_GROUPS):
        return False
    return element.node.css_first("pre") is None or len(element.node.css("tr")) > 1


def _marks(element: Element) -> Iterator[tuple[str, str]]:
    """The Markdown that stands before and after an element's words."""
    target = (element.attributes.get("href") or "").strip() if element.tag == "a" else ""
    if target and not target.lower().startswith(("javascript:", "data:")):
        yield "[", f"]({quote(target, _URL_CHARACTERS)})"
    if mark := _MARKS.get(element.tag):
        yield mark, mark
    if "line-through" in element.style.get("text-decoration", ""):
        yield "~~", "~~"
    shift = element.style.get("vertical-align")
    if shift in ("super", "sub") and element.tag not in ("sup", "sub"):
        yield ("^", "^") if shift == "super" else ("~", "~")


def _label(element: Element) -> str | None:
    attributes = element.attributes
    return attributes.get("aria-label") or attributes.get("title") or attributes.get("datetime")


def _value_of(control: Element) -> str:
    """What a control shows. A password and a hidden input show nothing."""
    attributes = control.attributes
    if control.tag == "select":
        options = control.node.css("option[selected]")
        if "multiple" not in attributes:
            options = options[-1:] or control.node.css("option:not([disabled])")[:1]
        return ", ".join(option.attrs.sget("label") or option.text().strip() for option in options)
    kind, is_checked = (attributes.get("type") or "").strip().lower(), "checked" in attributes
    if kind == "checkbox":
        return "[x]" if is_checked else "[ ]"
    if kind == "radio":
        return "(x)" if is_checked else "( )"
    return "" if kind in ("file", "hidden", "image", "password") else attributes.get("value") or ""
