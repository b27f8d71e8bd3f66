"""Write an agent's input as the request that a browser would make to the view."""

from __future__ import annotations

import json
from urllib.parse import quote, urlencode

from .. import _wire
from .._envelope import Json
from .._integrations import flask_babel
from .._schema import Reading
from .exposed import Exposed
from .parts import Shape, read_parts
from .slots import Slot


def request_for(view: Exposed, url: str, sent: Json) -> tuple[Json, Json]:
    """The instructions from which the runtime makes the request, and the input with secrets masked.

    :raises Rejected: If the input is not valid.
    """
    query, body = view.shapes(sending=True)
    shapes = [shape for shape in (query, body) if shape]
    inputs = [shape.input for shape in shapes]
    readings = read_parts(sent, inputs, also_known=view.paths.input.schema["properties"])
    echo: Json = {}
    for reading in readings:
        echo |= given_only(view.mark.edit or view.method == "PATCH", reading.echo, reading)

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
    if body.slots is None:
        values = given_only(view.method == "PATCH", body.values(readings[-1]), readings[-1])
        return _with_body(request, "application/json", json.dumps(values, ensure_ascii=False)), echo
    return _with_form(view, request, body, readings[-1]), echo


def given_only(applies: bool, values: Json, reading: Reading) -> Json:
    """In a PATCH or an edit, a default would overwrite what the agent meant to leave alone."""
    return {key: value for key, value in values.items() if not applies or key in reading.given}


def _with_form(view: Exposed, request: Json, shape: Shape, reading: Reading) -> Json:
    needs_files = any(file["required"] for file in shape.files)
    if view.mark.edit:
        changes = _changes(shape.slots or (), reading.given)
        shape = shape.only(changes)
        request["headers"][_wire.CHANGES] = quote(json.dumps(changes, separators=(",", ":")))
        headers = {**request["headers"], _wire.STEP: "current"}
        request["current"] = {"url": request["url"], "method": "GET", "headers": headers}
    if needs_files:
        dialog = {"files": shape.files, "title": view.tool.label, "locale": flask_babel.locale()}
        request |= {"multipart": True, **dialog}
    if view.mark.edit or needs_files:
        # The runtime adds the page's values or the person's files, and then writes the body.
        return {**request, "fields": [list(pair) for pair in shape.encode(reading)]}
    return _with_body(
        request, "application/x-www-form-urlencoded", urlencode(shape.encode(reading))
    )


def _with_body(request: Json, content_type: str, body: str) -> Json:
    return {
        **request,
        "headers": {**request["headers"], "Content-Type": content_type},
        "body": body,
    }


def _changes(slots: tuple[Slot, ...], given: Json) -> Json:
    return {
        slot.key: _changes(slot.children, given[slot.key]) if slot.kind == "group" else True
        for slot in slots
        if given.get(slot.key) is not None
    }
