"""Parse a page as a browser does, and recover what a finished tree does not show.

A browser gives a form every control between its start tag and the next ``</form>``, even
where misnesting puts them outside the form's element. The parser reports no positions, so the
source is marked before it is parsed, and the marks are read back from the tree.
"""

import re
import secrets
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from bs4 import UnicodeDammit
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

#: The longest page that is read: in characters for text, in bytes otherwise.
MAX_PAGE_SIZE = 5_000_000

#: Chromium nests elements no deeper than this.
_MAX_DEPTH = 512

#: A page that nests no deeper than this parses quickly, so it is not flattened.
_HARMLESS_DEPTH = 4096
_CHUNK = 4096

#: Tags that nest, leaving out void elements and those whose end tag is optional.
_NESTING_TAG = re.compile(
    rb"<(?!/?(?:area|br|col|d[dt]|embed|form|hr|img|input|li|link|meta|option|p|source|t[dhr]"
    rb"|track|wbr)[\s/>])(/?)([a-z][a-z0-9-]*+)[^<>]*+>",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ParsedPage:
    """A parsed page. Nodes are named by their ``mem_id``."""

    tree: LexborHTMLParser
    #: The forms that were asked for.
    forms: list[LexborNode]
    #: Those whose element does not end at their own end tag.
    misnested: set[int]
    #: The form that was open when each control was parsed. Empty unless a form is misnested.
    open_forms: dict[int, LexborNode]


def parse(source: bytes) -> ParsedPage:
    """Parse a page for its tools. If a tool's form is misnested, every control must be marked."""
    page = _page(_parse_marked(source, _TOOL_ENDS)[0], "form[toolname]", {})
    return parse_forms(source, "form[toolname]") if page.misnested else page


def parse_forms(source: bytes, selector: str = "form") -> ParsedPage:
    """Parse a page, and learn which form was open when each control was met."""
    tree, marked = _parse_marked(source, _FORM_PARTS)
    return _page(tree, selector, _open_forms(marked))


def parse_text(source: bytes) -> LexborHTMLParser:
    """Parse a page with no regard to its forms, and so with no marks in it."""
    return _tree(source)


def linked_data_in(html: str) -> list[str]:
    """Return the text of each JSON-LD block."""
    scripts = _tree(_bounded(html.encode(errors="replace"))).css("script[type]")
    return [
        s.text() for s in scripts if s.attrs.sget("type").strip().lower() == "application/ld+json"
    ]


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


def _page(tree: LexborHTMLParser, selector: str, open_forms: dict[int, LexborNode]) -> ParsedPage:
    nodes = tree.css(f"{selector}, template[{_MARK}]")
    forms = [pair for pair in zip_longest(nodes, nodes[1:]) if pair[0].tag == "form"]
    misnested = {form.mem_id for form, following in forms if not _ends(form, following)}
    return ParsedPage(tree, [form for form, _ in forms], misnested, open_forms)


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


def annotated_source(html: str | bytes, attribute: bytes) -> bytes | None:
    """Return the page's source, or ``None`` if it does not mention the attribute."""
    source = source_of(html)
    return source if attribute in source.lower() else None


def source_of(html: str | bytes) -> bytes:
    """Return the page as UTF-8, of bounded size and depth."""
    if len(html) > MAX_PAGE_SIZE:
        raise ValueError(
            f"The page's size is {len(html):,}, and only pages of up to {MAX_PAGE_SIZE:,} are"
            " read. Move the form or the text to a smaller page."
        )
    if isinstance(html, bytes):
        html = _decode(html)
    return _bounded(html.removeprefix("\ufeff").encode(errors="replace"))


def _bounded(source: bytes) -> bytes:
    return _flatten(source) if _may_be_deep(source) else source


def _decode(html: bytes) -> str:
    # Browsers read a page labelled Latin-1 as windows-1252. With Latin-1 excluded, so does this.
    decoded = UnicodeDammit(
        html, is_html=True, user_encodings=["utf-8"], exclude_encodings=["iso-8859-1"]
    )
    return decoded.unicode_markup or ""


def _may_be_deep(source: bytes) -> bool:
    """Estimate the nesting cheaply, by counting start and end tags in chunks of the source."""
    if source.count(b"<") <= _HARMLESS_DEPTH:
        return False
    opened = (
        source.count(b"<", at, at + _CHUNK) - 2 * source.count(b"</", at, at + _CHUNK + 1)
        for at in range(0, len(source), _CHUNK)
    )
    return max(accumulate(opened)) > _HARMLESS_DEPTH


def _flatten(source: bytes) -> bytes:
    """Close elements as soon as they open, once their kind is nested past Chromium's limit.

    An HTML parser searches the open elements at most tags, so its time grows with the square of
    the depth.
    """
    depths = Counter[bytes]()
    parts = []
    copied = 0
    for tag in _NESTING_TAG.finditer(source):
        name = tag[2].lower()
        depth = depths[name]
        if not tag[1]:
            depths[name] = depth + 1
            if depth >= _MAX_DEPTH:
                parts += [source[copied : tag.end()], b"</%b>" % name]
                copied = tag.end()
        elif depth:
            depths[name] = depth - 1
            if depth > _MAX_DEPTH:
                parts.append(source[copied : tag.start()])
                copied = tag.end()
    return b"".join([*parts, source[copied:]])
