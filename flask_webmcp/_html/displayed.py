"""A page as a browser displays it: which elements a person sees, and how they are laid out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from .parse import parse_text, source_of
from .styles import SheetFinder, Styles

Attributes = Mapping[str, str | None]

_UNSEEN = {
    *("annotation", "annotation-xml", "area"),
    *("audio", "canvas", "datalist", "defs", "desc", "head", "iframe", "metadata"),
    *("noembed", "noframes", "noscript", "rp", "script", "style", "symbol", "title", "video"),
}
HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
PARAGRAPHS = {
    *("address", "article", "aside", "blockquote", "body", "center", "details", "dialog", "div"),
    *("dl", "fieldset", "figure", "footer", "form", "header", "hgroup", "hr", "html", "main"),
    *("menu", "nav", "ol", "p", "pre", "search", "section", "table", "ul", *HEADINGS),
}
_LINES = {"caption", "dd", "dt", "figcaption", "legend", "li", "summary", "text", "tr", "td", "th"}
ROW_GROUPS = ("thead", "tbody", "tfoot")
_MAX_COLUMN_SPAN = 1000


def check_selector(selector: str, tool_name: str) -> None:
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, TypeError) as error:
        raise ValueError(f"The tool {tool_name!r} needs a CSS selector for 'text'.") from error


class Element(NamedTuple):
    node: LexborNode
    tag: str
    attributes: Attributes
    #: What is declared for it, and what it inherits.
    style: dict[str, str]
    #: Whether its parent lays it out as a flex or grid item.
    is_item: bool

    @property
    def is_visible(self) -> bool:
        """Unlike ``display: none``, this can be undone for an element inside it."""
        return self.style.get("visibility") not in ("hidden", "collapse")

    @property
    def is_block(self) -> bool:
        floats = self.style.get("float") in ("left", "right")
        if (
            self.tag == "p"
            or self.is_item
            or floats
            or self.style.get("position") in ("absolute", "fixed")
        ):
            return True
        if display := self.style.get("display"):
            return not display.startswith(("inline", "contents"))
        return self.tag in PARAGRAPHS or self.tag in _LINES

    def number(self, name: str, default: int) -> int:
        found = re.match(r"\s*([+-]?\d{1,9})", self.attributes.get(name) or "")
        return int(found[1]) if found else default


class DisplayedPage:
    """
    :param url: The page's, which is absolute.
    :param scripted_text: Gives the text that a script will put into an element, if it knows of one.
    """

    def __init__(
        self,
        html: str,
        url: str,
        find_sheet: SheetFinder,
        scripted_text: Callable[[Attributes], str | None],
    ) -> None:
        self._tree = parse_text(source_of(html))
        self._styles = Styles(self._tree, html, url, find_sheet)
        self._scripted_text = scripted_text

    def first_visible(self, selector: str) -> Element | None:
        known: dict[int, Element | None] = {}
        matches = (self._with_ancestors(node, known) for node in self._tree.css(selector))
        return next((match for match in matches if match and match.is_visible), None)

    def content(self, parent: Element) -> Iterator[Element | str]:
        """The displayed elements and the visible texts directly inside an element."""
        holder = parent.node
        if (scripted := self._scripted_text(parent.attributes)) is not None:
            yield scripted if parent.is_visible else ""
            return
        if parent.tag == "template":
            holder = holder.template_fragments()[0]
        for node in holder.iter(include_text=True):
            if node.is_text_node and parent.is_visible:
                yield node.text_content or ""
            elif node.is_element_node and (child := self._element(node, parent)):
                yield child

    def children(self, parent: Element) -> Iterator[Element]:
        return (child for child in self.content(parent) if isinstance(child, Element))

    def rows(self, table: Element) -> Iterator[tuple[Element, list[Element | None]]]:
        """Each row with its cell in each column. A cell that spans several stands in the first."""
        groups = [part for part in chain([table], self.children(table)) if part.tag in ROW_GROUPS]
        for group in sorted(groups, key=lambda group: group.tag != "thead"):
            # For each column, the number of the first row that no cell from above covers.
            free_from: dict[int, float] = {}
            rows = (child for child in self.children(group) if child.tag == "tr")
            for number, row in enumerate(rows):
                cells: list[Element | None] = []
                for cell in (child for child in self.children(row) if child.tag in ("td", "th")):
                    while free_from.get(len(cells), 0) > number:
                        cells.append(None)
                    span = min(max(cell.number("colspan", 1), 1), _MAX_COLUMN_SPAN)
                    height = cell.number("rowspan", 1) or float("inf")
                    for column in range(len(cells), len(cells) + span) if height > 1 else ():
                        free_from[column] = max(free_from.get(column, 0), number + height)
                    cells += [cell, *[None] * (span - 1)]
                if any(cell and cell.is_visible for cell in cells):
                    yield row, cells

    def _with_ancestors(self, node: Any, known: dict[int, Element | None]) -> Element | None:
        """The element, unless it or one around it is not displayed."""
        path = []
        while node.is_element_node and node.mem_id not in known:
            path.append(node)
            node = node.parent
        element = known.get(node.mem_id)
        is_displayed = element is not None or node.mem_id not in known
        for node in reversed(path):
            element = known[node.mem_id] = self._element(node, element) if is_displayed else None
            is_displayed = element is not None
        return element

    def _element(self, node: LexborNode, parent: Element | None) -> Element | None:
        """The element, unless it is not displayed."""
        tag, attributes = node.tag or "", node.attributes
        is_scripted = self._scripted_text(attributes) is not None
        style = self._styles.of(node, None if is_scripted else attributes.get("style"))
        is_inert = tag in _UNSEEN or (tag == "template" and not attributes.get("shadowrootmode"))
        if is_inert or style.get("display") == "none" or attributes.get("aria-hidden") == "true":
            return None
        outer = parent.style if parent else {}
        if tag == "pre":
            style.setdefault("white-space", "pre")
        for name in ("visibility", "white-space"):
            if name in outer and style.get(name, "inherit") == "inherit":
                style[name] = outer[name]
        is_item = outer.get("display", "").endswith(("flex", "grid"))
        return Element(node, tag, attributes, style, is_item)
