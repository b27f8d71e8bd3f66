"""Parse a page as a browser does, and recover what a finished tree does not show.

A browser gives a form every control between its start tag and the next ``</form>``, even
where misnesting puts them outside the form's element. The parser reports no positions, so the
source is marked before it is parsed, and the marks are read back from the tree.
"""

import re
import secrets
from dataclasses import dataclass
from itertools import pairwise

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

#: The elements that a form can own.
CONTROLS = ("button", "fieldset", "input", "object", "output", "select", "textarea")

# Random, so that no page holds it already.
_MARK = f"mark-{secrets.token_hex(4)}"
_FORM_ENDS = re.compile(rb"</form(?=[\s/>])", re.IGNORECASE)
_FORM_PARTS = re.compile(rf"<(?:/?form|{'|'.join(CONTROLS)})(?=[\s/>])".encode(), re.IGNORECASE)

#: Elements that ``</form>`` closes along with the form.
_CLOSED_WITH_FORM = frozenset({"dd", "dt", "li", "optgroup", "option", "p"})


@dataclass(frozen=True)
class Page:
    """A parsed page. Nodes are named by their ``mem_id``."""

    tree: LexborHTMLParser
    #: The forms that have a tool name and do not end at their own end tag.
    misnested: set[int]
    #: The form that was open when each control was parsed. Empty unless a form is misnested.
    open_forms: dict[int, LexborNode]


def parse(source: bytes) -> Page:
    tree, marked = _parse_marked(source, _FORM_ENDS)
    if not _misnested(tree):
        return Page(tree, set(), {})
    tree, marked = _parse_marked(source, _FORM_PARTS)
    return Page(tree, _misnested(tree), _open_forms(marked))


def tool_tags(source: bytes) -> list[tuple[str, bool]]:
    """List the tool name on every form tag, and whether the tag is in inert markup.

    This includes the tags that the parser drops. They survive when renamed.
    """
    source = re.sub(rb"(?i)<(/?)(?:template|noscript)(?=[\s/>])", rb"<\1inert-markup", source)
    source = re.sub(rb"(?i)<form(?=[\s/>])", b"<link %b " % _MARK.encode(), source)
    tree = _tree(source)
    inert = {tag.mem_id for tag in tree.css(f"inert-markup link[{_MARK}]")}
    tags = tree.css(f"link[{_MARK}][toolname]")
    return [(tag.attrs.sget("toolname"), tag.mem_id in inert) for tag in tags]


def _tree(source: bytes) -> LexborHTMLParser:
    return LexborHTMLParser(source, scripting=True, options=LexborDocumentOptions.WO_EVENTS)


def _parse_marked(
    source: bytes, pattern: re.Pattern[bytes]
) -> tuple[LexborHTMLParser, list[LexborNode]]:
    """Give the tree, and a node for each tag that the pattern matches, in source order."""
    tags = list(pattern.finditer(source))
    tree, marked = _mark(source, tags)
    if len(marked) < len(tags):
        # The other matches are text, as in a script or an attribute, which a mark would alter.
        tree, marked = _mark(source, [tag for tag in tags if tag.start() in marked])
    return tree, [marked[position] for position in sorted(marked)]


def _mark(
    source: bytes, tags: list[re.Match[bytes]]
) -> tuple[LexborHTMLParser, dict[int, LexborNode]]:
    parts = []
    copied = 0
    for tag in tags:
        mark = b"%b=%d" % (_MARK.encode(), tag.start())
        parts.append(source[copied : tag.start()])
        if tag[0].startswith(b"</"):
            # An empty template stays where it is written, even in a table, and moves nothing.
            parts.append(b"<template %b></template>%b" % (mark, tag[0]))
        else:
            parts.append(b"%b %b " % (tag[0], mark))
        copied = tag.end()
    tree = _tree(b"".join([*parts, source[copied:]]))

    # After a tag that lacks its ">", a mark lands on that tag instead of its own.
    names = {tag.start(): tag[0][1:].lower().decode().replace("/form", "template") for tag in tags}
    nodes = ((int(node.attrs.sget(_MARK)), node) for node in tree.css(f"[{_MARK}]"))
    return tree, {position: node for position, node in nodes if node.tag == names[position]}


def _misnested(tree: LexborHTMLParser) -> set[int]:
    nodes = tree.css(f"form, template[{_MARK}]")
    return {
        node.mem_id
        for node, following in pairwise([*nodes, None])
        if node is not None and "toolname" in node.attrs and not _ends(node, following)
    }


def _ends(form: LexborNode, mark: LexborNode | None) -> bool:
    if mark is None or mark.tag != "template":
        return False
    parent = mark.parent
    while parent is not None and parent.tag in _CLOSED_WITH_FORM:
        parent = parent.parent
    return parent is not None and parent.mem_id == form.mem_id


def _open_forms(marked: list[LexborNode]) -> dict[int, LexborNode]:
    forms = {}
    current = None
    for node in marked:
        if node.tag == "form":
            current = node
        elif node.tag == "template":
            current = None
        elif current is not None:
            forms[node.mem_id] = current
    return forms
