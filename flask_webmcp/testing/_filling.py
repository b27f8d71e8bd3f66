"""Fill an annotated form in and build its request with no browser, for ``ToolClient``.

The runtime applies the same rules in ``static/forms/values.js``, where the browser does the
parsing. A table of cases in the tests holds the two equal.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

from .. import _protocol
from .._html.choices import Options, adds_to_value, by_likeness, matching, options_of
from .._html.constraints import (
    FORMATS,
    broken_constraint,
    missing_value,
    skips_constraints,
    untypable,
    values_in,
)
from .._html.controls import TEXT_TYPES, Control
from .._html.forms import Form
from .._html.values import (
    Values,
    crlf,
    position,
    sanitized,
    setting,
    submitted,
    untouched_values,
)
from .._protocol import Json, NextRequest
from .._schema import Rejected
from ..declarative._patterns import matches
from ..declarative._scan import find_form
from ..declarative._submission import Kind, write_header

_MAX_CHOICES_LISTED = 30


class Unsendable(Exception):
    """A form that waits for the person, and gives them no way to submit it."""


def request_for(html: str, page_url: str, name: str, input: Json) -> NextRequest:
    """Return the request that the runtime makes when an agent calls a form's tool.

    :param html: The page that holds the form. Its scripts are not run.
    :raises Rejected: If the runtime would refuse the input.
    :raises Unsendable: If nobody could submit the form.
    """
    form = find_form(html, name)
    assert form is not None
    # If the first is disabled, the page's script is taken to enable it.
    button = next(iter(form.submit_buttons), None)
    given = {key: value for key, value in input.items() if value is not None}

    values, faults = _fill(form, given)
    faults |= {key: _no_such_parameter(form) for key in given if key not in form.parameters}
    for key, message in _broken_constraints(form, button, values, given):
        faults.setdefault(key, message)
    if faults:
        raise Rejected(faults)
    if button is None and not form.autosubmit:
        raise Unsendable(
            "The form has no submit button and is not sent by itself, so nothing was done. Tell"
            " the person."
        )

    pairs = [(key, text and crlf(text)) for key, text in submitted(values, button)]
    url = urlsplit(urljoin(page_url, setting(form, button, "action")))
    kinds = {field[0].get("name"): kind_of(field) for field in form.parameters.values()}
    is_post = setting(form, button, "method").lower() == "post"
    kept = [] if is_post else list(_kept_fields(form, values, given, page_url))
    headers = {_protocol.FORM: write_header(name, kinds, kept)}
    if not is_post:
        query = urlencode([(key, text or "") for key, text in pairs])
        return NextRequest(
            method="GET", url=url._replace(query=query).geturl(), headers=headers, is_real=True
        )
    is_multipart = setting(form, button, "enctype").lower() == "multipart/form-data"
    return NextRequest(
        method="POST",
        url=url.geturl(),
        headers=headers,
        is_real=True,
        fields=pairs,
        multipart=is_multipart,
    )


def _kept_fields(form: Form, values: Values, given: Json, page_url: str) -> Iterator[str]:
    """Yield the optional fields that the agent left out, and that an earlier submission filled."""
    sent_earlier = parse_qs(urlsplit(page_url).query, keep_blank_values=True)
    for key, field in form.parameters.items():
        texts = [text for control in field for text in values[control]]
        first = [option.value for option in field[0].options[:1] if not field[0].has("multiple")]
        is_blank = not any(texts) or texts == first
        is_optional = not any(control.has("required") for control in field)
        name = field[0].get("name")
        if key not in given and is_optional and not is_blank and name in sent_earlier:
            yield name


def _no_such_parameter(form: Form) -> str:
    names = ", ".join(form.parameters)
    known = f"The parameters are {names}." if names else "The form has none."
    return f"There is no such parameter. {known}"


def _fill(form: Form, given: Json) -> tuple[Values, dict[str, str]]:
    """Return the form's values with the input in them, and a message for each value refused."""
    values = untouched_values(form)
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
    form: Form, button: Control | None, values: Values, given: Json
) -> Iterator[tuple[str, str]]:
    """Yield each name and its message. ``static/forms/constraints.js`` explains what is checked."""
    if form.autosubmit and skips_constraints(form, button):
        return
    for key, field in (form.groups if form.autosubmit else form.parameters).items():
        whole_field = [text for control in field for text in values[control]]
        for control in field:
            texts = whole_field if control.kind == "radio" else values[control]
            if form.autosubmit or key in given:
                message = broken_constraint(control, texts) or _broken_pattern(control, texts)
            else:
                message = None if control.kind == "password" else missing_value(control, texts)
            if message:
                yield key, message


def _broken_pattern(control: Control, texts: list[str]) -> str | None:
    if not (any(texts) and control.kind in TEXT_TYPES and control.has("pattern")):
        return None
    pattern = control.get("pattern")
    fits = all(matches(pattern, value) for value in values_in(control, texts[0]))
    return None if fits else f"Give text that matches {pattern}."


class Refusal(Exception):
    """A value that a field cannot take. The message tells the agent what to give instead."""


def kind_of(field: list[Control]) -> Kind:
    """Return the JSON type of a field's parameter, or ``"password"`` for a string to mask."""
    first = field[0]
    if first.kind == "checkbox":
        return "array" if len(field) > 1 else "boolean"
    if first.kind == "select" and first.has("multiple"):
        return "array"
    if first.kind in ("number", "range"):
        return "number"
    return "password" if first.kind == "password" else "string"


def texts_for(field: list[Control], value: object) -> list[str]:
    """Return what a field submits once it has an agent's value, or raise :exc:`Refusal`."""
    control, kind = field[0], kind_of(field)
    if kind == "boolean":
        return [control.value] if _to_boolean(value) else []

    texts = [_to_text(item) for item in (_to_list(value) if kind == "array" else [value])]
    if (options := options_of(field)) is not None:
        chosen = {_to_choice(text, options) for text in texts}
        return [value for value in options if value in chosen]
    return [_to_typed(control, texts[0])]


def _to_boolean(value: object) -> bool:
    word = "" if isinstance(value, list | dict) else _to_text(value).strip().lower()
    if word not in ("true", "1", "false", "0"):
        raise Refusal("Give true or false.")
    return word in ("true", "1")


def _to_list(value: object) -> list[object]:
    # Agents often send a list as a JSON string.
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    if not isinstance(value, list):
        raise Refusal("Give a list.")
    return value


def _to_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float):
        raise Refusal("Give text or a number.")
    # JavaScript writes 2.0 as "2".
    return json.dumps(value).removesuffix(".0")


def _to_choice(text: str, options: Options) -> str:
    found = matching(text, options)
    if len(found) == 1:
        return found[0]
    if not options:
        raise Refusal("The page has nothing to choose for it now.")
    candidates = {value: options[value] for value in found} or options
    is_long = len(candidates) > _MAX_CHOICES_LISTED
    shown = by_likeness(text, candidates)[:_MAX_CHOICES_LISTED] if is_long else list(candidates)
    listed = ", ".join(
        f"'{value}' ({options[value]})" if adds_to_value(value, options[value]) else f"'{value}'"
        for value in shown
    )
    several = "Several choices fit. " if found else ""
    raise Refusal(f"{several}Give one of: {listed}{', …' if is_long else '.'}")


def _to_typed(control: Control, text: str) -> str:
    kind = control.kind
    if kind in FORMATS:
        text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text.strip())
    if message := untypable(control, text):
        raise Refusal(message)
    kept = sanitized(control, text)
    if kind == "range" and position(kind, kept) != position(kind, text):
        low, high, step = (control.get(name) for name in ("min", "max", "step"))
        steps = "" if step.lower() == "any" else f", in steps of {step or 1}"
        raise Refusal(f"Give a number from {low or 0} to {high or 100}{steps}.")
    return kept
