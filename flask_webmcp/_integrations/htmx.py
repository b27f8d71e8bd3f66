"""The headers and attributes by which an app talks to htmx."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from werkzeug.wrappers import Response

#: The attributes that hold the URL to which htmx sends a form.
_WRITING = [
    f"{data}hx-{verb}" for verb in ("post", "put", "patch", "delete") for data in ("", "data-")
]
#: From version 4 on, ``HX-Location`` may hold pairs such as ``path:/login target:#main``.
_PATH_PAIR = re.compile(r"""(?:^|[\s,])["']?path["']?\s*:\s*(?:"([^"]*)"|'([^']*)'|([^\s,]+))""")


def request_of(elements: Iterable[Any]) -> tuple[str, str] | None:
    """The method and the URL with which htmx sends a form, given the form and then its button."""
    stated = [(name, str(tag[name])) for tag in elements for name in _WRITING if tag.has_attr(name)]
    return next(((name.rpartition("-")[2].upper(), url) for name, url in reversed(stated)), None)


def encoding_of(form: Any) -> str | None:
    return form.get("hx-encoding") or form.get("data-hx-encoding") or None


def redirect_of(response: Response) -> str | None:
    """Where the reply sends the browser. Such a reply has a 2xx code, or htmx would not see it."""
    location = response.headers.get("HX-Location")
    if response.headers.get("HX-Redirect") or not location:
        return response.headers.get("HX-Redirect")
    if location.startswith("{"):
        try:
            return str(json.loads(location)["path"])
        except (ValueError, KeyError):
            return None
    pair = _PATH_PAIR.search(location)
    return "".join(pair.groups("")) if pair else location


def asks_for_fragment(request_headers: Iterable[str]) -> bool:
    return "hx-request" in map(str.lower, request_headers)


def without_own_headers(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if not name.lower().startswith("hx-")}
