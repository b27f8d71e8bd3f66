"""Copy a parsed page into BeautifulSoup, by way of an outline.

An outline is a page's nodes as a flat list of plain data. A lean outline holds only what decides
the page's tools. It stays the same when a CSRF token, a typed value or the rest of the page
changes, which makes it a good cache key. Tools are read from the outline alone, so the key cannot
leave out something that they depend on.
"""

from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement
from selectolax.lexbor import LexborNode

from .controls import SHADOW_ROOT
from .parse import CONTROLS, ParsedPage

#: Nodes in document order. A tag is ``(depth, name, attributes)``; text is ``(depth, text, None)``.
Outline = list[tuple[int, str, dict[str, str] | None]]

# These attributes record what the parser saw and the finished tree does not show. No page can
# write their names, since each holds a space.
MISNESTED = "is misnested"
FORM_NUMBER = "form number"
OPEN_FORM = "open form"

_ANY_CONTROL = ", ".join(CONTROLS)
_READ_WHOLE = frozenset({"label", "select"})
_DECISIVE_ATTRIBUTES = frozenset(
    {"action", "aria-description", "disabled", "for", "form", "id", "max", "method", "min"}
    | {"label", "multiple", "name", "pattern", "readonly", "required", "step", "type", "value"}
    | {"toolautosubmit", "tooldescription", "toolname", "toolparamdescription", "tooltitle"}
)
_DECISIVE_VALUES = frozenset({"checkbox", "number", "radio", "range"})

#: SVG and MathML elements whose children are HTML again.
_BACK_TO_HTML = frozenset({"desc", "foreignObject", "mi", "mn", "mo", "ms", "mtext", "title"})
_SHADOW_HOSTS = frozenset(
    {"article", "aside", "blockquote", "body", "div", "footer", "h1", "h2", "h3", "h4", "h5"}
    | {"h6", "header", "main", "nav", "p", "section", "span"}
)


def full_outline(page: ParsedPage) -> Outline:
    """Return every element and text of the page."""
    return _outline(page, None)


def lean_outline(page: ParsedPage) -> Outline:
    """Return only the elements, attributes and text that can change a tool."""
    return _outline(page, _decisive_nodes(page))


def to_soup(outline: Outline) -> BeautifulSoup:
    """Build the BeautifulSoup tree that an outline describes."""
    soup = BeautifulSoup("", "html.parser")
    ancestors: list[Tag] = [soup]
    previous: PageElement = soup
    for depth, name_or_text, attributes in outline:
        del ancestors[depth + 1 :]
        parent = ancestors[-1]
        node: PageElement
        if attributes is None:
            node = NavigableString(name_or_text)
        else:
            node = Tag(name=name_or_text, attrs=attributes)
            ancestors.append(node)
        # BeautifulSoup's own builders link nodes this way. append() is slow on a deep page.
        node.setup(parent, previous)
        parent.contents.append(node)
        previous = node
    return soup


def _decisive_nodes(page: ParsedPage) -> set[int]:
    """Return the ids of the elements that can change a tool, and of their ancestors."""
    tree, forms = page.tree, page.forms
    nodes = list(forms)
    if form_ids := {form.id for form in forms} - {None}:
        nodes += [node for node in tree.css("[form]") if node.attrs["form"] in form_ids]
    if page.misnested:
        nodes += [*tree.css(_ANY_CONTROL), *page.open_forms.values()]
    else:
        nodes += [control for form in forms for control in form.css(_ANY_CONTROL)]

    ids = {node.id for node in nodes} - {None}
    # An earlier element with the same id takes over a label or a form attribute.
    nodes += [node for node in tree.css("[id]") if node.id in ids]
    nodes += [node for node in tree.css("label[for]") if node.attrs["for"] in ids]
    # Selectors do not reach into a shadow root, so it is kept whatever it holds.
    nodes += tree.css("template[shadowrootmode]")

    found = set()
    while nodes:
        node: LexborNode | None = nodes.pop()
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            if node.tag == "fieldset" and "disabled" in node.attrs:
                # Controls in its first legend stay enabled, so it matters which legend is first.
                nodes += [child for child in node.iter() if child.tag == "legend"]
            node = node.parent
    return found


def _outline(page: ParsedPage, wanted: set[int] | None) -> Outline:
    outline: Outline = []
    open_forms = dict.fromkeys(form.mem_id for form in page.open_forms.values())
    numbers = {form: str(number) for number, form in enumerate(open_forms)}
    shadow_hosts: set[int] = set()
    root = [] if page.tree.root is None else [page.tree.root]

    # For each open element: its remaining children, whether all are kept, and whether they are
    # foreign. Recursion would overflow on deep pages.
    stack: list[tuple[Iterator[LexborNode], bool, bool]] = [(iter(root), wanted is None, False)]
    while stack:
        children, whole, foreign = stack[-1]
        for node in children:
            if not (whole or node.mem_id in (wanted or ())):
                continue
            if node.is_text_node:
                outline.append((len(stack) - 1, node.text_content or "", None))
            elif node.is_element_node:
                break
        else:
            stack.pop()
            continue

        name = node.tag or ""
        attributes = _attributes(node, name, lean=wanted is not None)
        if page.misnested:
            attributes |= _parser_state(page, node.mem_id, numbers)
        if foreign or name in ("svg", "math"):
            name, foreign = f"foreign:{name}", not _holds_html(node)
        elif name == "template" and _attach_shadow(node, shadow_hosts):
            name, node = SHADOW_ROOT, node.template_fragments()[0]
        outline.append((len(stack) - 1, name, attributes))
        whole = whole or name in _READ_WHOLE or name == SHADOW_ROOT
        stack.append((node.iter(include_text=whole), whole, foreign))
    return outline


def _attributes(node: LexborNode, name: str, *, lean: bool) -> dict[str, str]:
    attributes = {
        key: value or ""
        for key, value in node.attributes.items()
        if not lean or key in _DECISIVE_ATTRIBUTES
    }
    if lean and name != "option" and attributes.get("type", "").lower() not in _DECISIVE_VALUES:
        attributes.pop("value", None)
    return attributes


def _parser_state(page: ParsedPage, node: int, numbers: dict[int, str]) -> dict[str, str]:
    state = {}
    if node in page.misnested:
        state[MISNESTED] = ""
    if node in numbers:
        state[FORM_NUMBER] = numbers[node]
    if node in page.open_forms:
        state[OPEN_FORM] = numbers[page.open_forms[node].mem_id]
    return state


def _holds_html(foreign: LexborNode) -> bool:
    if foreign.tag == "annotation-xml":
        return foreign.attrs.sget("encoding").lower() in ("application/xhtml+xml", "text/html")
    return foreign.tag in _BACK_TO_HTML


def _attach_shadow(template: LexborNode, hosts: set[int]) -> bool:
    """Tell whether a template becomes its parent's shadow root. Only the first one does."""
    host = template.parent
    if template.attrs.sget("shadowrootmode").lower() not in ("open", "closed"):
        return False
    if host is None or host.tag is None or host.mem_id in hosts:
        return False
    hosts.add(host.mem_id)
    return host.tag in _SHADOW_HOSTS or "-" in host.tag
