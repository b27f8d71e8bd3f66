"""What the runtime and the server exchange. None of it is public.

Requests carry the headers below. A reply is an envelope, whose ``_page`` key may hold these
instructions for the runtime.

==================  ==========================================================================
``next``            Send this request, which writes nothing, and go on with its reply.
``send``            Send this, the real request. It may first need ``current`` or ``files``.
``fields``          The current values that an edit keeps, in reply to ``current``.
``confirm``         Ask the person, and send the request again with the approval.
``effect``          The tool has this effect now. Refresh the tools, and call again.
``csrf``            The token had expired. Send the request again with this one.
``reload``          Another user is signed in. Reload the page.
``user``            The call has changed who is signed in. This is the new tag.
``show``, ``url``   Put these fragments into the page, and this URL into the address bar.
``navigate``        Leave for this URL.
``land``            Go where the form would have led.
``follow``          Show what the view did, unless the person has unsaved typing.
==================  ==========================================================================
"""

from __future__ import annotations

from urllib.parse import urlsplit

from flask import Request

PREFIX = "/_webmcp"

#: The tool's name. It marks a request to an exposed view as a call.
TOOL = "X-WebMCP-Tool"
#: The name and fields of the annotated form that an agent submits.
FORM = "X-WebMCP-Form"
#: Asks a page's URL for its manifest. The value is the query of what the page includes.
MANIFEST = "X-WebMCP-Manifest"
#: The random id of a write.
CALL = "X-WebMCP-Call"
#: The approval that the person gave, and the one that they refused.
APPROVAL = "X-WebMCP-Approval"
DECLINED = "X-WebMCP-Declined"
#: The tool's effect and the user's tag, as the page has them. Either may be out of date.
EFFECT = "X-WebMCP-Effect"
USER = "X-WebMCP-User"
#: Names a request that comes before an exposed view's real one: "prepare" or "current".
STEP = "X-WebMCP-Step"
#: The agent's input, in a "prepare" step that is a GET and so has no body.
INPUT = "X-WebMCP-Input"
#: The fields that an edit changes.
CHANGES = "X-WebMCP-Changes"

#: Marks a reply as ours, and not a proxy's.
STATUS = "X-WebMCP-Status"
#: Tells the page that a write's outcome is final, so that it may forget the call's id.
SETTLED = "X-WebMCP-Settled"

#: The last query parameter of a marked GET. Its random value keeps caches from answering.
CACHE_BUSTER = "_webmcp"
#: The cookie that fetches the page which an agent's write produced.
LANDING_COOKIE = "webmcp_landing"

#: Some of the headers as keys of the WSGI environ, where they are quick to look for.
TOOL_KEY, FORM_KEY, MANIFEST_KEY, EFFECT_KEY, CALL_KEY = (
    "HTTP_" + header.upper().replace("-", "_") for header in (TOOL, FORM, MANIFEST, EFFECT, CALL)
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
