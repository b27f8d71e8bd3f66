"""Write an agent's input as the request that a browser would make to the view."""

from __future__ import annotations

import json
from urllib.parse import quote, urlencode

from .. import _wire
from .._envelope import Json
from .._integrations import flask_babel
from .._schema import Reading
from .exposed import Exposed
from .parts import Shape, given_only, read_parts
from .slots import Slot

_FORM_TYPE = "application/x-www-form-urlencoded"


def request_for(view: Exposed, url: str, sent: Json) -> tuple[Json, Json]:
    """The instructions from which the runtime makes the request, and the input with secrets masked.

    :raises Rejected: If the input is not valid.
    """
    query, body = view.shapes(sending=True)
    inputs = [shape.input for shape in (query, body) if shape]
    url_variables = view.paths.input.schema["properties"]
    readings = read_parts(sent, inputs, url_variables, shares_names=not view.mark.edit)
    is_partial = view.mark.edit or view.method == "PATCH"
    echo: Json = {}
    for reading in readings:
        echo |= given_only(reading.echo, reading.given) if is_partial else reading.echo

    pairs = query.encode(readings[0]) if query else []
    if body and view.method == "GET":
        pairs, body = pairs + body.encode(readings[-1]), None
    request: Json = {
        "url": f"{url}?{urlencode(pairs)}" if pairs else url,
        "method": view.method,
        "headers": {**view.mark.headers, _wire.TOOL: view.tool.name},
    }
    if body is None:
        return request, echo
    if body.slots is not None:
        return _with_form(view, request, body, readings[-1]), echo
    values = body.values(readings[-1])
    text = json.dumps(
        given_only(values, readings[-1].given) if is_partial else values, ensure_ascii=False
    )
    return _with_body(request, "application/json", text), echo


def _with_form(view: Exposed, request: Json, shape: Shape, reading: Reading) -> Json:
    needs_files = any(file["required"] for file in shape.files)
    if view.mark.edit:
        changes = _changes(shape.slots or (), reading.given)
        request["headers"][_wire.CHANGES] = quote(json.dumps(changes, separators=(",", ":")))
        headers = {**request["headers"], _wire.STEP: "current"}
        request["current"] = {"url": request["url"], "method": "GET", "headers": headers}
        # Only the page knows a checkbox's value, so checkboxes come with the current values.
        checkboxes = {slot.key for slot in shape.slots or () if slot.kind == "check"}
        shape = shape.only({key: changes[key] for key in changes.keys() - checkboxes})
    if needs_files:
        dialog = {"files": shape.files, "title": view.tool.label, "locale": flask_babel.locale()}
        request |= {"multipart": True, **dialog}
    if view.mark.edit or needs_files:
        # The runtime adds the page's values or the person's files, and then writes the body.
        return {**request, "fields": [list(pair) for pair in shape.encode(reading)]}
    return _with_body(request, _FORM_TYPE, urlencode(shape.encode(reading)))


def _with_body(request: Json, content_type: str, body: str) -> Json:
    headers = {**request["headers"], "Content-Type": content_type}
    return {**request, "headers": headers, "body": body}


def _changes(slots: tuple[Slot, ...], given: Json) -> Json:
    """For each field that is given: a group's own changes, a checkbox's state, or ``True``."""
    changes: Json = {}
    for slot in slots:
        if (value := given.get(slot.key)) is None:
            continue
        if slot.kind == "group":
            changes[slot.key] = _changes(slot.children, value)
        else:
            changes[slot.key] = bool(value) or slot.kind != "check"
    return changes
