"""Find the tools on a page.

Lexbor parses the page, since it builds the tree that a browser builds and is fast enough to run
on every response. BeautifulSoup then reads the part of the page that decides its tools. The result
is cached, so that this second step runs once for each template.
"""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .controls import attribute, keyword
from .forms import Form, read_forms, tool_forms
from .outline import full_outline, lean_outline, to_soup
from .parse import parse
from .schema import input_schema
from .source import annotated_source

_CACHED_OUTLINES = 128
_MAX_CACHED_LENGTH = 100_000


@dataclass(frozen=True)
class FormTool:
    """The tool that Chromium derives from one form.

    .. code-block:: python

        >>> (tool,) = scan_forms('<form toolname="find" tooldescription="Find a book."></form>')
        >>> tool.name, tool.method, tool.autosubmit
        ('find', 'get', False)

    :param name: The ``toolname`` attribute.
    :param title: The ``tooltitle`` attribute, or ``""``.
    :param description: The ``tooldescription`` attribute.
    :param input_schema: The JSON Schema of the fields that an agent can set.
    :param autosubmit: Whether a call submits the form, rather than leaving that to the person.
    :param method: ``"get"``, ``"post"`` or ``"dialog"``, as the DOM gives it.
    :param action: The ``action`` attribute as written, or ``""`` for the page's own URL.
    """

    name: str
    title: str
    description: str
    input_schema: dict[str, Any]
    autosubmit: bool
    method: str
    action: str


def scan_forms(html: str | bytes) -> list[FormTool]:
    """List the tools that Chromium derives from a page's forms, sorted by name as it sorts them.

    Scripts are not run, so a form that a script adds or changes is read as it was served.

    .. code-block:: python

        >>> (tool,) = scan_forms(
        ...     '<form toolname="find" tooldescription="Find a book.">'
        ...     '<label>Title <input name="q" required></label></form>'
        ... )
        >>> tool.input_schema["properties"]
        {'q': {'type': 'string', 'description': 'Title'}}

    :param html: A page or a fragment. Bytes that are not UTF-8 are decoded by their byte-order
        mark or ``<meta>`` charset.
    :raises ValueError: If ``html`` is longer than 5,000,000 characters or bytes.
    """
    return _scan(html, with_groups=False)


def offered_forms(html: str | bytes) -> list[FormTool]:
    """List the tools that the runtime offers. Unlike :func:`scan_forms`, this describes groups."""
    return _scan(html, with_groups=True)


def _scan(html: str | bytes, *, with_groups: bool) -> list[FormTool]:
    source = annotated_source(html, b"toolname")
    if source is None:
        return []
    outline = json.dumps(lean_outline(parse(source)))
    read = _read_cached if len(outline) <= _MAX_CACHED_LENGTH else _read
    return [FormTool(**fields) for fields in json.loads(read(outline, with_groups))]


def find_form(html: str | bytes, name: str) -> Form | None:
    """Return the form behind a tool, with all its controls and values. This is not cached."""
    source = annotated_source(html, b"toolname")
    if source is None:
        return None
    return tool_forms(read_forms(to_soup(full_outline(parse(source))))).get(name)


def describe(form: Form, *, with_groups: bool = False) -> FormTool:
    """Return the tool that Chromium derives from a form."""
    method = keyword(form.element, "method")
    return FormTool(
        name=form.name,
        title=attribute(form.element, "tooltitle"),
        description=attribute(form.element, "tooldescription"),
        input_schema=input_schema(form, with_groups=with_groups),
        autosubmit=form.autosubmit,
        method=method if method in ("post", "dialog") else "get",
        action=attribute(form.element, "action"),
    )


def _read(outline: str, with_groups: bool) -> str:
    # The result is JSON text, so that no caller can change what the cache holds.
    forms = tool_forms(read_forms(to_soup(json.loads(outline))))
    tools = [describe(forms[name], with_groups=with_groups) for name in sorted(forms)]
    return json.dumps([vars(tool) for tool in tools])


_read_cached = lru_cache(_CACHED_OUTLINES)(_read)
