"""The body of a call's request."""

from __future__ import annotations

from flask import Request
from werkzeug.wsgi import get_content_length

from .._envelope import Json, invalid
from .._schema import Rejected, parse
from .call import Call


def refuse_size(call: Call) -> Json | None:
    request, limit = call.request, call.app.config["WEBMCP_MAX_INPUT_BYTES"]
    size = get_content_length(request.environ)
    if size is not None and size <= limit:
        return None
    if call.is_view and request.mimetype == "multipart/form-data":
        return None  # Only a person can attach a file, so the app's own limit applies.
    request.max_content_length = min(limit + 1, request.max_content_length or limit + 1)
    if size is None and len(request.get_data()) <= limit:
        return None
    return invalid({"": f"The input is larger than {limit} bytes. Send less."})


def read_json(request: Request) -> Json:
    body = request.get_data()
    if not body and request.content_length:
        # Taking this for an empty input would run the function with its defaults.
        if not request.is_json:
            raise Rejected({"": "Send the input as application/json."})
        raise RuntimeError("The call's body is gone. Read it only with request.get_data().")
    return parse(body)
