"""Work out how a page's style sheets display each of its elements.

We do not know the visitor's screen. So a rule that holds for some screens only may show an element,
and never hides one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.serializer import serialize_identifier

from .style_sheets import Declaration, Rule, Scope, Sheet, parse_sheet, parse_style

#: Gives the sheet at an absolute URL, if it is at hand.
SheetFinder = Callable[[str], Sheet | None]

_WIDTHS = ("sm", "md", "lg", "xl", "xxl", "2xl")
_DISPLAYS = ("block", "flex", "grid", "inline", "inline-block", "table", "table-cell", "table-row")

# A framework's sheet often comes from another host, so these two say what its usual classes do.
# The first yields to the page's own rules, and the second wins among equals.
_USUAL_LAYOUT = parse_sheet(r"""@layer {
    .block, .d-block, .is-block, .float-start, .float-end, .float-left, .float-right, .pull-left,
    .pull-right { display: block }
    .flex, .d-flex, .is-flex, .grid, .d-grid { display: flex }
    .inline-flex, .d-inline-flex { display: inline-flex }
    .line-through, .text-decoration-line-through, .strike, .strikethrough, .strike-through,
    .text-strike, .text-strikethrough, .text-line-through, .is-strikethrough, .struck, .old-price,
    .price-old, .was-price { text-decoration: line-through }
}""")
_SHOWN_AT_SOME_WIDTHS = "".join(
    f".d-{width}-{display}, .{serialize_identifier(f'{width}:{display}')}"
    f" {{ display: {display} !important }}"
    for width in _WIDTHS
    for display in _DISPLAYS
)
_USUAL_HIDING = parse_sheet(f"""
    [hidden], dialog:not([open]), [popover], .hidden {{ display: none }}
    .d-none, .is-hidden {{ display: none !important }}
    @media (width) {{ {_SHOWN_AT_SOME_WIDTHS} }}
""")

_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse")}
#: These rules hide a page, or a part of it, only until its scripts have loaded.
_WHILE_LOADING = re.compile(r"^(html|body|:root)([.:\[][^\s>]*)?$|-cloak\]")
_WORD = re.compile(r"""[^\s"'=<>]+""")
_MAX_IMPORT_DEPTH = 3


class Styles:
    """:param url: The page's, which is absolute."""

    def __init__(self, tree: LexborHTMLParser, html: str, url: str, find: SheetFinder) -> None:
        self._find = find
        #: The winning declaration of each property, with its rank, by the element's ``mem_id``.
        self._declared: dict[int, dict[str, tuple[Any, Declaration]]] = {}
        words = set(_WORD.findall(html))
        rules = [*_USUAL_LAYOUT.rules, *self._rules_of_page(tree, url), *_USUAL_HIDING.rules]
        for order, rule in enumerate(rules):
            # A search takes the whole page, and a framework has hundreds of rules for other pages.
            if rule.needs <= words:
                # Lexbor refuses selectors that match no element of a page at rest, as ::before.
                with suppress(SelectolaxError):
                    self._apply(rule, order, tree.css(rule.selector))

    def of(self, node: LexborNode, style: str | None) -> dict[str, str]:
        """The values that are declared for an element, whose ``style`` attribute this is."""
        declared = {name: won for name, (_, won) in self._declared.get(node.mem_id, {}).items()}
        for name, own in parse_style(style).items() if style else ():
            if name not in declared or own.is_important >= declared[name].is_important:
                declared[name] = own
        return {name: declaration.value for name, declaration in declared.items()}

    def _apply(self, rule: Rule, order: int, nodes: list[LexborNode]) -> None:
        for name, declaration in rule.declarations.items():
            hides = (name, declaration.value) in _HIDING
            shows = name in ("display", "visibility") and not hides
            if not (rule.scope.is_certain or shows) or (
                hides and _WHILE_LOADING.search(rule.selector)
            ):
                continue
            rank = (declaration.is_important, not rule.scope.is_layered, rule.specificity, order)
            for node in nodes:
                declared = self._declared.setdefault(node.mem_id, {})
                if name not in declared or declared[name][0] < rank:
                    declared[name] = rank, declaration

    def _rules_of_page(self, tree: LexborHTMLParser, url: str) -> Iterator[Rule]:
        if (base := tree.css_first("base[href]")) is not None:
            url = _joined(url, base.attrs.sget("href"))
        for node in tree.css("style, link[rel~=stylesheet i]:not([rel~=alternate i], [disabled])"):
            media = node.attrs.sget("media")
            if node.tag == "style":
                yield from self._rules(parse_sheet(node.text()), url, media, 0)
            else:
                address = _joined(url, node.attrs.sget("href"))
                yield from self._rules(self._find(address), address, media, 0)

    def _rules(self, sheet: Sheet | None, url: str, media: str, depth: int) -> Iterator[Rule]:
        if sheet is None or (scope := Scope().within(media)) is None or depth > _MAX_IMPORT_DEPTH:
            return
        rules: list[Rule] = []
        for target, own_media in sheet.imports:
            address = _joined(url, target)
            rules += self._rules(self._find(address), address, own_media, depth + 1)
        for rule in rules + sheet.rules:
            is_certain = scope.is_certain and rule.scope.is_certain
            yield rule._replace(scope=rule.scope._replace(is_certain=is_certain))


def _joined(base: str, url: str) -> str:
    with suppress(ValueError):
        return urljoin(base, url.strip())
    return base
