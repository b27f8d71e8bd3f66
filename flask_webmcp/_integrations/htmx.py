"""The headers and attributes by which an app talks to htmx."""

from __future__ import annotations

import json
from collections.abc import Iterable

from werkzeug.wrappers import Response

#: The attributes that hold the URL to which htmx sends a form.
WRITING_ATTRIBUTES = [
    f"{data}hx-{verb}" for verb in ("post", "put", "patch") for data in ("", "data-")
]


def redirect_of(response: Response) -> str | None:
    """Where the reply sends the browser. Such a reply has a 2xx code, or htmx would not see it."""
    location = response.headers.get("HX-Redirect") or response.headers.get("HX-Location")
    if location and location.startswith("{"):
        try:
            return str(json.loads(location)["path"])
        except (ValueError, KeyError):
            return None
    return location


def asks_for_fragment(request_headers: Iterable[str]) -> bool:
    return "hx-request" in map(str.lower, request_headers)
