"""The body of a call's request."""

from __future__ import annotations

from flask import Flask, Request

from .. import _wire
from .._envelope import Json, invalid
from .._schema import Rejected


def refuse_size(app: Flask, request: Request) -> Json | None:
    limit = app.config["WEBMCP_MAX_INPUT_BYTES"]
    size = _declared_size(request)
    # Only a person can have attached a file, so the app's own limit is the one for that.
    uploads = _wire.FORM_KEY in request.environ and request.mimetype == "multipart/form-data"
    if uploads or (size is not None and size <= limit):
        return None
    request.max_content_length = min(limit + 1, request.max_content_length or limit + 1)
    if size is None and len(request.get_data()) <= limit:
        return None
    return invalid({"": f"The input is larger than {limit} bytes. Send less."})


def read_body(request: Request) -> bytes:
    body = request.get_data()
    if request.content_length and not body:
        # Taking this for an empty input would run the function with its defaults.
        if not request.is_json:
            raise Rejected({"": "Send the input as application/json."})
        raise RuntimeError("The call's body is gone. Read it only with request.get_data().")
    return body


def _declared_size(request: Request) -> int | None:
    text = request.environ.get("CONTENT_LENGTH", "")
    is_plain = len(text) < 20 and text.isdecimal()
    return int(text) if is_plain and "HTTP_TRANSFER_ENCODING" not in request.environ else None
