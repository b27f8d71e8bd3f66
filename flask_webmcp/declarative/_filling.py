"""Fill an annotated form in and build its request with no browser, for ``ToolClient``."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urlencode, urljoin, urlsplit

from .. import _wire
from .._envelope import Json
from .._schema import Rejected
from ._constraints import broken_constraint, missing_value
from ._marker import write_marker
from ._scanner.controls import Control, attribute
from ._scanner.forms import Form
from ._scanner.scan import find_form
from ._values import Refusal, kind_of, texts_for, untouched_texts

#: The texts that each of a form's controls submits.
_Values = dict[Control, list[str]]


def request_for(html: str, page_url: str, name: str, input: Json) -> Json:
    """Return the request that the runtime makes when an agent calls a form's tool.

    :param html: The page that holds the form. Its scripts are not run.
    :raises Rejected: If the runtime would refuse the input.
    """
    form = find_form(html, name)
    assert form is not None
    buttons = (each for each in form.controls if each.kind in ("submit", "image"))
    button = next((each for each in buttons if not each.disabled), None)
    given = {key: value for key, value in input.items() if value is not None}

    values, faults = _fill(form, given)
    faults |= {key: _no_such_parameter(form) for key in given if key not in form.parameters}
    for key, message in _broken_constraints(form, button, values, given):
        faults.setdefault(key, message)
    if faults:
        raise Rejected(faults)

    pairs = urlencode(list(_pairs(values, button)))
    url = urlsplit(urljoin(page_url, _setting(form, button, "action")))
    kinds = {field[0].get("name"): kind_of(field) for field in form.parameters.values()}
    headers = {_wire.FORM: write_marker(name, kinds)}
    if _setting(form, button, "method").lower() != "post":
        return {"url": url._replace(query=pairs).geturl(), "method": "GET", "headers": headers}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    return {"url": url.geturl(), "method": "POST", "headers": headers, "body": pairs}


def _setting(form: Form, button: Control | None, name: str) -> str:
    """Return one of the form's attributes, or the button's own version of it."""
    own = attribute(form.element, name)
    return own if button is None else button.get(f"form{name}", own)


def _no_such_parameter(form: Form) -> str:
    names = ", ".join(form.parameters)
    known = f"The parameters are {names}." if names else "The form has none."
    return f"There is no such parameter. {known}"


def _fill(form: Form, given: Json) -> tuple[_Values, dict[str, str]]:
    """Return the form's values with the input in them, and a message for each value refused."""
    values = {control: untouched_texts(control) for control in form.controls}
    faults = {}
    for key, field in form.parameters.items():
        if key not in given:
            continue
        try:
            texts = texts_for(field, given[key])
        except Refusal as refusal:
            faults[key] = str(refusal)
            continue
        for control in field:
            is_checkable = control.kind in ("checkbox", "radio")
            values[control] = [t for t in texts if t == control.value] if is_checkable else texts
    return values, faults


def _broken_constraints(
    form: Form, button: Control | None, values: _Values, given: Json
) -> Iterator[tuple[str, str]]:
    """Yield each name and its message. ``static/forms/constraints.js`` explains what is checked."""
    button_skips = button is not None and button.has("formnovalidate")
    if form.autosubmit and (button_skips or "novalidate" in form.element.attrs):
        return
    for key, field in (form.groups if form.autosubmit else form.parameters).items():
        whole_field = [text for control in field for text in values[control]]
        for control in field:
            texts = whole_field if control.kind == "radio" else values[control]
            if form.autosubmit or key in given:
                message = broken_constraint(control, texts)
            else:
                message = None if control.kind == "password" else missing_value(control, texts)
            if message:
                yield key, message


def _pairs(values: _Values, button: Control | None) -> Iterator[tuple[str, str]]:
    for control, texts in values.items():
        name = control.get("name")
        if control is button and control.kind == "image":
            yield from ((f"{name}.{axis}" if name else axis, "0") for axis in "xy")
        elif control is button and name:
            yield name, control.value
        else:
            yield from ((name, re.sub(r"\r\n?|\n", "\r\n", text)) for text in texts)
