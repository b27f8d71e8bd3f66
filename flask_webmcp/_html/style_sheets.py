"""Read from a style sheet the few properties that bear on a page's text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import tinycss2

#: The properties that are read, each under the name that we keep it by.
_PROPERTIES = {
    "display": "display",
    "visibility": "visibility",
    "float": "float",
    "position": "position",
    "text-decoration": "text-decoration",
    "text-decoration-line": "text-decoration",
    "vertical-align": "vertical-align",
    "white-space": "white-space",
}
_ANY_SCREEN = re.compile(r"(^|,)\s*((only\s+)?(screen|all)|not\s+print)?\s*(,|$)")
_ONLY_PRINT = re.compile(r"\s*((only\s+)?print\b[^,]*|not\s+screen)\s*")


class Declaration(NamedTuple):
    value: str
    is_important: bool


class Rule(NamedTuple):
    selector: str
    #: The classes and ids that a page must have for the selector to match.
    needs: frozenset[str]
    specificity: tuple[int, int, int]
    declarations: dict[str, Declaration]
    scope: Scope


class Scope(NamedTuple):
    """What the rules inside an at-rule have in common."""

    #: Whether they hold for every visitor, and not only for some sizes of screen.
    is_certain: bool = True
    #: A rule in an ``@layer`` yields to every rule outside.
    is_layered: bool = False

    def within(self, media: str) -> Scope | None:
        """The scope under a media query, or ``None`` if that is for no screen."""
        if _ONLY_PRINT.fullmatch(media := media.lower()):
            return None
        return self._replace(is_certain=self.is_certain and bool(_ANY_SCREEN.search(media)))


class Sheet(NamedTuple):
    #: The URL and the media query of each ``@import``.
    imports: list[tuple[str, str]]
    rules: list[Rule]


def parse_sheet(css: str) -> Sheet:
    nodes = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
    imports = [node for node in nodes if getattr(node, "lower_at_keyword", "") == "import"]
    return Sheet(list(filter(None, map(_imported, imports))), list(_rules(nodes, [], Scope())))


def parse_style(css: str) -> dict[str, Declaration]:
    """Read a ``style`` attribute."""
    is_of_interest = any(name in css.lower() for name in _PROPERTIES)
    return _declarations(tinycss2.parse_blocks_contents(css)) if is_of_interest else {}


def _imported(node: Any) -> tuple[str, str] | None:
    target, *media = [token for token in node.prelude if token.type != "whitespace"] or [None]
    if target is not None and target.type == "function":
        target = next((token for token in target.arguments if token.type == "string"), None)
    if target is None or target.type not in ("string", "url"):
        return None
    return target.value, " ".join(token.serialize() for token in media)


def _rules(nodes: Iterable[Any], selectors: list[str], scope: Scope) -> Iterator[Rule]:
    """:param selectors: Those of the rule that holds these nodes, since rules may nest."""
    if selectors and (declarations := _declarations(nodes)):
        for selector in selectors:
            tokens = tinycss2.parse_component_value_list(selector)
            yield Rule(
                selector, frozenset(_names(tokens)), _specificity(tokens), declarations, scope
            )
    for node in nodes:
        if node.type == "qualified-rule":
            yield from _rules(_contents(node), _selectors(node.prelude, selectors), scope)
        elif node.type == "at-rule" and node.content and (inner := _scope_of(node, scope)):
            yield from _rules(_contents(node), selectors, inner)


def _contents(node: Any) -> list[Any]:
    return list(tinycss2.parse_blocks_contents(node.content, skip_comments=True))


def _scope_of(node: Any, outer: Scope) -> Scope | None:
    match node.lower_at_keyword:
        case "media":
            return outer.within(tinycss2.serialize(node.prelude))
        case "layer":
            return outer._replace(is_layered=True)
        case "supports" if not any(getattr(token, "value", "") == "not" for token in node.prelude):
            return outer
        case "supports" | "container":
            return outer._replace(is_certain=False)
    return None


def _declarations(nodes: Iterable[Any]) -> dict[str, Declaration]:
    found: dict[str, Declaration] = {}
    for node in nodes:
        if node.type == "declaration" and (name := _PROPERTIES.get(node.lower_name)):
            words = (token.lower_value for token in node.value if token.type == "ident")
            if name not in found or node.important >= found[name].is_important:
                found[name] = Declaration(" ".join(words), node.important)
    return found


def _selectors(prelude: list[Any], outer: list[str]) -> list[str]:
    own = [tinycss2.serialize(tokens).strip() for tokens in _split_at_commas(prelude)]
    if not outer:
        return own
    parent = outer[0] if len(outer) == 1 else f":is({', '.join(outer)})"
    return [each.replace("&", parent) if "&" in each else f"{parent} {each}" for each in own]


def _split_at_commas(tokens: list[Any]) -> list[list[Any]]:
    groups: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        elif token.type != "comment":
            groups[-1].append(token)
    return groups


def _names(tokens: list[Any]) -> Iterator[str]:
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "hash" or (token.type == "ident" and before == "."):
            yield token.value


def _specificity(tokens: list[Any]) -> tuple[int, int, int]:
    """How many ids, how many classes and their like, and how many tags a selector has."""
    counts = [(0, 0, 0)]
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "hash":
            counts.append((1, 0, 0))
        elif token.type == "ident":
            counts.append((0, 1, 0) if before in (".", ":") else (0, 0, 1))
        elif token.type == "function" and token.lower_name in ("is", "not", "has"):
            counts.append(max(map(_specificity, _split_at_commas(token.arguments))))
        elif token.type == "[] block" or (token.type == "function" and token.lower_name != "where"):
            counts.append((0, 1, 0))
    ids, classes, tags = map(sum, zip(*counts, strict=True))
    return ids, classes, tags
