"""Find the tools on a page.

Lexbor parses the page, since it builds the tree that a browser builds and is fast enough to run
on every response. BeautifulSoup then reads the part of the page that decides its tools. The result
is cached, so that this second step runs once for each template.
"""

import json
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Any

from bs4 import Tag

from .._hosts import MAX_CHOICES_IN_A_SCHEMA, UNLISTED_NOTE
from .._html.choices import Options, adds_to_value, options_of
from .._html.controls import TEXT_TYPES, Control, attribute, keyword
from .._html.forms import Form, read_forms, tool_forms
from .._html.outline import full_outline, lean_outline, to_soup
from .._html.parse import annotated_source, parse
from .._html.values import parse_number
from . import _patterns

_CACHED_OUTLINES = 128
_MAX_CACHED_LENGTH = 100_000

Schema = dict[str, Any]

_DATE_NOTE = "Dates MUST be provided in 'YYYY-MM-DD' format."
_MONTH = "[0-9]{4}-(0[1-9]|1[0-2])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9]"
_FORMATS = {
    "color": "^#[0-9a-zA-Z]{6}$",
    "date": "date",
    "month": f"^{_MONTH}$",
    "week": "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
}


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
    return _scan(html, as_offered=False)


def offered_forms(html: str | bytes) -> list[FormTool]:
    """List the tools that the runtime offers. :func:`input_schema` says how they differ."""
    return _scan(html, as_offered=True)


def _scan(html: str | bytes, *, as_offered: bool) -> list[FormTool]:
    source = annotated_source(html, b"toolname")
    if source is None:
        return []
    outline = json.dumps(lean_outline(parse(source)))
    read = _read_cached if len(outline) <= _MAX_CACHED_LENGTH else _read
    return [FormTool(**fields) for fields in json.loads(read(outline, as_offered))]


def find_form(html: str | bytes, name: str) -> Form | None:
    """Return the form behind a tool, with all its controls and values. This is not cached."""
    source = annotated_source(html, b"toolname")
    if source is None:
        return None
    return tool_forms(read_forms(to_soup(full_outline(parse(source))))).get(name)


def describe(form: Form, *, as_offered: bool = False) -> FormTool:
    """Return the tool that Chromium derives from a form."""
    method = keyword(form.element, "method")
    return FormTool(
        name=form.name,
        title=attribute(form.element, "tooltitle"),
        description=attribute(form.element, "tooldescription"),
        input_schema=input_schema(form, as_offered=as_offered),
        autosubmit=form.autosubmit,
        method=method if method in ("post", "dialog") else "get",
        action=attribute(form.element, "action"),
    )


def _read(outline: str, as_offered: bool) -> str:
    # The result is JSON text, so that no caller can change what the cache holds.
    forms = tool_forms(read_forms(to_soup(json.loads(outline))))
    tools = [describe(forms[name], as_offered=as_offered) for name in sorted(forms)]
    return json.dumps([vars(tool) for tool in tools])


_read_cached = lru_cache(_CACHED_OUTLINES)(_read)


def input_schema(form: Form, *, as_offered: bool = False) -> Schema:
    """Return the JSON Schema of a form's parameters.

    :param as_offered: Write the runtime's schema, and not Chromium's. It also uses each
        :func:`shared_description`, lists each choice once, and does not list a long list.
        ``static/forms/parameters.js`` writes the same from the open page.
    """
    parameters = [
        (name, group) for name, group in form.parameters.items() if name or not as_offered
    ]
    return {
        "type": "object",
        "properties": {name: _property(form, group, as_offered) for name, group in parameters},
        "required": [name for name, group in parameters if _is_required(group)],
    }


def _is_required(group: list[Control]) -> bool:
    return any(control.has("required") for control in group)


def description(form: Form, group: list[Control]) -> str:
    """Return the description that Chromium reads for a parameter, or ``""``."""
    if len(group) > 1:
        fieldset = _common_fieldset(form, group)
        return "" if fieldset is None else attribute(fieldset, "toolparamdescription")
    (control,) = group
    return control.get("toolparamdescription") or control.label or control.get("aria-description")


def shared_description(group: list[Control]) -> str:
    """Return the ``toolparamdescription`` that every radio button or checkbox of a group has.

    WTForms renders a group with no ``fieldset``, and copies its attributes to each member.
    """
    texts = {control.get("toolparamdescription") for control in group}
    return texts.pop() if len(texts) == 1 else ""


def _property(form: Form, group: list[Control], as_offered: bool) -> Schema:
    schema = _value_schema(group)
    text = description(form, group) or (shared_description(group) if as_offered else "")
    if group[0].kind == "date":
        text = _with_note(text, _DATE_NOTE)
    elif as_offered and schema["type"] != "boolean" and (options := options_of(group)) is not None:
        if _is_required(group) and group[0].kind == "select":
            options.pop("", None)
        is_listed = 0 < len(options) <= MAX_CHOICES_IN_A_SCHEMA
        choice = {"type": "string"} | (_list_of(options) if is_listed else {})
        schema = schema | {"items": choice} if "items" in schema else choice
        text = text if is_listed else _with_note(text, UNLISTED_NOTE)
    return {**schema, "description": text} if text else schema


def _with_note(text: str, note: str) -> str:
    return f"{text} ({note})" if text else note


def _list_of(options: Options) -> Schema:
    if not any(adds_to_value(value, label) for value, label in options.items()):
        return {"enum": list(options)}
    return {
        "anyOf": [{"const": value, "title": label or value} for value, label in options.items()]
    }


def _value_schema(group: list[Control]) -> Schema:
    control = group[0]
    match control.kind:
        case "checkbox" if len(group) == 1:
            return {"type": "boolean"}
        case "checkbox" | "radio":
            items = [(item.value, item.label or None) for item in group]
            return _choice(items, many=control.kind == "checkbox")
        case "select":
            items = [(option.value, option.text) for option in control.options]
            return _choice(items, many=control.has("multiple"))
        case "number":
            return _number(control) | _pattern(control)
        case "range":
            return _range(control)
        case "time":
            return {"type": "string", "format": f"^{_TIME}{_seconds(control)}$"}
        case "datetime-local":
            return {"type": "string", "format": f"^{_MONTH}-[0-9]{{2}}T{_TIME}{_seconds(control)}$"}
        case kind if kind in _FORMATS:
            return {"type": "string", "format": _FORMATS[kind]}
        case kind if kind in TEXT_TYPES or kind == "hidden":
            return {"type": "string"} | _pattern(control)
        case _:
            return {"type": "string"}


def _choice(items: list[tuple[str, str | None]], *, many: bool) -> Schema:
    choice = {
        "type": "string",
        "anyOf": [
            {"type": "string", "const": value} | ({} if title is None else {"title": title})
            for value, title in items
        ],
        "enum": [value for value, _ in items],
    }
    return {"type": "array", "items": choice, "uniqueItems": True} if many else choice


def _pattern(control: Control) -> Schema:
    pattern = control.get("pattern")
    return {"pattern": pattern} if control.has("pattern") and _patterns.is_valid(pattern) else {}


def _number(control: Control) -> Schema:
    bounds = {"minimum": _parse(control, "min"), "maximum": _parse(control, "max")}
    schema: Schema = {"type": "number"}
    schema |= {key: _plain(bound) for key, bound in bounds.items() if bound is not None}
    return schema if keyword(control.element, "step") == "any" else schema | _multiple_of(control)


def _range(control: Control) -> Schema:
    low, high = _parse(control, "min") or 0.0, _parse(control, "max")
    high = max(low, 100.0 if high is None else high)
    schema = {"type": "number", "minimum": _plain(low), "maximum": _plain(high)}
    return schema | _multiple_of(control)


def _multiple_of(control: Control) -> Schema:
    step = _step(control, default=1.0)
    base = _parse(control, "min")
    if base is None:
        base = _parse(control, "value") or 0.0
    # The arithmetic is decimal, because 0.3 is not a multiple of 0.1 in binary.
    offset = Fraction(Decimal(repr(base))) % Fraction(Decimal(repr(step)))
    return {} if offset else {"multipleOf": _plain(step)}


def _seconds(control: Control) -> str:
    step = round(_step(control, default=60.0), 3)
    if step < 1:
        return r"(:[0-5][0-9](\.[0-9]{1,3})?)?"
    return "(:[0-5][0-9])?" if step < 60 else ""


def _step(control: Control, *, default: float) -> float:
    step = _parse(control, "step")
    return step if step is not None and step > 0 else default


def _parse(control: Control, name: str) -> float | None:
    return parse_number(control.get(name))


def _plain(number: float) -> float:
    """Write a number as Chromium does: whole, or with at most 15 significant digits."""
    if not number.is_integer():
        return float(f"{number:.15g}")
    return int(Decimal(repr(number))) if abs(number) < 1e21 else number


def _common_fieldset(form: Form, group: list[Control]) -> Tag | None:
    # The group is in document order, so an ancestor of its first and last members holds them all.
    tag = _common_ancestor(group[0].element, group[-1].element)
    while tag is not None and tag is not form.element:
        if tag.name == "fieldset":
            return tag
        tag = tag.parent
    return None


def _common_ancestor(first: Tag, last: Tag) -> Tag | None:
    seen = set()
    for tag in chain.from_iterable(zip_longest(first.parents, last.parents)):
        if tag is not None and id(tag) in seen:
            return tag
        seen.add(id(tag))
    return None
