"""Report the forms that give no tool, or a tool that cannot be used as it claims."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from bs4 import BeautifulSoup, Tag

from .._definition import NAME
from .._finding import Finding
from .._html.controls import attribute
from .._html.forms import Form, read_forms, tool_forms
from .._html.outline import MISNESTED, full_outline, to_soup
from .._html.parse import annotated_source, parse, tool_tags
from .._page.form_helpers import PERSON_SUBMITS
from ._check_fields import check_fields, hidden_elements

#: A description with one of these words is taken to say that the form waits for the person.
_SAYS_IT_WAITS = re.compile(
    r"\b(?:only fills|(?:does not|doesn't|without) (?:submit|send)|wait|review"
    r"|(?:person|user|human|customer|visitor)\b[^.]*\b(?:submit|send|confirm|press|click))",
    re.IGNORECASE,
)

FORM_ATTRIBUTES = ("toolname", "tooldescription", "tooltitle", "toolautosubmit")
_FIELD_ATTRIBUTES = ("toolparamdescription",)
_SHORTEST_ABBREVIATION = len("tooldesc")


def check_forms(html: str | bytes, *, tool_names: Iterable[str] = ()) -> list[Finding]:
    """List where a page's annotated forms give no tool or would mislead an agent.

    Each :class:`Finding` has a ``form``, a ``field``, a ``problem``, a ``remedy`` and a
    ``severity``, which is ``"error"`` or ``"warning"``. Forms without annotations are not reported.

    .. code-block:: python

        >>> for finding in check_forms('<form toolname="find"></form>'):
        ...     print(finding)
        error: form 'find': It gives no tool, because it has no tooldescription. Add one ...

    :param html: A page or a fragment, as for :func:`scan_forms`.
    :param tool_names: The names of the page's other tools, which no form may share.
    :raises ValueError: If ``html`` is longer than 5,000,000 characters or bytes.
    """
    source = annotated_source(html, b"tool")
    if source is None:
        return []
    soup = to_soup(full_outline(parse(source)))
    forms = read_forms(soup)
    tools = tool_forms(forms)
    taken = frozenset(tool_names)
    hidden = hidden_elements(soup)

    findings: list[Finding] = []
    for form in forms:
        findings += check_spelling(form, _identify(form.element))
        if tools.get(form.name) is form:
            findings += _check_tool(form, taken)
            findings += _check_waiting(form, hidden)
            findings += check_fields(form, hidden)
        elif any(name in form.element.attrs for name in FORM_ATTRIBUTES):
            findings += _why_no_tool(form)
    findings += _dropped_forms(source, forms)
    findings += _not_forms(soup)
    return list(dict.fromkeys(findings))


def _no_tool(form: str, reason: str, remedy: str) -> Finding:
    return Finding(form, None, f"It gives no tool, because {reason}.", remedy)


def _identify(element: Tag) -> str:
    """Return the tool's name, or else enough of the tag for a developer to find it."""
    if name := attribute(element, "toolname"):
        return name
    for key in ("id", "name", "action", "tooldescription"):
        if value := attribute(element, key):
            return f'<{element.name} {key}="{value}">'
    return f"<{element.name}>"


def _why_no_tool(form: Form) -> Iterator[Finding]:
    where = _identify(form.element)
    valid = NAME.fullmatch(form.name)
    if not valid:
        yield _no_tool(
            where,
            "its toolname is not valid" if form.name else "it has no toolname",
            "Give it a toolname of 1 to 128 ASCII letters, digits, '_', '-' or '.'.",
        )
    if "tooldescription" not in form.element.attrs:
        yield _no_tool(where, "it has no tooldescription", "Add one that says what the form does.")
    elif valid:
        yield _no_tool(
            where,
            "an earlier form has the same toolname",
            "Give each form its own name, or annotate only one of them.",
        )


def _check_tool(form: Form, taken: frozenset[str]) -> Iterator[Finding]:
    if form.name in taken:
        yield Finding(
            form.name,
            None,
            "Another tool on the page has the same name, and only the first to register is kept.",
            "Rename the form's toolname or the other tool.",
        )
    if not attribute(form.element, "tooldescription").strip():
        yield Finding(
            form.name,
            None,
            "Its tooldescription is empty, so an agent cannot tell when to use it.",
            "Say what the form does.",
            "warning",
        )
    for control in form.controls:
        if form.autosubmit and control.kind == "password":
            yield Finding(
                form.name,
                control.name,
                "The form takes a password and has toolautosubmit, so an agent can submit it"
                " without the person seeing.",
                "Remove toolautosubmit.",
            )
    if MISNESTED in form.element.attrs:
        yield Finding(
            form.name,
            None,
            "Its markup is misnested or its end tag is missing, so a browser may give it other"
            " fields than the ones found here.",
            "Close every element inside the form, and put <form> and </form> in the same parent:"
            " around a table or inside one cell, never between rows.",
            "warning",
        )


def _check_waiting(form: Form, hidden: set[int]) -> Iterator[Finding]:
    """Check that the person can submit a form without autosubmit, and that the agent knows."""
    if form.autosubmit:
        return
    if not form.submit_buttons:
        yield Finding(
            form.name,
            None,
            "It has no submit button and no toolautosubmit, so every call fails.",
            "Add a submit button for the person to press.",
        )
    if id(form.element) in hidden:
        yield Finding(
            form.name,
            None,
            "It is hidden and has no toolautosubmit, so a call waits for a person who cannot see"
            " the form.",
            "Show the form, for example on the webmcp:call event, or add toolautosubmit.",
            "warning",
        )
    description = attribute(form.element, "tooldescription")
    if description.strip() and not _SAYS_IT_WAITS.search(description):
        yield Finding(
            form.name,
            None,
            "It has no toolautosubmit, and its tooldescription does not say that a call waits for"
            " the person.",
            f"Write the attributes with webmcp_form(), or add: {PERSON_SUBMITS}",
            "warning",
        )


def _dropped_forms(source: bytes, forms: list[Form]) -> Iterator[Finding]:
    parsed = Counter(form.name for form in forms if "toolname" in form.element.attrs)
    # A parsed form is matched to a tag outside <template> and <noscript> first.
    for name, inert in sorted(tool_tags(source), key=lambda tag: tag[1]):
        if parsed[name]:
            parsed[name] -= 1
        elif inert:
            yield Finding(
                name,
                None,
                "It gives no tool while it is inside <template> or <noscript>.",
                "Move it into the page itself. It may be hidden there.",
                "warning",
            )
        else:
            yield _no_tool(
                name,
                "it is nested in another form, where browsers ignore its tag",
                "Close the earlier form with </form> before this one starts.",
            )


def _not_forms(soup: BeautifulSoup) -> Iterator[Finding]:
    for element in soup.find_all(toolname=True):
        if element.name != "form":
            yield _no_tool(
                _identify(element),
                f"its toolname is on <{element.name}>",
                "Move the attributes to an HTML <form>.",
            )


def check_spelling(form: Form, where: str) -> Iterator[Finding]:
    """Check a form and its controls.

    :param where: What the findings call the form.
    """
    for written, meant in _misspelt(form.element, FORM_ATTRIBUTES):
        yield _finding(where, None, written, meant)
    if "toolname" not in form.element.attrs:
        return
    for control in form.controls:
        for written, meant in _misspelt(control.element, _FIELD_ATTRIBUTES):
            yield _finding(where, attribute(control.element, "name") or None, written, meant)


def _finding(form: str, field: str | None, written: str, meant: str) -> Finding:
    # An app may have data attributes of its own, such as data-tool-name in a shop that sells tools.
    is_data = written.startswith("data-")
    return Finding(
        form,
        field,
        f"Browsers ignore its attribute {written}.",
        f"If you meant {meant}, spell it that way.",
        "warning" if is_data or meant in ("tooltitle", *_FIELD_ATTRIBUTES) else "error",
    )


def _misspelt(element: Tag, annotations: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield each attribute that resembles an annotation which the element lacks, and that one."""
    for written in element.attrs:
        letters = re.sub("[^a-z]", "", written.removeprefix("data-"))
        if written in annotations or not re.search("tool(?!tip)|^autosubmit$", letters):
            continue
        is_long = len(letters) >= _SHORTEST_ABBREVIATION
        shortened = [name for name in annotations if is_long and name.startswith(letters)]
        candidates = shortened or get_close_matches(letters, annotations, cutoff=0.8)
        if candidates and candidates[0] not in element.attrs:
            yield written, candidates[0]
