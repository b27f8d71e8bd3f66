"""Fill an annotated form in and submit it with no browser, for ``ToolClient``."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode, urljoin, urlsplit

from .. import _wire
from .._envelope import Json
from .._schema import Rejected, refuse_unknown
from ._scanner.controls import TEXT_TYPES, Control
from ._scanner.forms import Form
from ._scanner.patterns import matches
from ._scanner.scan import describe, find_form

_SHAPES = {
    "date": (r"\d{4}-\d\d-\d\d", "Give a date as YYYY-MM-DD."),
    "datetime-local": (r"\d{4}-\d\d-\d\dT\d\d:\d\d.*", "Give a date and time as YYYY-MM-DDTHH:MM."),
    "email": (r"[^@\s]+@[^@\s]+(,\s*[^@\s]+@[^@\s]+)*", "Give an email address."),
    "month": (r"\d{4}-\d\d", "Give a month as YYYY-MM."),
    "number": (r"-?(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?", "Give a number."),
    "time": (r"\d\d:\d\d(:\d\d(\.\d+)?)?", "Give a time as HH:MM."),
    "url": (r"[A-Za-z][\w+.-]*:\S+", "Give a full URL."),
    "week": (r"\d{4}-W\d\d", "Give a week as YYYY-Www."),
}


class _Fault(Exception):
    pass


def request_for(html: str, page_url: str, name: str, input: Json) -> Json:
    """The request that the runtime makes for this input, or :exc:`Rejected`."""
    form = find_form(html, name)
    assert form is not None
    faults, given = refuse_unknown(input, list(form.parameters)), {}
    for key, group in form.parameters.items():
        try:
            if input.get(key) is not None:
                given[key] = _texts(group, input[key])
            if "novalidate" not in form.element.attrs and (form.autosubmit or key in given):
                initial = [text for control in group for text in control.submitted_values]
                _check_constraints(group, given.get(key, initial))
        except _Fault as fault:
            faults[key] = str(fault)
    if faults:
        raise Rejected(faults)

    button = next((c for c in form.controls if c.kind == "submit" and not c.disabled), None)
    tool, pairs = describe(form), urlencode(_pairs(form, given, button))
    url = urlsplit(urljoin(page_url, (button and button.get("formaction")) or tool.action))
    fields = {group[0].get("name"): _kind(group) for group in form.parameters.values()}
    headers = {_wire.FORM: quote(json.dumps({"name": name, "fields": fields}))}
    if tool.method != "post":
        return {"url": url._replace(query=pairs).geturl(), "method": "GET", "headers": headers}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    return {"url": url.geturl(), "method": "POST", "headers": headers, "body": pairs}


def _pairs(form: Form, given: Json, button: Control | None) -> list[tuple[str, str]]:
    pairs = []
    for control in form.controls:
        texts = control.submitted_values
        if control is button and control.get("name"):
            texts = [control.value]
        elif control.name in given and control in form.parameters[control.name]:
            texts = given[control.name]
            if control.kind in ("checkbox", "radio"):
                texts = [control.value] if control.value in texts else []
        pairs += [(control.get("name"), re.sub(r"\r\n?|\n", "\r\n", text)) for text in texts]
    return pairs


def _kind(group: list[Control]) -> str:
    first = group[0]
    if first.kind == "checkbox":
        return "array" if len(group) > 1 else "boolean"
    if first.kind == "select" and first.has("multiple"):
        return "array"
    return {"number": "number", "range": "number", "password": "password"}.get(first.kind, "string")


def _texts(group: list[Control], value: Any) -> list[str]:
    first, kind = group[0], _kind(group)
    if kind == "boolean":
        word = str(value).strip().lower()
        _require(word in ("true", "false"), "Give true or false.")
        return [first.value] if word == "true" else []
    if kind == "array" and isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    items = value if kind == "array" else [value]
    _require(isinstance(items, list), "Give a list.")
    _require(all(isinstance(item, str | int | float) for item in items), "Give text or a number.")
    texts = [item if isinstance(item, str) else json.dumps(item) for item in items]

    if first.kind in ("select", "radio", "checkbox"):
        choices = group if first.kind != "select" else first.options
        allowed = [choice.value for choice in choices if not choice.disabled]
        listed = ", ".join(f"'{choice}'" for choice in allowed[:30])
        more = ", …" if len(allowed) > 30 else "."
        _require(set(texts) <= set(allowed), f"Give one of: {listed}{more}")
    elif first.kind in TEXT_TYPES or first.kind == "textarea":
        _check_text(first, texts[0])
    return texts


def _check_text(control: Control, text: str) -> None:
    most, least = control.get("maxlength"), control.get("minlength")
    # Browsers count UTF-16 code units.
    length = len(text.encode("utf-16-le")) // 2
    one_line = control.kind == "textarea" or not re.search(r"[\r\n]", text)
    _require(one_line, "Give one line of text.")
    _require(not most.isdecimal() or length <= int(most), f"Give at most {most} characters.")
    too_short = text and least.isdecimal() and length < int(least)
    _require(not too_short, f"Give at least {least} characters.")


def _check_constraints(group: list[Control], texts: list[str]) -> None:
    first = group[0]
    if not any(texts):
        is_required = any(control.has("required") for control in group)
        return _require(not is_required, "Give a value: it is required.")
    kind, text = "number" if first.kind == "range" else first.kind, texts[0].strip()
    shape, message = _SHAPES.get(kind, (".*", ""))
    _require(re.fullmatch(shape, text, re.DOTALL) is not None, message)
    if kind in TEXT_TYPES and first.has("pattern"):
        pattern = first.get("pattern")
        _require(matches(pattern, texts[0]), f"Give text that matches {pattern}.")
    elif kind in _SHAPES and kind not in TEXT_TYPES:
        # Dates and times are written so that they sort as text.
        order: Any = float if kind == "number" else str
        bounds = (first.get("min"), first.get("max"))
        least, most = (bound if re.fullmatch(shape, bound) else "" for bound in bounds)
        _require(not least or order(text) >= order(least), f"Give at least {least}.")
        _require(not most or order(text) <= order(most), f"Give at most {most}.")


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise _Fault(message)
