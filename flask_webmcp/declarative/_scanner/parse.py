"""Parse a page as a browser does, and recover what a finished tree does not show.

A browser gives a form every control between its start tag and the next ``</form>``, even
where misnesting puts them outside the form's element. The parser reports no positions, so the
source is marked before it is parsed, and the marks are read back from the tree.
"""

import re
import secrets
from dataclasses import dataclass
from itertools import zip_longest

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

#: The elements that a form can own. Chromium leaves <object> out of tools altogether.
CONTROLS = ("button", "fieldset", "input", "output", "select", "textarea")

# The attribute that marks a tag. It is random, so that no page holds it already.
_MARK = f"mark-{secrets.token_hex(4)}"

# Each pattern is matched against the source in lower case, and captures the name of a tag to mark.
_TOOL_ENDS = re.compile(rb"toolname.*?(?:<(/form)[\s/>]|\Z)", re.DOTALL)
_FORM_PARTS = re.compile(rf"<(/?form|{'|'.join(CONTROLS)})[\s/>]".encode())

#: Elements that ``</form>`` closes along with the form.
_CLOSED_WITH_FORM = frozenset({"dd", "dt", "li", "optgroup", "option", "p"})


@dataclass(frozen=True)
class Page:
    """A parsed page. Nodes are named by their ``mem_id``."""

    tree: LexborHTMLParser
    #: The forms that have a tool name.
    forms: list[LexborNode]
    #: The tool forms whose element does not end at their own end tag.
    misnested: set[int]
    #: The form that was open when each control was parsed. Empty unless a form is misnested.
    open_forms: dict[int, LexborNode]


def parse(source: bytes) -> Page:
    """Parse a page. If a tool's form is misnested, parse it again with every control marked."""
    tree, _ = _parse_marked(source, _TOOL_ENDS)
    page = _page(tree, {})
    if not page.misnested:
        return page
    tree, marked = _parse_marked(source, _FORM_PARTS)
    return _page(tree, _open_forms(marked))


def tool_tags(source: bytes) -> list[tuple[str, bool]]:
    """List the tool name on every form tag, and whether the tag is in inert markup.

    This includes the form tags that a parser would drop, such as a nested one. They are renamed
    to ``link`` first, which the parser keeps.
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
    """Return the tree, and a node for each tag that the pattern matches, in source order."""
    tags = {match.start(1): match[1] for match in pattern.finditer(source.lower()) if match[1]}
    tree, marked = _mark(source, tags)
    if len(marked) < len(tags):
        # The other matches are text, as in a script or an attribute, which a mark would alter.
        tree, marked = _mark(source, {at: name for at, name in tags.items() if at in marked})
    return tree, [marked[at] for at in sorted(marked)]


def _mark(source: bytes, tags: dict[int, bytes]) -> tuple[LexborHTMLParser, dict[int, LexborNode]]:
    """Mark some tags and parse the source. Return the tree, and the marked nodes by position.

    :param tags: The name of each tag to mark, by the position at which the name starts.
    """
    parts = []
    copied = 0
    for at, name in tags.items():
        mark = f"{_MARK}={at}".encode()
        # An empty template stays where it is written, even in a table, and moves nothing.
        marked = b"template %b></template></form" if name == b"/form" else name + b" %b "
        parts += [source[copied:at], marked % mark]
        copied = at + len(name)
    tree = _tree(b"".join([*parts, source[copied:]]))

    nodes = {}
    for node in tree.css(f"[{_MARK}]"):
        at = int(node.attrs.sget(_MARK))
        # After a tag that lacks its ">", a mark lands on that tag instead of its own.
        if node.tag == tags[at].decode().replace("/form", "template"):
            nodes[at] = node
    return tree, nodes


def _page(tree: LexborHTMLParser, open_forms: dict[int, LexborNode]) -> Page:
    nodes = tree.css(f"form[toolname], template[{_MARK}]")
    forms = [pair for pair in zip_longest(nodes, nodes[1:]) if pair[0].tag == "form"]
    misnested = {form.mem_id for form, following in forms if not _ends(form, following)}
    return Page(tree, [form for form, _ in forms], misnested, open_forms)


def _ends(form: LexborNode, mark: LexborNode | None) -> bool:
    """Tell whether the mark of a form's end tag landed inside that form."""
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
