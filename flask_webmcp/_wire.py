"""The headers that the runtime and the server exchange. They are not public."""

from __future__ import annotations

from urllib.parse import urlsplit

from flask import Request

#: The tool's name. It marks a request to an ordinary view as a call.
TOOL = "X-WebMCP-Tool"
#: The name and fields of the annotated form that an agent submits.
FORM = "X-WebMCP-Form"
#: The random id of a write.
CALL = "X-WebMCP-Call"
#: The approval that the person gave, or refused.
APPROVAL = "X-WebMCP-Approval"
DECLINED = "X-WebMCP-Declined"
#: Asks a page's URL for its manifest. The value is the query of what the page includes.
MANIFEST = "X-WebMCP-Manifest"
#: Marks a reply as ours, and not a proxy's.
STATUS = "X-WebMCP-Status"

PREFIX = "/_webmcp"


#: Three of them as keys of the WSGI environ, where they are quick to look for on every request.
TOOL_KEY, FORM_KEY, MANIFEST_KEY = (
    "HTTP_" + header.upper().replace("-", "_") for header in (TOOL, FORM, MANIFEST)
)


def is_same_origin(request: Request) -> bool:
    """Whether the site's own page, the person or a client that is no browser made the request."""
    if (site := request.environ.get("HTTP_SEC_FETCH_SITE")) is not None:
        return site in ("same-origin", "none")
    # Behind a proxy the scheme is often wrong, so only the host is compared.
    origin = request.environ.get("HTTP_ORIGIN")
    return origin is None or bool(origin.partition("://")[2].lower() == request.host.lower())


def local_path(url: str | None, request: Request) -> str | None:
    """The path and query of ``url``, if it is on this host."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    if parts.netloc not in ("", request.host) or not parts.path.startswith("/"):
        return None
    path = "/" + parts.path.lstrip("/\\")
    return f"{path}?{parts.query}" if parts.query else path
